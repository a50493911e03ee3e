// What runs of an unedited commit have shown.

import { functionOf, isWithin, splitId } from "./ids.ts";
import type { TestRun } from "./results.ts";

export interface Seen {
  /** When the work tree last had no edit. */
  cleanAt: number;
  passed: string[];
  /** The tests that failed in a run of every test. */
  failed: string[];
  /**
   * A run does not name the tests that are unaffected, though they passed. For the latest such run of every test, these
   * are the functions and files that did not pass.
   */
  allBut?: string[];
  hasMetFloor?: boolean;
}

export function withRun(seen: Seen | undefined, run: TestRun, { at, isWhole }: { at: number; isWhole: boolean }): Seen {
  const failed = run.failures.map(({ id }) => id);
  const notPassed = new Set([...failed, ...run.tests.flatMap(({ id, outcome }) => (outcome === "passed" ? [] : id))]);
  const passed = run.tests.flatMap(({ id }) => (notPassed.has(id) ? [] : id));
  const isComplete = isWhole && run.suites.length > 0 && run.suites.every(({ attempts }) => attempts?.[0]?.complete);
  const rest = [...notPassed].map(functionOf);
  const allBut =
    isComplete && run.counts.unaffected > 0
      ? rest.filter((id) => !seen?.allBut || isAmong(id, seen.allBut))
      : seen?.allBut;
  return {
    cleanAt: at,
    hasMetFloor: seen?.hasMetFloor || (isComplete && run.status === "passed"),
    passed: [...new Set([...(seen?.passed ?? []), ...passed])],
    failed: [...new Set([...(seen?.failed ?? []), ...(isComplete ? failed : [])])],
    allBut: allBut && [...new Set(allBut)],
  };
}

const isAmong = (id: string, ids: readonly string[]): boolean => ids.some((each) => isWithin(id, each));

/**
 * Says whether a test has passed. A file that does not load has, if any test in it has.
 * `isWhole` says that the test comes from a run of every test: a path may reach others, of which `allBut` knows nothing.
 */
export function passesIn(seen: Seen | undefined, isWhole: boolean): (id: string) => boolean {
  const passed = new Set(seen?.passed.flatMap((id) => [id, splitId(id).file]));
  return (id) => passed.has(id) || Boolean(isWhole && seen?.allBut && !isAmong(id, seen.allBut));
}
