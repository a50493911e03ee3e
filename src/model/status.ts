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

export interface RunFacts {
  ending: Ending;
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
}

export function decideStatus(facts: RunFacts): RunStatus {
  const { ending, exit } = facts;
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

/** The status of several suites together. One that selects nothing does not spoil another's pass. */
export function worstStatus(statuses: readonly RunStatus[]): RunStatus {
  return WORST_FIRST.find((status) => statuses.includes(status)) ?? "no_tests";
}

export const isError = (status: Status): boolean => status === "error" || status === "timeout" || status === "crashed";

export function exitCodeFor(status: Status): number {
  if (status === "passed" || status === "ok") return 0;
  if (status === "failed") return 1;
  return status === "no_tests" ? 5 : 2;
}
