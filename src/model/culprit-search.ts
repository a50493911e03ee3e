// Finds the fewest hunks whose undoing makes one test pass. Hunks are numbers, and the runs are the caller's.

/** `failed` is the failure that is to be explained. With `broken` it ends in some other way, and `missing` it does not run. */
export type TryOutcome = "passed" | "failed" | "broken" | "missing" | "stopped";

export interface Suspect {
  hunk: number;
  /** How likely it is to be the culprit, beside the others. */
  weight: number;
  /** The failing tests are not known to have reached it. */
  isSetAside?: boolean;
  isInTests?: boolean;
  /** It only adds lines or a file, which a new test may need. */
  isAddition?: boolean;
}

/** After so many tries without a pass, the order was no guide. */
const MOST_GUESSES = 5;
const MOST_SINGLES = 24;
/** Every part of a set this small is tried. */
const SMALL_SET = 4;

const hunksOf = (suspects: readonly Suspect[]): number[] => suspects.map(({ hunk }) => hunk);

const singlesOf = (suspects: readonly Suspect[]): Suspect[][] =>
  suspects
    .filter(({ isSetAside }) => !isSetAside)
    .slice(0, MOST_SINGLES)
    .map((each) => [each]);

/** Sources come before tests, so that a source hunk is named where undoing either would do. */
const ranked = (suspects: readonly Suspect[]): Suspect[] =>
  suspects.toSorted(
    (a, b) =>
      Number(a.isInTests ?? 0) - Number(b.isInTests ?? 0) ||
      Number(a.isSetAside ?? 0) - Number(b.isSetAside ?? 0) ||
      b.weight - a.weight,
  );

/** The length between `low` and `high` that halves the weight of the suspects there. */
function middle(suspects: readonly Suspect[], low: number, high: number): number {
  const weights = suspects.slice(low, high).map(({ weight }) => weight);
  let left = weights.reduce((sum, weight) => sum + weight, 0) / 2;
  let count = 0;
  for (; count < weights.length && left > (weights[count] ?? 0) / 2; count++) left -= weights[count] ?? 0;
  return low + Math.max(1, Math.min(count, weights.length - 1));
}

function subsetsOf<Item>(items: readonly Item[], size: number): Item[][] {
  if (size === 0) return [[]];
  return items.flatMap((item, at) => subsetsOf(items.slice(at + 1), size - 1).map((rest) => [item, ...rest]));
}

/**
 * It undoes the likeliest hunks, then the next, then all, until a list mends the test. It bisects for the shortest start
 * of that list that does: its last hunk is needed, and the search goes on among those before it. `run` may throw.
 */
export class CulpritSearch {
  /** The hunks that have not been ruled out, likeliest first. */
  left: number[];
  private suspects: Suspect[];
  private readonly outcomes = new Map<string, TryOutcome>([["", "failed"]]);

  constructor(
    suspects: readonly Suspect[],
    private readonly run: (undone: number[]) => Promise<TryOutcome>,
  ) {
    this.suspects = ranked(suspects);
    this.left = hunksOf(this.suspects);
  }

  /** Whether the widest try was stopped at its time limit. */
  get wasStopped(): boolean {
    return this.known(this.suspects) === "stopped";
  }

  /** Lets the tries that were stopped be made again. */
  forgetStopped(): void {
    for (const [key, outcome] of this.outcomes) if (outcome === "stopped") this.outcomes.delete(key);
  }

  /** A set that was seen to mend the test, and that does not without any one of its hunks. */
  async find(): Promise<number[] | undefined> {
    const enough = (await this.likeliestThatMend()) ?? (await this.othersThatMend());
    if (!enough) return undefined;
    const found = await this.withoutNeedless(await this.needed(enough));
    this.left = hunksOf(found);
    return this.left;
  }

  private known(undone: readonly Suspect[]): TryOutcome | undefined {
    return this.outcomes.get(hunksOf(undone).sort().join());
  }

