// What `mutate` learns from a parser, and from the probes that it puts in a copy's code.

import type { TestRef } from "./events.ts";

/** Offsets count UTF-16 units. */
export interface Edit {
  start: number;
  end: number;
  text: string;
}

/** Text to put around a range. Of two with the same range, the first is the outer. */
export interface Wrap {
  start: number;
  end: number;
  before: string;
  after: string;
}

/** The likeliest to show a gap first. A `value` is tried only on a line that has no other. */
export const MUTANT_KINDS = [
  "condition",
  "boundary",
  "statement",
  "argument",
  "operand",
  "call",
  "result",
  "operator",
  "constant",
  "value",
] as const;

export interface Mutant extends Edit {
  kind: (typeof MUTANT_KINDS)[number];
  line: number;
  /** For an entry of a table: the line on which the table begins. One survivor stands for all of it. */
  table?: number;
  /** As a reply says it. */
  change: string;
  /** It fires when the mutated code would run. */
  probe: string;
  /** These fire when the mutant would have given another value, and the same value. */
  differs?: string;
  same?: string;
  /** The mutant leaves out nothing with an effect, so a test in which it gives the same values cannot notice it. */
  isPure?: boolean;
}

/** The changed lines of one file. */
export interface MutableSource {
  text: string;
  mutants: Mutant[];
  /** Together they put the probes in. */
  wraps: Wrap[];
  edits: Edit[];
  /** Each changed line that runs, with the probe that shows it. */
  lines: [line: number, probe: string][];
  /** The probes of code that runs once for many tests, as a module's top level does. */
  shared: string[];
  /** Where a statement can go that runs as the file loads, with the text that it needs on each side. */
  opening: Wrap;
  excused: number[];
}

/** Hashes of a test file's parts. A test's key is `TEST_KEY` and its name. */
export type TestOutline = Record<string, string>;
export const TEST_KEY = "test ";

/** A comment with this excuses its line, or the function or class that its line begins. */
export const EXCUSE = /^ *pragma *:? *no *mutate/i;

export const TYPES_SKIPPED = "@types skipped";
export const PROBES_GLOBAL = "__assayProbes";

/** A line of the probes' log. A scope is a process, or a test file where each has modules of its own. */
export type ProbeLine = ["begin" | "end", scope: string, test: TestRef] | ["hit", scope: string, probe: string];

export interface MutatingSettings {
  /** The file for the probes' log. */
  log: string;
  /** The run is of a few tests, for which workers would only add their start. */
  isSerial?: boolean;
  /** A compiler that checks types as well is only to transpile. The reporter then logs `TYPES_SKIPPED`. */
  skipsTypes?: boolean;
  /** A folder. The runner stays up, and answers each `TrialRequest` that it finds there. */
  requests?: string;
}

/** In the file `ask-N`, from 1. With no tests, the runner ends. */
export interface TrialRequest {
  /** A whole file has no name. */
  tests: { file: string; name?: string }[];
  /** The tests whose failure does not count. */
  ignored: { file: string; name?: string }[];
  /** The files that may differ from one request to the next. */
  sources: string[];
  /** The file has been written already. In a fork, `probe` is to fire if the function that holds `line` runs. */
  mutant?: { file: string; line: number; probe: string };
  seconds: number;
}

/** In the file `answer-N`. `answer-0` says whether the runner can stay up. */
export interface TrialAnswer {
  ended: "passed" | "failed" | "hung" | "refused";
  /** The one that failed, or that was running. */
  test?: TestRef;
}
