// Runs tests in the copy of the base.

import { rmSync } from "node:fs";
import { isAbsolute, resolve } from "node:path";
import { type Batch, type Executed, executeSuites } from "../engine/execute.ts";
import type { Suite } from "../engine/suite.ts";
import { findSuites } from "../engine/suites.ts";
import { projectFrames } from "../model/failures.ts";
import { joinId, splitId } from "../model/ids.ts";
import type { Failure, TestRun } from "../model/results.ts";
import { cut, firstLine } from "../model/text.ts";
import type { Target } from "../runners/job.ts";
import { attempt, isInside, readText, statOf } from "../system/files.ts";
import type { Tree } from "../trees/tree.ts";
import type { Base } from "./base.ts";

export interface BaseRuns extends Executed {
  /** Why the test script failed. */
  scriptFailure?: string;
  /** Why anything there may be the change's doing. */
  doubt?: string;
  /** Why a failure there may be the change's doing. */
  doubtAbout(failure: Failure): string | undefined;
}

/** `paths` and `scope` are in the copy. */
export async function runAtBase(
  paths: readonly string[],
  scope: string,
  base: Base,
  more: Partial<Batch> = {},
): Promise<BaseRuns> {
  const { result, doubt } = await base.inCopy(async ({ tree }) => {
    rmSync(tree.escapesFile, { force: true });
    const executed = await runInCopy(tree, paths, scope, base, more);
    return { ...executed, escapes: await escapesFrom(tree, base) };
  });
  const { escapes, ...executed } = result;
  const message = executed.scripts.find(({ failure }) => failure?.message)?.failure?.message;
  return {
    ...executed,
    doubt: escapes[0]?.reason ?? doubt,
    scriptFailure: message && cut(firstLine(message), 200),
    doubtAbout(failure) {
      if (leavesCopy(failure, base)) return "there it runs the work tree's code";
      return escapes.find(({ test }) => failure.id.endsWith(test))?.reason ?? doubt;
    },
  };
}

export const leavesCopy = ({ frames = [] }: Failure, { top }: Base): boolean =>
  frames.some(({ file }) => isAbsolute(file) && isInside(file, top));

/** `paths` and `scope` are in the copy. The results name files as the work tree does. */
export function runInCopy(
  tree: Tree,
  paths: readonly string[],
  scope: string,
  base: Base,
  more: Partial<Batch>,
): Promise<Executed> {
  const targets = [...new Set(paths)].map((path) => ({ path }));
  return runTargetsInCopy(tree, targets, scope, base, more);
}

export async function runTargetsInCopy(
  tree: Tree,
  targets: readonly Target[],
  scope: string,
  base: Base,
  { accepts = () => true, ...more }: Partial<Batch> & { accepts?(suite: Suite): boolean },
): Promise<Executed> {
  const { limits } = base;
  const suites = (await findSuites(targets, { tree, limits, scope })).filter(accepts);
  // In a copy, each file answers for itself.
  const batch = { tree, limits, options: {}, allowsMissing: true, keepsGoing: true, ...more };
  const executed = await executeSuites(suites, batch);
  for (const { run } of executed.results.values()) nameAsInWorkTree(run, tree, base);
  return executed;
}

/** The copy's root is not the project's, if the change is in a linked work tree. */
function nameAsInWorkTree({ tests, failures, listed }: TestRun, tree: Tree, { project }: Base): void {
  if (tree.toWorkTree(tree.project.root) === project.root) return;
  const named = (file: string): string => project.relative(tree.toWorkTree(resolve(tree.project.root, file)));
  const frames = failures.flatMap(({ at, origin, frames, causes = [] }) => [
    at,
    origin,
    ...projectFrames(frames),
    ...causes.flatMap((each) => projectFrames(each.frames)),
  ]);
  for (const each of new Set([...frames, ...failures, ...listed])) if (each) each.file = named(each.file);
  for (const each of [...tests, ...failures]) each.id = joinId(named(splitId(each.id).file), splitId(each.id).name);
}

/** What a fixture did, or what no test is named for, may have been for any test. */
export async function escapesFrom(tree: Tree, base: Base): Promise<{ test: string; reason: string }[]> {
  const { changed, project } = base;
  const { start } = await base.times();
  return [...new Set(readText(tree.escapesFile)?.split("\n"))].flatMap((line) => {
    const [during, path]: (string | undefined)[] = attempt(() => JSON.parse(line)) ?? [];
    const isAsAtBase = path && !changed.includes(path) && (statOf(path)?.mtimeMs ?? 0) < start;
    if (during === undefined || isAsAtBase) return [];
    const reason = path
      ? `there it reads ${project.relative(path)} from the work tree`
      : "it starts a process with variables of its own, which would import the work tree's code";
    return { test: /(::.*) \(call\)$/s.exec(during)?.[1] ?? "", reason };
  });
}
