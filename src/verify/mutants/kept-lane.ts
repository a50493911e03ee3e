// Keeps one runner up for many runs, which spares each mutant the runner's start.

import { mkdtempSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { TrialAnswer, TrialRequest } from "../../../protocol/mutants.ts";
import { OutOfTime } from "../../model/blame.ts";
import type { PlacedMutant, Selection } from "../../model/mutants/likeliest.ts";
import type { Lane, Trial } from "../../model/mutants/trials.ts";
import { readJson } from "../../system/files.ts";
import type { SourceFile } from "./change.ts";
import type { Workspace } from "./workspace.ts";

const POLL_MS = 2;
/** For the runner to tear down what it has set up. */
const ENDING_SECONDS = 5;
/** For a runner that stops a hang by itself to say so. */
const GRACE_SECONDS = 1;
const FORK_SECONDS = 0.05;
const END: TrialRequest = { tests: [], ignored: [], sources: [], seconds: 0 };
const REFUSED: Trial = { ended: "refused", isLoaded: false, seconds: 0 };

export interface KeptFacts {
  /** The test files that it may be asked for. */
  files: readonly string[];
  /** The tests whose failure does not count. */
  setAside: readonly string[];
  /** What a new process takes apart from its tests. Nothing for a runner that forks. */
  startSeconds?: number;
}

export class KeptLane implements Lane {
  readonly isShortcut = true;
  startSeconds: number;
  private runner?: KeptRunner;
  private isRefusing = false;

  constructor(
    private readonly workspace: Workspace,
    private readonly facts: KeptFacts,
  ) {
    this.startSeconds = facts.startSeconds ?? FORK_SECONDS;
  }

  secondsLeft(): number {
    return this.workspace.secondsLeft();
  }

  async run(mutant: PlacedMutant | undefined, tests: Selection, limit: number): Promise<Trial> {
    const { workspace, facts } = this;
    // Its first run fills its caches.
    const seconds = Math.min(limit + (this.runner ? 0 : 3 * (facts.startSeconds ?? 0)), workspace.secondsLeft());
    const runner = this.runner ?? (await this.start());
    const started = performance.now();
    const { source, marker } = workspace.put(mutant);
    const inCopy = ({ path }: SourceFile): string => workspace.copy.tree.fromWorkTree(path);
    const addedLines = Number(source?.opening.after === "\n");
    const answer = await runner?.ask({
      tests: tests.map((id) => workspace.refOf(id)),
      ignored: facts.setAside.map((id) => workspace.refOf(id)),
      sources: workspace.setting.change.sources.map(inCopy),
      mutant: mutant && source && { file: inCopy(source), line: mutant.line + addedLines, probe: marker },
      seconds,
    });
    if (workspace.secondsLeft() <= 0) throw new OutOfTime();
    const took = (performance.now() - started) / 1000;
    if (runner?.isGone) await this.close();
    // A cache, or a compiler such as Numba's, may keep the new code from running.
    const isLoaded = workspace.takeLog().some((line) => line[2] === marker);
    if (!answer || (mutant && !isLoaded)) return REFUSED;
    if (answer.ended === "passed" || answer.test)
      this.startSeconds = Math.max(FORK_SECONDS, Math.min(this.startSeconds, took));
    return { ended: answer.ended, test: answer.test && workspace.idOf(answer.test), isLoaded, seconds: took };
  }

  async close(): Promise<void> {
    await this.runner?.close();
    this.runner = undefined;
  }

  private async start(): Promise<KeptRunner | undefined> {
    if (this.isRefusing) return undefined;
    this.workspace.put();
    this.runner = new KeptRunner(this.workspace, this.facts.files);
    this.isRefusing = (await this.runner.answer(Infinity))?.ended !== "passed";
    if (this.isRefusing) await this.close();
    return this.runner;
  }
}

class KeptRunner {
  private readonly folder: string;
  private readonly stop = new AbortController();
  private readonly ended: Promise<void>;
  private asked = 0;

  constructor(workspace: Workspace, files: readonly string[]) {
    this.folder = mkdtempSync(join(workspace.scratch, ".requests"));
    const signal = AbortSignal.any([this.stop.signal, workspace.setting.base.limits.signal]);
    const end = (): void => this.stop.abort();
    this.ended = workspace.run(files, { requests: this.folder, maxfail: 1, isSerial: true, signal }).then(end, end);
  }

  get isGone(): boolean {
    return this.stop.signal.aborted;
  }

  ask(request: TrialRequest, seconds = request.seconds + GRACE_SECONDS): Promise<TrialAnswer | undefined> {
    const path = join(this.folder, `ask-${++this.asked}`);
    writeFileSync(`${path}.partial`, JSON.stringify(request));
    renameSync(`${path}.partial`, path);
    return this.answer(seconds);
  }

  /** Nothing if the runner has ended. One that does not answer in time is stopped. */
  async answer(seconds: number): Promise<TrialAnswer | undefined> {
    const [path, deadline] = [join(this.folder, `answer-${this.asked}`), performance.now() + seconds * 1000];
    for (; !this.isGone; await sleep(POLL_MS)) {
      const answer = readJson<TrialAnswer>(path);
      if (answer) return answer;
      if (performance.now() < deadline) continue;
      this.stop.abort();
      return { ended: "hung" };
    }
    return undefined;
  }

  async close(): Promise<void> {
    await this.ask(END, ENDING_SECONDS);
    await this.ended;
  }
}
