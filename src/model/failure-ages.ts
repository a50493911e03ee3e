import { groupBy } from "./group-by.ts";
import { isWithin } from "./ids.ts";
import type { Failure, Since, TestRun } from "./results.ts";
import { isError } from "./status.ts";
import { firstLine } from "./text.ts";

const ASSERTION = /^(assert |AssertionError|Error: expect|expect\(|Failed: )/;

export interface BaseRun {
  run: TestRun;
  interrupted: readonly string[];
  /** The copy lacks ignored files, so a test may fail there for that alone. */
  isPartial: boolean;
  /** Whether a failure at the base passed through the user's own work tree. */
  usedWorkTree(failure: Failure): boolean;
}

const testKey = (id: string, project?: string): string => `${id}\0${project ?? ""}`;

export const byTest = (failures: readonly Failure[]): Map<string, Failure[]> =>
  groupBy(failures, ({ id, project }) => testKey(id, project));

/** Gives the ages of one test's failures, by its id at the base. Failures that share an id are matched in pairs. */
export function classifierFor(baseRun: BaseRun): (failures: readonly Failure[], id: string) => (Since | undefined)[] {
  const { run, interrupted } = baseRun;
  const failed = byTest(run.failures);
  const ran = new Set(run.tests.map(({ id, project }) => testKey(id, project)));
  const isComplete = !isError(run.status) && Boolean(run.suites[0]?.attempts?.[0]?.complete);

  return (failures, id) => {
    const key = testKey(id, failures[0]?.project);
    const left = [...(failed.get(key) ?? [])];
    const pairs = new Map<Failure, Failure | undefined>();
    for (const fits of [isSame, (a: Failure, b: Failure) => a.phase === b.phase]) {
      for (const now of failures.filter((each) => !pairs.has(each))) {
        const at = left.findIndex((then) => fits(then, now));
        if (at >= 0) pairs.set(now, left.splice(at, 1)[0]);
      }
    }
    const wasReached = (): boolean =>
      ran.has(key) || (isComplete && !interrupted.includes(id) && !run.failures.some((each) => isWithin(id, each.id)));
    return failures.map((now) => {
      const then = pairs.get(now);
      if (then) return isOld(then, now, baseRun) ? "base" : undefined;
      // It may have failed there before it got this far.
      return wasReached() && left.every(({ phase }) => phase?.startsWith("subtest")) ? "new" : undefined;
    });
  };
}

const isSame = (a: Failure, b: Failure): boolean =>
  a.phase === b.phase && firstLine(a.message) === firstLine(b.message);

/** A partial copy of the base can cause errors of its own, so there only the very same error counts as old. */
function isOld(then: Failure, now: Failure, { isPartial, usedWorkTree }: BaseRun): boolean {
  if (usedWorkTree(then)) return false;
  if (isSame(then, now)) return true;
  const kindOf = ({ message, at, origin }: Failure): string =>
    [/^[\w.]*/.exec(message), at?.source, origin?.source].join();
  return !isPartial && (ASSERTION.test(then.message) || kindOf(then) === kindOf(now));
}
