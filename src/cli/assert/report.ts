import { dirname, join } from "node:path";
import type { AssertionsExtra } from "../../../protocol/assertions.ts";
import { openChannel } from "../../../protocol/channel.ts";
import type { TestRef } from "../../../protocol/events.ts";
import { listed, Selection } from "../../../protocol/selection.ts";
import { takeSettings } from "../../../protocol/settings.ts";
import { runSuite } from "../../assertions/run-suite.ts";
import { type Case, loadCase, suiteFiles, testName } from "../../assertions/suite.ts";
import type { Judged } from "../../model/assertion-results.ts";
import { Refusal } from "../../model/refusal.ts";
import { isFolder, upwards } from "../../system/files.ts";
import type { Flags } from "./flags.ts";

const OUTCOMES = { PASS: "passed", FAIL: "failed", SKIP: "skipped" } as const;

const refOf = (each: Case): TestRef => ({ file: each.file, name: testName(each) });

/** The suite's own `fixtures` folder, the nearest at or above a path. */
const fixtureFor = (path: string): string | undefined =>
  upwards(isFolder(path) ? path : dirname(path), process.cwd())
    .map((folder) => join(folder, "fixtures"))
    .find(isFolder);

/** Runs assertions for `execute_tests`, and writes the same events as any runner's reporter. */
export async function report(flags: Flags, signal: AbortSignal): Promise<void> {
  const settings = takeSettings<AssertionsExtra>();
  if (!settings) throw new Refusal("This command is started by Assay");
  const send = openChannel(settings.events);
  const selection = new Selection(settings);
  const pattern = new RegExp(settings.extra.namePattern ?? "");
  const options = flags.runOptions(signal);

  const paths = [...settings.paths, ...settings.extra.found];
  const byFixture = new Map<string | undefined, Case[]>();
  for (const path of paths.length > 0 ? paths : [process.cwd()]) {
    for (const each of suiteFiles(path, options.fixture).map(loadCase)) {
      const fixture = options.fixture ?? fixtureFor(each.file);
      if (fixture && each.file.startsWith(join(fixture, "/")) && !options.fixture) continue;
      const titles = [testName(each)];
      send({ type: "loaded", file: each.file });
      if (each.fault) {
        const problem = {
          message: each.fault.slice(each.file.length).replace(/^:\d+: /, ""),
          frames: [{ file: each.file, line: each.line }],
        };
        send({ type: "result", file: each.file, outcome: "error", phase: "load", problem });
      } else if (settings.listing) send(listed(each.file, titles));
      else {
        for (const event of selection.missingIn(each.file, [titles])) send(event);
        const isWanted = selection.keepsTest(each.file, titles) && pattern.test(testName(each));
        send({ type: isWanted ? "selected" : "deselected", count: 1 });
        if (isWanted) byFixture.set(fixture, [...(byFixture.get(fixture) ?? []), each]);
      }
    }
  }

  let failures = 0;
  const isAtLimit = (): boolean => failures >= (settings.extra.maxfail ?? Infinity);
  function onResult({ status, detail = "", duration_ms }: Judged, each: Case): boolean {
    const problem =
      status === "FAIL" ? { message: detail, frames: [{ file: each.file, line: each.line, source: "" }] } : undefined;
    send({ type: "result", ...refOf(each), outcome: OUTCOMES[status], seconds: duration_ms / 1000, problem });
    if (problem) failures++;
    return isAtLimit();
  }
  const onStart = (each: Case): void => send({ type: "start", ...refOf(each) });
  for (const [fixture, cases] of byFixture) {
    if (!isAtLimit()) await runSuite(cases, { ...options, fixture, onStart, onResult });
  }
  send({ type: "end", reachedAll: true });
  if (failures > 0) process.exitCode = 1;
}
