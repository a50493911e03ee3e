import type { Check } from "./findings.ts";
import type { Since, TestRun } from "./results.ts";
import { decide, type RunStatus } from "./status.ts";

/** What `verify` found. Each failure and finding has its `since`. */
export interface Verdict {
  tests?: TestRun;
  checks: Check[];
  /** What could not be checked, or not be compared with the base. */
  notes: string[];
}

/** A problem of unknown age counts as new. */
export const isNew = ({ since }: { since?: Since }): boolean => since !== "base";

const withChecks = (parts: RunStatus[] | undefined, checks: readonly RunStatus[]): RunStatus =>
  decide({ parts, checks, hasGaps: !parts && checks.length === 0 });

export function statusOf({ tests, checks }: Verdict): RunStatus {
  const ofChecks = checks.map(({ status }) => status);
  return withChecks(tests && [tests.status], ofChecks);
}

/** The status if the problems that the base has too were not there. */
export function statusOfNew({ tests, checks }: Verdict): RunStatus {
  const ofChecks = checks.map(({ status, findings, cutShort }): RunStatus => {
    const errors = findings.filter(({ warning }) => !warning);
    // With no error, it was the warnings that failed it.
    return status === "failed" && !cutShort && !(errors.length > 0 ? errors : findings).some(isNew) ? "passed" : status;
  });
  if (tests?.status !== "failed" || tests.failures.some(isNew)) return withChecks(tests && [tests.status], ofChecks);
  const parts = tests.suites.map(({ attempts, status }) =>
    attempts ? decide({ attempts, failuresExcused: true }) : status,
  );
  return withChecks(parts, ofChecks);
}
