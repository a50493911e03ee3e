import type { Attachment, Cause, Frame, Outcome, Seed, SnapshotCounts } from "../../protocol/events.ts";
import type { FileCoverage, Measured } from "./coverage.ts";
import type { Attempt, RunStatus } from "./status.ts";

/** Paths in results are relative to the root. */

const NO_COUNTS = {
  passed: 0,
  failed: 0,
  skipped: 0,
  errors: 0,
  total: 0,
  xfailed: 0,
  xpassed: 0,
  flaky: 0,
  deselected: 0,
  unaffected: 0,
};

export type Counts = typeof NO_COUNTS;
export const noCounts = (): Counts => ({ ...NO_COUNTS });

export function addCounts(a: Counts, b: Counts = noCounts()): Counts {
  const sum = { ...a };
  for (const name of Object.keys(sum) as (keyof Counts)[]) sum[name] += b[name];
  return sum;
}

/** Whether a problem came with the change, is at the base commit too, or could not be tried there. */
export type Since = "new" | "base" | "unknown";

export interface Failure {
  id: string;
  file: string;
  project?: string;
  phase?: string;
  message: string;
  notes?: string;
  /** The failing line in the test's file. */
  at?: Frame;
  /** The deepest project frame, when that is elsewhere. */
  origin?: Frame;
  frames?: Frame[];
  causes?: Cause[];
  diff?: string;
  output?: string;
  /** The page that Testing Library printed. The message has its gist. */
  dom?: string;
  attachments?: Attachment[];
  /** Equal for failures with one cause. */
  causeKey: string;
  /** The run had too many failures to keep this one whole. */
  abridged?: boolean;
  since?: Since;
}

export interface TestRecord {
  id: string;
  outcome: Outcome;
  seconds: number;
  project?: string;
  /** Index into the run's failures. */
  failure?: number;
  /** What it printed, if it did not fail and the call asked for that. */
  output?: string;
}

export interface ListedTest {
  id: string;
  file: string;
  suite: string;
  leaf: string;
}

export interface Warning {
  message: string;
  place?: string;
  count: number;
}

export interface SuiteSummary {
  folder: string;
  framework: string;
  /** The command of the test script, where that has several. */
  command?: string;
  readonly status: RunStatus;
  counts: Counts;
  exitCode?: number;
  /** Why a run that is not green ended as it did. */
  message?: string;
  /** What the status was decided from. A shard file has none. */
  attempts?: Attempt[];
  /** Its tests loaded build output that is older than the source. */
  staleBuild?: boolean;
  seed?: Seed;
  snapshots?: SnapshotCounts;
  /** What its tests printed is in the runner's own output. */
  uncaptured?: boolean;
  /** Its runner works with `inspect`. */
  isInspectable?: boolean;
}

export interface TestRun extends Pick<SuiteSummary, "framework" | "status" | "counts" | "exitCode" | "message"> {
  seconds: number;
  suites: SuiteSummary[];
  tests: TestRecord[];
  failures: Failure[];
  /** The first failure of each test that passed on a later try. */
  flaky: Failure[];
  listed: ListedTest[];
  warnings: Warning[];
  /** The end of what the runners printed. */
  output: string;
  measured?: Measured[];
}

export interface CoverageRun extends TestRun {
  /** Absent when the tests could not be run to the end. */
  coverage?: FileCoverage[];
  changedOnly?: boolean;
}

export interface Progress {
  done: number;
  total: number;
  failing: number;
  /** The results up to now, with the status `running`. */
  soFar?(): TestRun;
}
