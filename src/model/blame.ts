// Explains a change's new failures one after another, and checks each answer before it counts. The runs are the caller's.

import { CulpritSearch, type Suspect, type TryOutcome } from "./culprit-search.ts";
import { functionOf } from "./ids.ts";

/** A hunk as replies give it. One that is not of lines says `what` it is. */
export interface ShownHunk {
  file: string;
  line: number;
  end?: number;
  what?: string;
  old?: string;
  new?: string;
}

/** Undoing all the `hunks` was seen to make the `tests` pass. */
export interface Mending<Hunk = ShownHunk> {
  hunks: Hunk[];
  tests: string[];
}

export interface Unexplained<Hunk = ShownHunk> {
  why: "not repeated" | "flaky" | "not mended" | "out of time";
  tests: string[];
  /** For the first of the tests, likeliest first. */
  suspects?: Hunk[];
}

export interface Blame<Hunk = ShownHunk> {
  mendings: Mending<Hunk>[];
  unexplained: Unexplained<Hunk>[];
  /** How many tests with a new failure were left out. */
  untried?: number;
  /** Why nothing was tried, or why the copy may mislead. */
  note?: string;
}

export class OutOfTime extends Error {}

export interface Experiment {
  /** Runs the tests with these hunks undone. It throws `OutOfTime` at the call's limit. */
  run(undone: readonly number[], tests: readonly string[]): Promise<Map<string, TryOutcome>>;
  suspectsFor(test: string): Suspect[];
  /** Whether the test's error was raised on a line of the hunk. */
  isRaisedIn(test: string, hunk: number): boolean;
  /** Raises the time limit of a try. False if it has been raised before. */
  waitLonger(): boolean;
}

/** The repeats after the first, `true` with the hunks undone. They do not take turns, as a test that leaves state may. */
const REPEATS = [false, false, true, false, true];
/** Luck is less likely where the error comes from the hunk, or where several tests mend at once. */
const FEWER_REPEATS = { raised: 1, several: 3 };
const SEVERAL = 3;
/** Each search for a test that nothing mends takes many runs. */
const MOST_FRUITLESS = 3;

/** `found` is filled as the work goes on, so it holds what is known even if a run throws. */
export async function findCulprits(
  tests: readonly string[],
  experiment: Experiment,
  found: Blame<number>,
): Promise<void> {
  let open = [...tests];
  let search: CulpritSearch | undefined;
  const settle = (why: Unexplained["why"], some: string[], suspects?: number[]): void => {
    const entry = found.unexplained.find((each) => each.why === why);
    if (entry) entry.tests.push(...some);
    else if (some.length > 0) found.unexplained.push({ why, tests: some, suspects });
    open = open.filter((test) => !some.includes(test));
  };
  try {
    const whole = await experiment.run([], open);
    settle(
      "not repeated",
      open.filter((test) => whole.get(test) !== "failed"),
    );
    for (let fruitless = 0; open[0] !== undefined && fruitless < MOST_FRUITLESS; search = undefined) {
      const lead = open[0];
      const run = async (undone: number[]): Promise<TryOutcome> =>
        (await experiment.run(undone, [lead])).get(lead) ?? "broken";
      search = new CulpritSearch(experiment.suspectsFor(lead), run);
      let hunks = await search.find();
      if (!hunks && search.wasStopped && experiment.waitLonger()) {
        search.forgetStopped();
        hunks = await search.find();
      }
      const hasSeenLuck = found.unexplained.some(({ why }) => why !== "not mended");
      const { mended = [], flaky = [] } = hunks ? await confirm(hunks, open, experiment, hasSeenLuck) : {};
      if (hunks && mended.length > 0) found.mendings.push({ hunks, tests: mended });
      else fruitless++;
      open = open.filter((test) => !mended.includes(test));
      settle("flaky", flaky);
      if (!hunks) settle("not mended", [lead]);
    }
    found.untried = (found.untried ?? 0) + open.length;
  } catch (error) {
    if (!(error instanceof OutOfTime)) throw error;
    const [first = ""] = open;
    settle(
      "out of time",
      open,
      (search ?? new CulpritSearch(experiment.suspectsFor(first), async () => "failed")).left,
    );
  }
}

/** The first of `tests` has been seen to pass without the hunks. All have been seen to fail with them. */
async function confirm(
  hunks: number[],
  tests: string[],
  experiment: Experiment,
  hasSeenLuck: boolean,
): Promise<{ mended: string[]; flaky: string[] }> {
  const [lead = ""] = tests;
  let outcomes = await experiment.run(hunks, tests);
  // Another test may have hung or crashed.
  if (tests.length > 1 && /stopped|broken/.test(outcomes.get(lead) ?? ""))
    outcomes = await experiment.run(hunks, [lead]);
  if (outcomes.get(lead) !== "passed") return { mended: [], flaky: [lead] };
  const others = tests.slice(1).filter((test) => outcomes.get(test) === "passed");
  const passed = [lead, ...(await needingAll(hunks, others, experiment))];
  const isRaised = hunks.some((hunk) => experiment.isRaisedIn(lead, hunk));
  const isSeveral = new Set(passed.map(functionOf)).size >= SEVERAL;
  const enough = isRaised ? FEWER_REPEATS.raised : isSeveral ? FEWER_REPEATS.several : REPEATS.length;
  let steady = passed;
  for (const [done, isUndone] of REPEATS.entries()) {
    const isCalm = !hasSeenLuck && steady.length === passed.length;
    if (done >= enough && isCalm) break;
    const asked = done > 0 && isCalm ? steady.slice(0, 1) : steady;
    const again = await experiment.run(isUndone ? hunks : [], asked);
    steady = steady.filter((test) => !asked.includes(test) || again.get(test) === (isUndone ? "passed" : "failed"));
    if (!steady.includes(lead)) break;
  }
  // The hunks were chosen by the first test alone.
  return { mended: steady.includes(lead) ? steady : [], flaky: passed.filter((test) => !steady.includes(test)) };
}

/** A test that passes with fewer of the hunks undone is left for a search of its own. */
async function needingAll(hunks: number[], tests: string[], experiment: Experiment): Promise<string[]> {
  let left = tests;
  for (const at of hunks.keys()) {
    if (hunks.length === 1 || left.length === 0) break;
    const outcomes = await experiment.run(hunks.toSpliced(at, 1), left);
    left = left.filter((test) => outcomes.get(test) !== "passed");
  }
  return left;
}
