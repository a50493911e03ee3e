import type { Judged } from "../model/assertion-results.ts";
import { groupBy } from "../model/group-by.ts";
import { guard } from "../system/watchdog.ts";
import { FixtureCopies } from "./fixture.ts";
import { judge, type SuiteOptions, serverOf } from "./judge.ts";
import type { Case } from "./suite.ts";
import { Workbench } from "./workbench.ts";

export const DEFAULT_TIMEOUT_MS = 30_000;

/** Tools of agent-lsp, mcp-assert's first user, that change their server for good. */
const STATEFUL_TOOLS = ["restart_lsp_server", "activate_skill", "deactivate_skill", "apply_edit", "rename_symbol"];

export interface RunOptions extends SuiteOptions {
  trials?: number;
  jobs?: number;
  reuseServer?: boolean;
  onStart?(each: Case): void;
  /** Returns true to start no more assertions. */
  onResult?(result: Judged, each: Case): boolean | undefined;
}

/** Results come in the suite's order, whatever the number of jobs; under reuse, grouped by server. */
export async function runSuite(cases: readonly Case[], options: RunOptions): Promise<Judged[]> {
  const { trials = 1, jobs = 1, signal } = options;
  const batches = batchesOf(cases, options);
  const results: Judged[][] = [];
  let stopped = false;

  const starts = batches.reduce((sum, { shared }) => sum + (shared ? 1 : trials), 0);
  const copies = options.fixture ? new FixtureCopies(options.fixture, starts) : undefined;
  // Keeps one watchdog for all the servers.
  const watchdog = guard({});

  const waiting = batches.entries();
  async function work(): Promise<void> {
    for (const [index, { members, shared }] of waiting) {
      const bench = new Workbench(serverOf(members[0]?.assertion, options), options.fixture, options.env, copies);
      const own: Judged[] = [];
      results[index] = own;
      for (const each of members) {
        for (let trial = 1; trial <= trials && !stopped && !signal.aborted; trial++) {
          options.onStart?.(each);
          const result = await judge(each, trial, bench, options);
          own.push(result);
          stopped ||= options.onResult?.(result, each) ?? false;
          // A server that gave no answer may be stuck, and must not fail the rest.
          if (!shared || (result.status === "FAIL" && !result.answer)) await bench.close();
        }
      }
      await bench.close();
    }
  }
  try {
    await Promise.all(Array.from({ length: Math.min(jobs, batches.length) }, work));
  } finally {
    copies?.close();
    watchdog.release();
  }
  return results.flat();
}

function batchesOf(cases: readonly Case[], options: RunOptions): { members: Case[]; shared: boolean }[] {
  const canShare = ({ assertion }: Case): boolean => {
    const { command, url } = serverOf(assertion, options);
    if (!options.reuseServer || !assertion?.assert || !(command || url)) return false;
    return ![assertion.assert, ...(assertion.setup ?? [])].some(({ tool }) => STATEFUL_TOOLS.includes(tool));
  };
  const byServer = groupBy(cases.filter(canShare), ({ assertion }) => JSON.stringify(serverOf(assertion, options)));
  return [
    ...[...byServer.values()].map((members) => ({ members, shared: true })),
    ...cases.filter((each) => !canShare(each)).map((each) => ({ members: [each], shared: false })),
  ];
}
