// Starts the runner anew for each run of the tests on a mutant, or on none.

import { splitId } from "../../model/ids.ts";
import type { PlacedMutant, Selection } from "../../model/mutants/likeliest.ts";
import type { Lane, Trial } from "../../model/mutants/trials.ts";
import { Refusal } from "../../model/refusal.ts";
import { cut, firstLine } from "../../model/text.ts";
import { markerOf } from "./versions.ts";
import type { CopyRun, Workspace } from "./workspace.ts";

/** As compilers report it. A mutant can also make running code throw a `SyntaxError`, but then a test has started. */
const COMPILE_ERROR = /\bTS\d{4,5}\b|Transform failed|\bPARSE_ERROR\b/;
const QUICKEST_START = 0.1;

export class FreshLane implements Lane {
  readonly isShortcut = false;

  constructor(
    private readonly workspace: Workspace,
    /** It comes down as quicker starts are seen. */
    public startSeconds: number,
    /** The tests whose failure does not count. */
    private readonly setAside: readonly string[],
  ) {}

  secondsLeft(): number {
    return this.workspace.secondsLeft();
  }

  async run(mutant: PlacedMutant | undefined, tests: Selection, limit: number): Promise<Trial> {
    const { workspace, setAside } = this;
    const { source, marker } = workspace.put(mutant);
    const started = performance.now();
    const maxfail = 1 + setAside.filter((id) => tests.includes(splitId(id).file)).length;
    const result = await workspace.run(tests, { seconds: limit, maxfail, isSerial: true });
    const seconds = (performance.now() - started) / 1000;
    if (result.run.counts.passed + result.run.counts.failed > 0) {
      const inTests = result.run.tests.reduce((sum, each) => sum + each.seconds, 0);
      this.startSeconds = Math.max(QUICKEST_START, Math.min(this.startSeconds, seconds - inTests));
    }
    const markers = workspace.takeLog().flatMap(([, , what]) => (typeof what === "string" ? what : []));
    if (source && markers.some((each) => each !== marker && each.startsWith(markerOf(source, ""))))
      throw new Refusal(
        `The tests loaded an earlier form of ${source.file}, from a build or a cache, and not its mutant.`,
      );
    return { ...endingOf(result, new Set(setAside)), isLoaded: markers.includes(marker), seconds };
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
