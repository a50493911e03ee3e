import type { InspectEvent } from "./inspect.ts";
import type { RecordEvent, TraceEvent } from "./uses.ts";

/** What a reporter inside a runner tells Assay, one JSON object a line. Paths are absolute. */

export type Outcome = "passed" | "failed" | "error" | "skipped" | "xfailed" | "xpassed";

export interface Frame {
  file: string;
  line: number;
  /** From 1. */
  column?: number;
  name?: string;
  source?: string;
  /** The variables that `source` names, as the language prints them. */
  values?: Record<string, string>;
  /** The function's other variables. */
  locals?: Record<string, string>;
  /** Installed or built-in code, even if it lies inside the project's folder. */
  library?: boolean;
  /** An assertion helper that asked to be left out of tracebacks. */
  hidden?: boolean;
}

export interface Cause {
  relation: string;
  message: string;
  notes?: string;
  frames?: Frame[];
  /** Caught by a harness and handed to the test, which then failed on the consequences. */
  swallowed?: boolean;
}

/** A file that the runner saved for a failure. */
export interface Attachment {
  name: string;
  path: string;
  contentType?: string;
  /** Its modification time, to tell it from what a later run saves under the same path. */
  modified?: number;
}

export interface Problem {
  message: string;
  /** What was added to the exception later, such as the input that Hypothesis found. */
  notes?: string;
  /** Outermost first. */
  frames?: Frame[];
  causes?: Cause[];
  diff?: string;
  output?: string;
  attachments?: Attachment[];
}

export interface TestRef {
  file: string;
  /** The part of the id after `file::`; absent for the file as a whole. */
  name?: string;
  /** The runner's project, when one file runs in several. */
  project?: string;
  /** Tells apart tests that share a name. */
  key?: string;
}

export interface ResultEvent extends TestRef {
  type: "result";
  outcome: Outcome;
  seconds?: number;
  /** Where it happened, unless in the test's body: `load`, `setup`, a hook, a subtest. */
  phase?: string;
  problem?: Problem;
  /** What a test that did not fail printed, if the call asked for that. */
  output?: string;
  /** A hook's, a file's or a stray error, which is the outcome of no selected test. */
  outsideTests?: boolean;
  /** Flaky tests that the runner counts apart from its passes. */
  countedApart?: boolean;
  /** The test is still running, and a `finish` will follow. */
  goesOn?: boolean;
}

export interface SnapshotCounts {
  written?: number;
  updated?: number;
  /** Stored, but used by no test. An update removes them. */
  obsolete?: number;
  removed?: number;
}

/** Of a shuffled run. `flag` makes the runner use it again. */
export interface Seed {
  value: number | string;
  flag: string;
}

/** Files that seem to hold tests, and that the runner does not look at. */
export interface Uncollected {
  files: string[];
  remedy: string;
}

/** A run of more tests than this does not give what the passing ones printed. */
export const MOST_TESTS_WITH_OUTPUT = 10;

export type RunEvent =
  | { type: "loading"; file: string }
  | { type: "loaded"; file?: string }
  /** So many more tests must get an outcome. */
  | { type: "selected"; count: number }
  | { type: "deselected"; count: number }
  /** So many tests were left out, because nothing that they depend on has changed since they passed. */
  | { type: "unaffected"; count: number }
  /** Something that the reply must say, such as why `changed_only` ran everything. */
  | { type: "note"; message: string }
  | ({ type: "uncollected" } & Uncollected)
  /** A standby found that it could differ from a cold run, and gave up. */
  | { type: "stale" }
  /** A test was asked for by id and does not exist. */
  | { type: "missing"; file: string; name: string; similar?: string[] }
  | ({ type: "listed"; suite: string; leaf: string } & TestRef)
  | ({ type: "start" | "finish" } & TestRef)
  /** It will get no outcome, because of a failure that it depends on. */
  | ({ type: "blocked" } & TestRef)
  | ({ type: "retry"; problem?: Problem } & TestRef)
  | ResultEvent
  /** A `notable` one is said in the reply, even of a run that the runner calls green. */
  | { type: "warning"; message: string; file?: string; line?: number; notable?: boolean }
  /** The runner chose to stop early. */
  | { type: "stopped"; reason: string }
  /** The runner threw, as for a global teardown. That has the exit code of a failed test. */
  | { type: "threw" }
  /** The runner found no test, and will exit non-zero for that reason. */
  | { type: "empty" }
  /** A coverage floor `applies` to the run, and is later seen to be `met` or `missed`; or it is `lifted`. */
  | { type: "floor"; state: "applies" | "met" | "missed" | "lifted" }
  /** The tests loaded build output that is older than its source. */
  | { type: "staleBuild"; message: string }
  /** Tests print straight to the runner's own output. */
  | { type: "uncaptured" }
  | ({ type: "seed" } & Seed)
  | ({ type: "snapshots" } & SnapshotCounts)
  /** Assay's own code failed inside the runner. */
  | { type: "fault"; message: string }
  /** The run cannot be done. */
  | { type: "fatal"; message: string; problem?: Problem }
  | RecordEvent
  | TraceEvent
  | InspectEvent
  /** The runner has finished. `reachedAll`: it got to every file that it meant to run. Tests are counted apart. */
  | { type: "end"; reachedAll: boolean };

/** A first result for a test, which stands only if the run ends before the runner gives the final one. */
export type ProvisionalEvent = RunEvent | { type: "provisional"; result: ResultEvent };
