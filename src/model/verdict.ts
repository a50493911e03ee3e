import type { Check } from "./findings.ts";
import type { Since, TestRun } from "./results.ts";
import { type RunStatus, worstStatus } from "./status.ts";

/** What `verify` found. Each failure and finding has its `since`. */
export interface Verdict {
  tests?: TestRun;
  checks: Check[];
  /** What could not be checked, or not be compared with the base. */
  notes: string[];
}

/** A problem of unknown age counts as new. */
export const isNew = ({ since }: { since?: Since }): boolean => since !== "base";

/** Clean checks do not make up for having no tests. */
function worstOf(statuses: RunStatus[]): RunStatus {
  const worst = statuses.length > 0 ? worstStatus(statuses) : "error";
  return worst === "passed" && statuses.includes("no_tests") ? "no_tests" : worst;
}

export const statusOf = ({ tests, checks }: Verdict): RunStatus =>
  worstOf([...(tests ? [tests] : []), ...checks].map(({ status }) => status));

/** The status if the problems that the base has too were not there. */
export function statusOfNew({ tests, checks }: Verdict): RunStatus {
  const ofChecks = checks.map(({ status, findings, cutShort }): RunStatus => {
    const errors = findings.filter(({ warning }) => !warning);
    // With no error, it was the warnings that failed it.
    return status === "failed" && !cutShort && !(errors.length > 0 ? errors : findings).some(isNew) ? "passed" : status;
  });
  if (!tests) return worstOf(ofChecks);
  // A suite may have failed with no failure, or have stopped at an old one before it reached the rest.
  const isAllExplained = tests.suites.every(
    ({ status, counts, cutShort, floorMissed }) =>
      status !== "failed" || (counts.failed + counts.errors > 0 && !cutShort && !floorMissed),
  );
  const isAllOld = tests.status === "failed" && isAllExplained && !tests.failures.some(isNew);
  return worstOf([isAllOld ? "passed" : tests.status, ...ofChecks]);
}
