// Runs tests in forks of one runner that has loaded them, which spares each mutant the runner's start.

import { mkdtempSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { ForkAnswer, ForkRequest } from "../../../protocol/mutants.ts";
import { OutOfTime } from "../../model/blame.ts";
import type { PlacedMutant, Selection } from "../../model/mutants/likeliest.ts";
import type { Lane, Trial } from "../../model/mutants/trials.ts";
import { readJson } from "../../system/files.ts";
import type { SourceFile } from "./change.ts";
import type { Workspace } from "./workspace.ts";

const POLL_MS = 2;
/** For the runner to tear down what it has set up. */
const ENDING_MS = 5000;
const END: ForkRequest = { tests: [], ignored: [], sources: [], seconds: 0 };
const REFUSED: Trial = { ended: "refused", isLoaded: false, seconds: 0 };

export class ForkLane implements Lane {
  readonly isShortcut = true;
  readonly startSeconds = 0.05;
  private readonly folder: string;
  private readonly stop = new AbortController();
  private ended?: Promise<void>;
  private asked = 0;

  constructor(
    private readonly workspace: Workspace,
    /** The test files to load. */
    private readonly files: readonly string[],
    /** The tests whose failure does not count. */
    private readonly setAside: readonly string[],
  ) {
    this.folder = mkdtempSync(join(workspace.scratch, ".forks"));
  }

  async run(mutant: PlacedMutant | undefined, tests: Selection, seconds: number): Promise<Trial> {
    const { workspace } = this;
    if (!this.ended) await this.start();
    const started = performance.now();
    const { source, marker } = workspace.put(mutant);
    const inCopy = ({ path }: SourceFile): string => workspace.copy.tree.fromWorkTree(path);
    const addedLines = Number(source?.opening.after === "\n");
    const answer = await this.ask({
      tests: tests.map((id) => workspace.refOf(id)),
      ignored: this.setAside.map((id) => workspace.refOf(id)),
      sources: workspace.setting.change.sources.map(inCopy),
      mutant: mutant && source && { file: inCopy(source), line: mutant.line + addedLines, probe: marker },
      seconds: Math.min(seconds, workspace.secondsLeft() + 1),
    });
    if (workspace.secondsLeft() <= 0) throw new OutOfTime();
    // A compiler such as Numba's does not see that a function has new code.
    const isLoaded = workspace.takeLog().some((line) => line[2] === marker);
    if (!answer || (mutant && !isLoaded)) return REFUSED;
    const test = answer.test && workspace.idOf(answer.test);
    return { ended: answer.ended, test, isLoaded, seconds: (performance.now() - started) / 1000 };
  }

  async close(): Promise<void> {
    if (!this.ended) return;
    const timer = setTimeout(() => this.stop.abort(), ENDING_MS);
    await this.ask(END);
    await this.ended;
    clearTimeout(timer);
  }

  private async start(): Promise<void> {
    const { workspace, stop } = this;
    workspace.put();
    const signal = AbortSignal.any([stop.signal, workspace.setting.base.limits.signal]);
    const end = (): void => stop.abort();
    this.ended = workspace.run(this.files, { forks: this.folder, isSerial: true, signal }).then(end, end);
    if ((await this.answer())?.ended !== "passed") await this.ended;
  }

  /** Nothing if the runner has gone. */
  private ask(request: ForkRequest): Promise<ForkAnswer | undefined> {
    const path = join(this.folder, `ask-${++this.asked}`);
    writeFileSync(`${path}.partial`, JSON.stringify(request));
    renameSync(`${path}.partial`, path);
    return this.answer();
  }

  private async answer(): Promise<ForkAnswer | undefined> {
    const path = join(this.folder, `answer-${this.asked}`);
    for (; !this.stop.signal.aborted; await sleep(POLL_MS)) {
      const answer = readJson<ForkAnswer>(path);
      if (answer) return answer;
    }
    return undefined;
  }
}
