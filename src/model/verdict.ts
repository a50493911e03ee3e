import type { Blame } from "./blame.ts";
import type { Range } from "./coverage.ts";
import type { Check } from "./findings.ts";
import type { Since, TestRun } from "./results.ts";
import type { Silenced } from "./silenced.ts";
import { decide, isGreen, type RunStatus } from "./status.ts";
import type { Suppression } from "./suppressions.ts";

/** What `verify` found. Each failure and finding has its `since`. */
export interface Verdict {
  /** The base. */
  commit?: string;
  tests?: TestRun;
  checks: Check[];
  /** What could not be checked, or not be compared with the base. */
  notes: string[];
  floor?: MissedFloor;
  /** Neither changes the status: a change of behaviour rightly edits its tests. */
  silenced?: Silenced[];
  suppressions?: Suppression[];
  /** Old failures that the change hides, and has not mended. A hook tells the user of them. */
  hiddenFailures?: Silenced[];
  /** It never changes the status. */
  blame?: Blame;
  /** Blame was not asked for, and would tell more than the tracebacks do. */
  suggestsBlame?: boolean;
  /** Why there may be more silenced tests. */
  uncompared?: string;
  /** The age of an ending that no failure explains, such as a config that does not load. Only a hook asks for it. */
  breakdown?: Since;
  /** The call reached its time limit, which may be why an age is unknown. */
  isOutOfTime?: boolean;
  /** The status follows the new problems alone. */
  newOnly?: boolean;
}

export interface MissedFloor {
  since: Since;
  /** Those of the changed lines if there are any, else those of the files that have lost coverage, else all. */
  uncovered: { file: string; ranges: Range[] }[];
}

/** A problem of unknown age counts as new. */
export const isNew = ({ since }: { since?: Since }): boolean => since !== "base";

const withChecks = (parts: RunStatus[] | undefined, checks: readonly RunStatus[]): RunStatus =>
  decide({ parts, checks, hasGaps: !parts && checks.length === 0 });

export function statusOf(verdict: Verdict): RunStatus {
  const { tests, checks, newOnly } = verdict;
  if (newOnly) return statusOfNew(verdict);
  const ofChecks = checks.map(({ status }) => status);
  return withChecks(tests && [tests.status], ofChecks);
}

/** For a base that has nothing in it. */
export function allNew(verdict: Verdict): Verdict {
  const { tests, checks, floor } = verdict;
  const asNew = <Problem>(problem: Problem): Problem => ({ ...problem, since: "new" });
  return {
    ...verdict,
    tests: tests && { ...tests, failures: tests.failures.map(asNew) },
    checks: checks.map((check) => ({ ...check, findings: check.findings.map(asNew) })),
    floor: floor && asNew(floor),
  };
}

/** Whether the tests ended badly in a way that no failure and no coverage floor accounts for. */
export function hasBrokenDown({ tests, floor }: Pick<Verdict, "tests" | "floor">): boolean {
  if (!tests || tests.failures.some(isNew) || floor) return false;
  return (
    tests.status === "error" ||
    tests.status === "crashed" ||
    (tests.status === "failed" && testStatusOfNew(tests) === "failed")
  );
}

/** Under `--strict`, anything that is silenced or suppressed fails a pass, and so does not knowing. */
export function strictly(status: RunStatus, { silenced = [], suppressions = [], uncompared }: Verdict): RunStatus {
  if (!isGreen(status)) return status;
  return silenced.length + suppressions.length > 0 ? "failed" : uncompared ? "error" : status;
}

/** The status if the problems that the base has too were not there. */
export const statusOfNew = ({ tests, checks, floor }: Verdict): RunStatus =>
  withChecks(tests && partsOfNew(tests, floor), checks.map(checkStatusOfNew));

/** The same for one check. */
export function checkStatusOfNew({ status, findings, cutShort, failsOnWarnings }: Check): RunStatus {
  const errors = findings.filter(({ warning }) => !warning);
  // With no error, it was the warnings that failed it.
  const causes = errors.length > 0 && !failsOnWarnings ? errors : findings;
  return status === "failed" && !cutShort && !causes.some(isNew) ? "passed" : status;
}

/** The same for the tests. */
export const testStatusOfNew = (tests: TestRun, floor?: MissedFloor): RunStatus =>
  decide({ parts: partsOfNew(tests, floor) });

function partsOfNew(tests: TestRun, floor: MissedFloor | undefined): RunStatus[] {
  if (tests.status !== "failed" || tests.failures.some(isNew)) return [tests.status];
  return tests.suites.map(({ attempts, status }) =>
    attempts ? decide({ attempts, failuresExcused: true, floorExcused: floor?.since === "base" }) : status,
  );
}
