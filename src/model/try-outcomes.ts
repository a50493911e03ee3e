// Which failures blame reruns, and what a rerun says of each.

import type { TryOutcome } from "./culprit-search.ts";
import { groupBy } from "./group-by.ts";
import { isWithin } from "./ids.ts";
import type { Failure, TestRun } from "./results.ts";

const MOST_TESTS = 50;
const MOST_SECONDS = 10;

/** One failure for each test, quickest first. Of many, it takes one of each cause, and then more from the same files. */
export function failuresToTry(
  failures: readonly Failure[],
  { tests }: Pick<TestRun, "tests">,
  isChanged: (file: string) => boolean,
): Failure[] {
  const seconds = new Map(tests.map((test) => [test.id, test.seconds]));
  const timeOf = ({ id }: Failure): number => seconds.get(id) ?? 0;
  const firsts = (all: readonly Failure[], key: (failure: Failure) => string): Failure[] =>
    [...groupBy(all, key).values()].flatMap((group) => group.slice(0, 1));
  // A test that the change left alone, and that passed before it, is the surest to be mended.
  const rank = (failure: Failure): number =>
    Number(failure.since !== "new" || isChanged(failure.file)) * MOST_SECONDS + timeOf(failure);
  const all = firsts(failures, ({ id }) => id).sort((a, b) => rank(a) - rank(b));
  const causes = firsts(all, ({ causeKey }) => causeKey);
  const files = new Set(causes.map(({ file }) => file));
  const others = all.length > MOST_TESTS ? all.filter(({ file }) => files.has(file)) : all;
  let spent = 0;
  return [...new Set([...causes, ...others])].slice(0, MOST_TESTS).filter((failure, at) => {
    spent += timeOf(failure);
    return at === 0 || spent <= MOST_SECONDS;
  });
}

const kindOf = ({ message }: Failure): string => /^[\w.]*/.exec(message)?.[0] ?? "";

/** Values may differ from run to run, and undoing a hunk moves lines. */
const isAlike = (a: Failure, b: Failure): boolean =>
  a.phase === b.phase && kindOf(a) === kindOf(b) && (!a.at?.source || !b.at?.source || a.at.source === b.at.source);

/** A file that did not load, or a suite whose hook failed, passes once it no longer fails and a test in it passes. */
export function outcomeOf(failure: Failure, runs: readonly TestRun[]): TryOutcome {
  const { id } = failure;
  const failures = runs.flatMap((run) => run.failures);
  const own = failures.filter((each) => each.id === id);
  if (own.length > 0) return own.some((each) => isAlike(each, failure)) ? "failed" : "broken";
  if (runs.some(({ status }) => status === "timeout")) return "stopped";
  if (runs.some(({ status }) => status === "crashed")) return "broken";
  const tests = runs.flatMap((run) => run.tests);
  const exact = tests.filter((test) => test.id === id);
  const inner = exact.length > 0 ? exact : tests.filter((test) => isWithin(test.id, id));
  // What is thrown outside any test may now be put down to another.
  const isStray = /unhandled|uncaught/.test(failure.phase ?? "") && failures.some((each) => isAlike(each, failure));
  if (inner.some(({ outcome }) => outcome === "passed")) return isStray ? "failed" : "passed";
  const hasEnded = runs.length > 0 && runs.every(({ status }) => status !== "error");
  return hasEnded && failures.length === 0 ? "missing" : "broken";
}
