import { isWithin } from "./ids.ts";
import type { Failure, TestRecord, TestRun } from "./results.ts";
import { COUNTED_AS } from "./tally.ts";

/** A run in which the tests within each of `ids` have the outcomes of a later try, and count as flaky. */
export function withRetried(run: TestRun, retry: TestRun, ids: readonly string[]): TestRun {
  const hasRecovered = ({ id }: { id: string }): boolean => ids.some((outer) => isWithin(id, outer));
  const counts = { ...run.counts };
  const count = (tests: TestRecord[], step: number): TestRecord[] => {
    for (const { outcome } of tests) counts[COUNTED_AS[outcome]] += step;
    counts.total += tests.length * step;
    return tests;
  };
  count(run.tests.filter(hasRecovered), -1);
  const failures = run.failures.filter((failure) => !hasRecovered(failure));
  const places = new Map(failures.map((failure, index) => [failure, index]));
  const kept = run.tests
    .filter((test) => !hasRecovered(test))
    .map((test) => ({ ...test, failure: places.get(run.failures[test.failure ?? -1] as Failure) }));
  const firstTries = new Map(
    run.failures
      .filter(hasRecovered)
      .toReversed()
      .map((each) => [`${each.id} ${each.project}`, each]),
  );
  const tests = [...kept, ...count(retry.tests.filter(hasRecovered), 1)];
  counts.flaky += firstTries.size;
  return { ...run, counts, tests, failures, flaky: [...run.flaky, ...[...firstTries.values()].toReversed()] };
}