  private async outcome(undone: readonly Suspect[]): Promise<TryOutcome> {
    const outcome = this.known(undone) ?? (await this.run(hunksOf(undone)));
    this.outcomes.set(hunksOf(undone).sort().join(), outcome);
    return outcome;
  }

  private async firstThatMends(sets: readonly Suspect[][]): Promise<Suspect[] | undefined> {
    for (const set of sets) if ((await this.outcome(set)) === "passed") return set;
    return undefined;
  }

  private likeliestThatMend(): Promise<Suspect[] | undefined> {
    const { suspects } = this;
    const sources = suspects.filter(({ isInTests }) => !isInTests);
    const reached = sources.filter(({ isSetAside }) => !isSetAside);
    const guesses: Suspect[][] = [];
    for (let start = 0; guesses.length < MOST_GUESSES && start < reached.length; ) {
      const end = middle(reached, start, reached.length);
      guesses.push(reached.slice(start, end));
      start = end;
    }
    return this.firstThatMends([...guesses, reached, sources, suspects]);
  }

  /** Undoing everything may take away the test itself, or code that it needs. */
  private async othersThatMend(): Promise<Suspect[] | undefined> {
    while (this.known(this.suspects) === "missing") {
      const { suspects } = this;
      const last = await this.shortest([], suspects, "missing");
      this.suspects = suspects.toSpliced(last - 1, 1);
      this.left = hunksOf(this.suspects);
      if ((await this.outcome(this.suspects)) === "passed") return this.suspects;
    }
    const { suspects } = this;
    const edits = suspects.filter(({ isAddition }) => !isAddition);
    return this.firstThatMends([edits, ...singlesOf(suspects)]);
  }

  /** How many of `list` it takes, beside `given`, for the outcome that all of them have. */
  private async shortest(given: Suspect[], list: Suspect[], wanted: TryOutcome): Promise<number> {
    const upTo = (length: number): Suspect[] => [...given, ...list.slice(0, length)];
    let [low, high] = [0, list.length];
    for (let length = 1; length < high; length++) {
      const outcome = this.known(upTo(length));
      if (outcome === wanted) high = length;
      else if (outcome) low = length;
    }
    while (high - low > 1) {
      if (wanted === "passed") this.left = hunksOf([...given, ...list.slice(low, high), ...list.slice(0, low)]);
      const length = middle(list, low, high);
      if ((await this.outcome(upTo(length))) === wanted) high = length;
      else low = length;
    }
    return high;
  }

  private async needed(enough: Suspect[]): Promise<Suspect[]> {
    let [found, list]: [Suspect[], Suspect[]] = [[], enough];
    while (this.known(found) !== "passed") {
      const length = await this.shortest(found, list, "passed");
      const [last, before] = [list.slice(length - 1, length), list.slice(0, length - 1)];
      this.left = hunksOf([...found, ...last, ...before]);
      // Undoing half of a rename, or code that an edited test needs, hides a culprit among the hunks before it.
      const isInTests = last.some((each) => each.isInTests);
      if (found.length === 0 && (isInTests || this.known(before) !== "failed")) {
        const single = await this.firstThatMends(isInTests ? singlesOf(before) : [last, ...singlesOf(before)]);
        if (single) return single;
      }
      [found, list] = [[...last, ...found], before];
      await this.outcome(found);
    }
    return found;
  }

  /** Hunks that only work together can each seem needed, and yet all be innocent. */
  private async withoutNeedless(found: Suspect[]): Promise<Suspect[]> {
    this.left = hunksOf(found);
    const all = found.length;
    const sizes = all <= SMALL_SET ? Array.from({ length: all - 1 }, (_, at) => at + 1) : [1];
    const without = found.map((_, at) => found.toSpliced(all - 1 - at, 1));
    const smaller = await this.firstThatMends([...sizes.flatMap((size) => subsetsOf(found, size)), ...without]);
    return smaller ? this.withoutNeedless(smaller) : found;
  }
}
