// A coverage floor that was missed: whether the change is to blame, and which lines no test runs.

import { resolve } from "node:path";
import { measureCoverage } from "../engine/coverage.ts";
import type { Caller } from "../engine/run-tests.ts";
import { type FileCoverage, merged, narrowed, totalsOf } from "../model/coverage.ts";
import { Refusal } from "../model/refusal.ts";
import type { Since, TestRun } from "../model/results.ts";
import type { MissedFloor } from "../model/verdict.ts";
import { statOf } from "../system/files.ts";
import type { Base } from "./base.ts";
import { runAtBase } from "./base-runs.ts";
import { doubtAboutCopy, usersIn } from "./doubts.ts";

export const missesFloor = ({ suites }: TestRun): boolean => suites.some(({ attempts }) => attempts?.[0]?.floorMissed);

const gapsIn = (file: FileCoverage): number[] =>
  Object.values(totalsOf([file])).map(({ covered, total }) => total - covered);

/** Lines that hold a branch that no test takes count as uncovered. */
function gapsOf(file: FileCoverage, keeps: (line: number) => boolean): FileCoverage {
  const partly = new Set(file.branches?.flatMap(([line, taken]) => (taken ? [] : line)));
  const uncovered = [...new Set([...file.uncovered, ...partly])];
  return narrowed({ ...file, uncovered, covered: file.covered.filter((line) => !partly.has(line)) }, keeps);
}

/** The floor's own run gives no lines, so the tests run once more, measured. */
export async function explainFloor(
  tests: TestRun,
  base: Base,
  caller: Caller,
  path: string | undefined,
): Promise<MissedFloor> {
  const { project, limits } = base;
  const request = { path, limits, options: {}, coverage: { all: false } };
  const { coverage = [] } = await measureCoverage(request, { ...caller, onProgress: undefined }).catch(
    orNothing({ coverage: [] }),
  );
  const patches = await base.shownPatches().catch(orNothing(undefined));
  const changed = new Set(base.changed.map((each) => project.relative(each)));
  const isChanged = (file: string, line: number): boolean =>
    patches?.get(file)?.hunks.some(({ first, added }) => line >= first && line < first + added) ?? changed.has(file);
  const linesOf = (keeps: (file: string, line: number) => boolean): MissedFloor["uncovered"] =>
    coverage.flatMap((file) => {
      const { ranges = [] } = gapsOf(file, (line) => keeps(file.file, line));
      return ranges.length > 0 ? { file: file.file, ranges } : [];
    });

  const ofChange = linesOf(isChanged);
  if (ofChange.length > 0) return { since: "new", uncovered: ofChange };
  const { since, worse } = await compare(tests, coverage, base).catch(
    orNothing({ since: "unknown" as Since, worse: [] as string[] }),
  );
  return { since, uncovered: linesOf((file) => worse.length === 0 || worse.includes(file)) };
}

const orNothing =
  <T>(nothing: T) =>
  (error: unknown): T => {
    if (error instanceof Refusal) return nothing;
    throw error;
  };

/** It is old only if the base misses it too, and no file has more gaps than it had there. */
async function compare(
  tests: TestRun,
  coverage: FileCoverage[],
  base: Base,
): Promise<{ since: Since; worse: string[] }> {
  if (base.ageOfAll) return { since: base.seen?.hasMetFloor ? "new" : base.ageOfAll, worse: [] };
  const { project } = base;
  const { tree } = await base.copy();
  const missing = tests.suites.filter(({ attempts }) => attempts?.[0]?.floorMissed);
  const folders = missing.map(({ folder }) => tree.fromWorkTree(resolve(project.root, folder))).filter(statOf);
  const more = { options: { coverage: { all: false } }, needsFloorVerdict: true, allowsMissing: false };
  const { results, doubt } = await runAtBase(folders, tree.project.root, base, more);
  const runs = [...results.values()].map(({ run }) => run);
  const patches = await base.shownPatches();
  const files = merged(runs.flatMap(({ measured = [] }) => measured.flatMap((each) => each.files)));
  const before = new Map(files.map((file) => [project.relative(tree.toWorkTree(file.file)), gapsIn(file)]));
  const worse = coverage
    .filter((file) =>
      gapsIn(file).some(
        (count, at) => count > (before.get(patches.get(file.file)?.renamedFrom ?? file.file)?.[at] ?? 0),
      ),
    )
    .map(({ file }) => file);
  if (files.length === 0 || coverage.length === 0) return { since: "unknown", worse: [] };
  const wasMissed = runs.length >= missing.length && runs.every(missesFloor);
  if (!wasMissed || worse.length > 0 || base.seen?.hasMetFloor) return { since: "new", worse };
  return { since: doubt || (await doubtAboutCopy(usersIn(tests, base), base)) ? "unknown" : "base", worse };
}
