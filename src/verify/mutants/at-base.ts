// Runs today's tests on the base's code.

import { splitId } from "../../model/ids.ts";
import { unchangedTests } from "../../model/mutants/outlines.ts";
import type { TestRun } from "../../model/results.ts";
import type { Workspace } from "./workspace.ts";

/** A new test may hang on the code that it was written to mend. */
const SPARE_SECONDS = 3;

async function runOnBase(workspace: Workspace, ids: readonly string[], seconds?: number): Promise<TestRun> {
  workspace.layOver(workspace.atBase);
  return (await workspace.run(ids, { seconds, isSerial: true })).run;
}

/** Of the new tests, none counts: it is the change's own. */
export async function failingAtBase(workspace: Workspace, ids: readonly string[]): Promise<Set<string>> {
  const { failures } = await runOnBase(workspace, [...new Set(ids.map((id) => splitId(id).file))]);
  const { atBase, today, stamps } = workspace.setting.change.tests;
  const isAsAtBase = unchangedTests(atBase, today);
  return new Set(failures.flatMap(({ id, file }) => (!(file in stamps) || isAsAtBase?.(id) ? id : [])));
}

/** `expected` is what they take on today's code, in seconds. */
export async function passingAtBase(workspace: Workspace, ids: readonly string[], expected: number): Promise<string[]> {
  const { tests, failures } = await runOnBase(workspace, ids, 3 * expected + SPARE_SECONDS);
  const passed = new Set(tests.flatMap(({ id, outcome }) => (outcome === "passed" ? id : [])));
  return ids.filter((id) => passed.has(id) && !failures.some((each) => each.id === id));
}
