// A test script that runs up to its runner's place, waits there while Assay runs the tests, and then goes on.

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import {
  type Arrival,
  type CurrentScript,
  isCmd,
  type Plan,
  POLL_MS,
  quoteFor,
  type SharedFile,
} from "../../../../protocol/script.ts";
import type { Ending } from "../../../model/status.ts";
import { cut, plain, tail } from "../../../model/text.ts";
import type { Limits } from "../../../system/capture.ts";
import type { Env } from "../../../system/environment.ts";
import { attempt, readText } from "../../../system/files.ts";
import { reporterPath } from "../../../system/installation.ts";
import { OutputFile } from "../../../system/output-file.ts";
import { startTree, supervise } from "../../../system/supervisor.ts";
import { withoutLibraryFrames } from "../decoder.ts";
import type { StandIns } from "./plan.ts";

export interface ScriptEnding {
  ending: Ending;
  /** Which script failed, how, and the end of what it printed. */
  failure?: string;
  /** It had started something that was still running. */
  leftProcesses: boolean;
}

/** What the rest of the script gets after a run that was stopped. */
const TEARDOWN_MS = 3000;

export class ScriptProcess {
  readonly standIns: StandIns;
  private readonly folder: string;
  /** Node's arguments for any step, which its number or role follows. */
  private readonly stepArguments: string[];
  private ended?: Promise<ScriptEnding>;
  private output?: OutputFile;
  private printedBefore = "";
  /** A timeout or a cancellation does not stop the script before this time. */
  private protectedUntil = 0;

  constructor(
    scratch: string,
    private readonly node: string,
    private readonly shell: Plan["shell"],
  ) {
    this.folder = join(scratch, "script");
    this.stepArguments = [reporterPath("script/step.cjs"), this.folder];
    const start = quoteFor(shell, [node, ...this.stepArguments]);
    const nothing = isCmd(shell) ? "echo>nul" : "true";
    this.standIns = { runner: `${start} runner`, nothing, step: (at) => `${start} ${at}` };
  }

  /** Resolves when the script is at the runner's place, or with nothing if it ends before that. */
  async start(plan: Omit<Plan, "shell">, env: Env, limits: Limits): Promise<Arrival | undefined> {
    mkdirSync(this.folder);
    writeFileSync(this.pathOf("plan"), JSON.stringify({ ...plan, shell: this.shell }));
    let hasEnded = false;
    this.ended = this.supervise(plan.cwd, env, limits);
    this.ended.catch(() => {}).then(() => (hasEnded = true));
    while (!hasEnded) {
      const arrival = this.read<Arrival>("arrival");
      if (arrival) {
        this.protectedUntil = Number.POSITIVE_INFINITY;
        this.printedBefore = this.output?.end() ?? "";
        return arrival;
      }
      await sleep(POLL_MS);
    }
    return undefined;
  }

  /** Gives the script the runner's exit code, and waits for its end. Nothing that it started is left. */
  async finish(exitCode: number): Promise<ScriptEnding> {
    this.protectedUntil = performance.now() + TEARDOWN_MS;
    attempt(() => writeFileSync(this.pathOf("exit-code"), String(exitCode)));
    return this.ended ?? { ending: {}, leftProcesses: false };
  }

  private async supervise(cwd: string, env: Env, limits: Limits): Promise<ScriptEnding> {
    const output = new OutputFile(join(this.folder, "output"));
    this.output = output;
    try {
      const { descriptor } = output;
      const command = { program: this.node, args: [...this.stepArguments, "0"], cwd, env };
      const tree = startTree(command, ["ignore", descriptor, descriptor]);
      let leftProcesses = false;
      const end = (): Promise<void> => {
        leftProcesses = (tree.tree?.survey().length ?? 0) > 0;
        return tree.end();
      };
      const stop = new AbortController();
      const onTick = (): void => {
        output.trim();
        const isOver = limits.signal.aborted || performance.now() >= limits.deadline;
        if (isOver && performance.now() >= this.protectedUntil) stop.abort();
      };
      const { stoppedFor, ...seen } = await supervise(command, {
        ...{ started: { ...tree, end }, stdout: descriptor, stderr: descriptor, onTick },
        ...{ deadline: Number.POSITIVE_INFINITY, signal: stop.signal },
      });
      const ending: Ending = stoppedFor ? { stoppedFor: limits.signal.aborted ? "cancelled" : "timeout" } : seen;
      return { ending, leftProcesses, failure: ending.exitCode === 0 ? undefined : this.explain(ending, output.end()) };
    } finally {
      output.close();
    }
  }

  private explain({ stoppedFor, startError }: Ending, all: string): string {
    const script = this.read<CurrentScript>("script");
    const subject = script ? `the ${script.name} script, "${cut(script.text, 200)}",` : "the test script";
    const ended =
      typeof script?.ending === "string" ? `was killed by ${script.ending}` : `exited ${script?.ending ?? 1}`;
    const how = stoppedFor ? "did not end in time" : startError ? `could not be started: ${startError}` : ended;
    const printed = all.startsWith(this.printedBefore) ? all.slice(this.printedBefore.length) : all;
    return `${subject} ${how}.\n${tail(withoutLibraryFrames(plain(printed)).trim(), { characters: 1500, lines: 20 })}`.trim();
  }

  private pathOf(file: SharedFile): string {
    return join(this.folder, file);
  }

  private read<T>(file: SharedFile): T | undefined {
    return attempt(() => JSON.parse(readText(this.pathOf(file)) ?? ""));
  }
}
