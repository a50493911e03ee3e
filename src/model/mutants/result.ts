import type { TestRun } from "../results.ts";
import type { RunStatus } from "../status.ts";

export interface ShownMutant {
  file: string;
  line: number;
  source: string;
  change: string;
}

/** `skipped` is for one on a line that has a survivor already. */
export type Fate = "survived" | "noticed" | "hung" | "invalid" | "skipped" | "untried";

export interface MutantResult extends ShownMutant {
  fate: Fate;
  /** The test that noticed it; or for a survivor, the likeliest of those that ran it. */
  test?: string;
  /** The text that turns the file into the mutant, and the offsets that it replaces. */
  edit: { start: number; end: number; text: string };
}

export interface UncoveredLines {
  file: string;
  ranges: [first: number, last: number][];
  count: number;
}

export interface Mutation {
  mutants: MutantResult[];
  uncovered: UncoveredLines[];
  passesAtBase: string[];
  /** How many changed lines a comment excuses. */
  excused: number;
  notes: string[];
  /** Why no mutant could be judged. */
  stopped?: "error" | "timeout" | "no_tests";
  /** The tests without a mutant, if they did not pass. */
  failing?: TestRun;
  seconds: number;
}

export const NO_MUTATION: Mutation = {
  mutants: [],
  uncovered: [],
  passesAtBase: [],
  excused: 0,
  notes: [],
  seconds: 0,
};

export const withFate = ({ mutants }: Mutation, ...fates: Fate[]): MutantResult[] =>
  mutants.filter(({ fate }) => fates.includes(fate));

export function statusOfMutation(mutation: Mutation): RunStatus {
  if (mutation.stopped) return mutation.stopped;
  if (withFate(mutation, "survived").length > 0 || mutation.uncovered.length > 0) return "failed";
  return withFate(mutation, "untried", "skipped").length > 0 ? "timeout" : "passed";
}

/** A range runs on over the lines that hold no code of their own. */
export function rangesOf(lines: readonly number[], isUncovered: (line: number) => boolean): UncoveredLines["ranges"] {
  const ranges: UncoveredLines["ranges"] = [];
  let previous = 0;
  for (const line of lines.toSorted((a, b) => a - b)) {
    const last = ranges.at(-1);
    if (isUncovered(line) && last?.[1] === previous && line - previous <= 3) last[1] = line;
    else if (isUncovered(line)) ranges.push([line, line]);
    previous = line;
  }
  return ranges;
}
