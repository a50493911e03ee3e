/** The one place that decides how a run went. */

export type RunStatus = "passed" | "failed" | "no_tests" | "running" | "error" | "timeout" | "crashed";
export type Status = RunStatus | "ok";

/** What a runner means by an exit code. `interrupted` is an early stop, which a failure may or may not explain. */
export type ExitMeaning = "success" | "failure" | "no_tests" | "interrupted" | "error";

/** How a process ended. */
export interface Ending {
  exitCode?: number;
  signal?: string;
  stoppedFor?: "timeout" | "cancelled";
  startError?: string;
}

/** What was seen of one start of a runner. */
export interface Attempt {
  /** Absent while it runs. */
  ending?: Ending;
  exit: ExitMeaning;
  /** The runner said that it had finished. */
  finished: boolean;
  /** It got as far as loading a test file or starting a test. */
  began: boolean;
  /** It said that the run cannot be done. */
  fatal: boolean;
  /** Tests reported, listed or known to be unaffected. */
  outcomes: number;
  /** Failures and errors, of which `loadErrors` are files that did not load. */
  failures: number;
  loadErrors: number;
  /** Selected tests with no outcome. */
  unrun: number;
  /** It was seen to reach every file and every test, but for those that a failed hook held back. */
  complete: boolean;
  /** Each coverage floor that applies was seen to be met. */
  floorMet: boolean;
  /** One was seen to be missed. */
  floorMissed?: boolean;
}

export const NOTHING_SEEN: Attempt = {
  ...{ exit: "failure", finished: false, began: false, fatal: false, complete: false, floorMet: false },
  ...{ outcomes: 0, failures: 0, loadErrors: 0, unrun: 0 },
};

/** All that a status depends on. */
export interface Facts {
  /** A suite's run, then its retries. */
  attempts?: readonly Attempt[];
  /** Each failure of the first attempt passed on a retry, or is not to count because the base has it too. */
  failuresExcused?: boolean;
  /** The base misses the coverage floor too, and by as much. */
  floorExcused?: boolean;
  /** The statuses of the suites or shards that the run is made of. */
  parts?: readonly RunStatus[];
  /** Those of the linters and type checkers. Clean checks do not make up for having no tests. */
  checks?: readonly RunStatus[];
  /** A floor that Assay holds the measured coverage to was missed. */
  floorMissed?: boolean;
  /** Something that was asked for is lacking: a shard, a test, a coverage figure, an up-to-date build. */
  hasGaps?: boolean;
  /** The call ended before some suites had their turn. */
  suitesUnrun?: boolean;
  /** The caller has asked that an empty selection pass. */
  allowsEmpty?: boolean;
}

export function decide(facts: Facts): RunStatus {
  const { attempts = [], parts = [], checks = [] } = facts;
  const ofTests = [...parts, ...(attempts[0] ? [ofAttempts(attempts[0], attempts.slice(1), facts)] : [])];
  const status = worstOf([
    ...ofTests,
    ...checks.filter((each) => each !== "passed" || ofTests.length === 0),
    ...(facts.floorMissed ? (["failed"] as const) : []),
    ...(facts.hasGaps ? (["error"] as const) : []),
  ]);
  if (facts.suitesUnrun && isGreen(status)) return "error";
  return facts.allowsEmpty && status === "no_tests" ? "passed" : status;
}

/** Failures hide whatever else the exit code stood for, so excusing them takes proof that there was nothing else. */
function ofAttempts(first: Attempt, retries: readonly Attempt[], { failuresExcused, floorExcused }: Facts): RunStatus {
  const status = ofAttempt(first);
  const isFloorExcused = floorExcused && first.floorMissed;
  if (status !== "failed" || !failuresExcused || (first.failures === 0 && !isFloorExcused)) return status;
  if (!first.complete || !(first.floorMet || isFloorExcused)) return status;
  return retries.slice(-1).every((last) => ofAttempt(last) === "passed") ? "passed" : "failed";
}

function ofAttempt(facts: Attempt): RunStatus {
  const { ending, exit } = facts;
  if (!ending) return "running";
  if (ending.stoppedFor === "timeout") return "timeout";
  if (ending.stoppedFor === "cancelled" || ending.startError !== undefined) return "error";
  if (ending.exitCode === undefined || ending.signal !== undefined) return "crashed";
  if (facts.fatal) return "error";
  if (!facts.finished) return facts.began || ending.exitCode === 0 ? "crashed" : "error";
  if (exit === "error") return "error";
  if (exit === "interrupted") return facts.failures > facts.loadErrors ? "failed" : "error";
  if (facts.failures > 0) return "failed";
  if (facts.unrun > 0) return "crashed";
  if (exit === "no_tests") return "no_tests";
  if (ending.exitCode !== 0) return "failed";
  return facts.outcomes === 0 ? "no_tests" : "passed";
}

const WORST_FIRST: readonly RunStatus[] = ["running", "timeout", "crashed", "error", "failed", "passed", "no_tests"];

/** A suite that selects nothing does not spoil another's pass. */
const worstOf = (statuses: readonly RunStatus[]): RunStatus =>
  WORST_FIRST.find((status) => statuses.includes(status)) ?? "no_tests";

export const isGreen = (status: RunStatus): boolean => status === "passed" || status === "no_tests";

/** The runner got to an orderly end, so its results stand. */
export const hasResults = (status: RunStatus): boolean => status === "passed" || status === "failed";

export const isError = (status: Status): boolean => status === "error" || status === "timeout" || status === "crashed";

export function exitCodeFor(status: Status): number {
  if (status === "passed" || status === "ok") return 0;
  if (status === "failed") return 1;
  return status === "no_tests" ? 5 : 2;
}
