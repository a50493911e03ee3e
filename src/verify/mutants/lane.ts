// Runs tests on one mutant, or on none, in a copy.

import { OutOfTime } from "../../model/blame.ts";
import { splitId } from "../../model/ids.ts";
import type { PlacedMutant, Selection } from "../../model/mutants/likeliest.ts";
import type { Reach } from "../../model/mutants/reach.ts";
import type { Lane, Trial } from "../../model/mutants/trials.ts";
import { Refusal } from "../../model/refusal.ts";
import { cut, firstLine } from "../../model/text.ts";
import type { SourceFile } from "./change.ts";
import { Forks } from "./forks.ts";
import { markedText, markerOf } from "./versions.ts";
import type { CopyRun, Workspace } from "./workspace.ts";

export const UNMUTATED = "unmutated";
/** As compilers report it. A mutant can also make running code throw a `SyntaxError`, but then a test has started. */
const COMPILE_ERROR = /\bTS\d{4,5}\b|Transform failed|\bPARSE_ERROR\b/;
const FORK_SECONDS = 0.05;

export interface LaneFacts {
  reach: Reach;
  /** The tests whose failure does not count. */
  setAside: ReadonlySet<string>;
  /** What the first run took apart from its tests. */
  startSeconds: number;
  /** The files for a runner to load before it forks. None if it cannot. */
  forkedFiles: readonly string[];
}

export class CopyLane implements Lane {
  private forks?: Forks;
  private mayFork: boolean;
  private quickestStart: number;

  constructor(
    private readonly workspace: Workspace,
    private readonly facts: LaneFacts,
  ) {
    this.mayFork = facts.forkedFiles.length > 0;
    this.quickestStart = facts.startSeconds;
  }

  startSeconds(mutant?: PlacedMutant): number {
    return this.isForked(mutant) ? FORK_SECONDS : this.quickestStart;
  }

  /** Code that has run before the fork cannot be changed in it. */
  private isForked(mutant?: PlacedMutant): boolean {
    return this.mayFork && !(mutant && this.facts.reach.isShared(mutant.probe));
  }

  async run(mutant: PlacedMutant | undefined, tests: Selection, seconds: number): Promise<Trial> {
    const isLoaded = tests.every((id) => this.facts.forkedFiles.includes(splitId(id).file));
    const forked = this.isForked(mutant) && isLoaded ? await this.inFork(mutant, tests, seconds) : undefined;
    return forked ?? this.afresh(mutant, tests, seconds);
  }

  async goSlowly(): Promise<boolean> {
    const { mayFork, forks } = this;
    [this.mayFork, this.forks] = [false, undefined];
    await forks?.close();
    return mayFork;
  }

  /** Gives the marker that shows the mutant to be loaded. */
  private write(mutant?: PlacedMutant): { source?: SourceFile; marker: string } {
    const { workspace } = this;
    const source = workspace.setting.change.sources.find(({ file }) => file === mutant?.file);
    workspace.rewrite((each) =>
      mutant && each === source
        ? markedText(each, mutant.key, workspace.log, mutant)
        : markedText(each, UNMUTATED, workspace.log),
    );
    workspace.takeLog();
    return { source, marker: mutant && source ? markerOf(source, mutant.key) : "" };
  }

  /** Nothing where a fork cannot show what a new process would do. */
  private async inFork(
    mutant: PlacedMutant | undefined,
    tests: Selection,
    seconds: number,
  ): Promise<Trial | undefined> {
    const { workspace, facts } = this;
    if (!this.forks) {
      this.write();
      this.forks = new Forks(workspace, facts.forkedFiles);
      if (!(await this.forks.isReady())) return void (await this.goSlowly());
    }
    const started = performance.now();
    const { source, marker } = this.write(mutant);
    const inCopy = ({ path }: SourceFile): string => workspace.copy.tree.fromWorkTree(path);
    const addedLines = Number(source?.opening.after === "\n");
    const answer = await this.forks.ask({
      tests: tests.map((id) => workspace.refOf(id)),
      ignored: [...facts.setAside].map((id) => workspace.refOf(id)),
      sources: workspace.setting.change.sources.map(inCopy),
      mutant: mutant && source && { file: inCopy(source), line: mutant.line + addedLines, probe: marker },
      seconds: Math.min(seconds, workspace.secondsLeft() + 1),
    });
    if (workspace.secondsLeft() <= 0) throw new OutOfTime();
    if (!answer) await this.goSlowly();
    const isLoaded = workspace.takeLog().some((line) => line[2] === marker);
    if (!answer || answer.ended === "refused" || (mutant && !isLoaded)) return undefined;
    const test = answer.test && workspace.idOf(answer.test);
    return { ended: answer.ended, test, isLoaded, seconds: (performance.now() - started) / 1000 };
  }

  private async afresh(mutant: PlacedMutant | undefined, tests: Selection, limit: number): Promise<Trial> {
    const { workspace, facts } = this;
    const { source, marker } = this.write(mutant);
    const started = performance.now();
    const files = new Set(tests);
    const maxfail = 1 + [...facts.setAside].filter((id) => files.has(splitId(id).file)).length;
    const result = await workspace.run(tests, { seconds: limit, maxfail, isSerial: true });
    const seconds = (performance.now() - started) / 1000;
    if (result.run.counts.total > 0) {
      const inTests = result.run.tests.reduce((sum, each) => sum + each.seconds, 0);
      this.quickestStart = Math.max(FORK_SECONDS, Math.min(this.quickestStart, seconds - inTests));
    }
    const markers = workspace.takeLog().flatMap(([, , what]) => (typeof what === "string" ? what : []));
    if (source && markers.some((each) => each !== marker && each.startsWith(markerOf(source, ""))))
      throw new Refusal(
        `The tests loaded an earlier form of ${source.file}, from a build or a cache, and not its mutant.`,
      );
    return { ...endingOf(result, facts.setAside), isLoaded: markers.includes(marker), seconds };
  }
}

function endingOf(
  { run, interrupted, missing }: CopyRun,
  setAside: ReadonlySet<string>,
): Pick<Trial, "ended" | "test" | "message"> {
  const [failure] = run.failures.filter(({ id }) => !setAside.has(id));
  const said = failure?.message ?? run.message ?? "";
  const facts = { test: failure?.id ?? interrupted[0], message: cut(firstLine(said), 200) };
  const isUnstarted = failure ? failure.phase === "load" : run.counts.total === 0 && run.status === "error";
  if (COMPILE_ERROR.test(said) || (isUnstarted && /\bSyntaxError\b|^No test ran, because/.test(said)))
    return { ...facts, ended: "invalid" };
  if (failure) return { ...facts, ended: "failed" };
  if (run.status === "timeout") return { ...facts, ended: "hung" };
  if (run.status !== "passed" && run.status !== "no_tests" && !(run.status === "failed" && run.failures.length > 0))
    return { ...facts, ended: "failed" };
  return { ended: missing.length > 0 ? "missing" : "passed" };
}
