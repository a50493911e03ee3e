import { basename, isAbsolute, resolve } from "node:path";
import { executeSuites } from "../engine/execute.ts";
import { findSuites } from "../engine/suites.ts";
import { targetOfId } from "../engine/targets.ts";
import { byTest, classifierFor } from "../model/failure-ages.ts";
import { isWithin, joinId } from "../model/ids.ts";
import { Refusal } from "../model/refusal.ts";
import type { Failure, Since, TestRun } from "../model/results.ts";
import { cut, firstLine } from "../model/text.ts";
import type { Folder } from "../project/folder.ts";
import { snapshotInstalls } from "../project/installed-python.ts";
import { findEnvironment } from "../project/python.ts";
import type { Target } from "../runners/job.ts";
import { digest } from "../system/cache.ts";
import { isFile, isInside } from "../system/files.ts";
import type { Base } from "./base.ts";

const LOCK_FILE = /\.lockb?$|-lock\.(json|yaml)$|^(requirements|constraints).*\.txt$/;

/** The ages of one test's failures. They serve only while it fails in the same way: the base may have had passing trouble. */
type Known = Record<string, Since[] | undefined>;

const identityOf = ({ id, project, phase, causeKey }: Failure) => [id, project, phase, causeKey.replace(/:\d+ /, " ")];
const keyOf = (group: readonly Failure[]): string => digest(JSON.stringify(group.map(identityOf)));

/** Gives `since` to the failures that the base can answer for. Refuses, with the reason, if any is left. */
export async function classifyFailures({ failures, suites }: TestRun, base: Base, scope: string): Promise<void> {
  const folders = suites.map(({ folder }) => base.project.folder(resolve(base.project.root, folder)));
  const cached = await base.cached<Known>(["tests", scope], folders);
  const known = { ...cached.get() };
  const groups = [...byTest(failures).values()];
  const untried = groups.filter((group) => !known[keyOf(group)]);
  let doubt = untried.length > 0 ? await tryAtBase(untried, known, base, scope) : undefined;
  if (untried.some((group) => known[keyOf(group)])) cached.set(known);

  const shared = await sharedWithChange(folders, base);
  for (const group of groups) {
    const ages = known[keyOf(group)] ?? [];
    if (shared && ages.includes("base")) doubt = shared;
    else for (const [index, failure] of group.entries()) failure.since = ages[index];
  }
  if (doubt) throw new Refusal(doubt);
}

/** The copy uses today's installed packages, so a failure there says nothing if the change is among them. */
async function sharedWithChange(folders: Folder[], base: Base): Promise<string | undefined> {
  const { project, changed, limits } = base;
  const lock = changed.find((path) => LOCK_FILE.test(basename(path)) && !path.includes("node_modules"));
  if (lock && (await base.patches()).has(lock))
    return `${project.relative(lock)} has changed, and the base's packages are not installed`;
  for (const folder of folders) {
    const python = await findEnvironment(folder, limits);
    const sources = python ? snapshotInstalls(python.path) : [];
    const stale = sources.find((source) => changed.some((path) => isInside(path, source)));
    if (stale) return `${project.relative(stale)} is installed, but not as editable`;
  }
  return undefined;
}

/** Adds to `known`, and says why if any test is left out of it. */
async function tryAtBase(groups: Failure[][], known: Known, base: Base, scope: string): Promise<string | undefined> {
  const { project, limits } = base;
  const { tree, isPartial } = await base.copy();
  let doubt = "a failure belongs to no test file";
  const tests: { group: Failure[]; id: string; target: Target }[] = [];
  for (const group of groups) {
    const { path: file, names } = targetOfId(group[0]?.id ?? "", project.root);
    if (!isFile(file)) continue;
    const path = await base.fileInCopy(file);
    if (path) tests.push({ group, id: joinId(tree.project.relative(path), names?.[0]), target: { path, names } });
    else known[keyOf(group)] = group.map(() => "new");
  }

  const targets = tests.map(({ target }) => target);
  const suites = await findSuites(targets, { tree, limits, scope: tree.fromWorkTree(scope) });
  // At the base, each file answers for itself.
  const { results, scripts } = await executeSuites(suites, {
    tree,
    limits,
    options: {},
    allowsMissing: true,
    keepsGoing: true,
  });
  const usedWorkTree = ({ frames = [] }: Failure): boolean =>
    frames.some(({ file }) => isAbsolute(file) && isInside(file, base.top));
  for (const [suite, { run, interrupted }] of results) {
    const paths = new Set(suite.targets.map(({ path }) => path));
    const classify = classifierFor({ run, interrupted, usedWorkTree, isPartial });
    for (const { group, id } of tests.filter(({ target }) => paths.has(target.path))) {
      const ages = classify(group, id);
      const why = (): string =>
        run.failures.find((each) => isWithin(id, each.id))?.message ?? run.message ?? run.status;
      if (!ages.every((age) => age !== undefined))
        doubt = `there it ends otherwise, with ${cut(firstLine(why()), 200)}`;
      // Of several commands that got one file, the one that ran the test knows best.
      else if (!known[keyOf(group)]?.includes("base")) known[keyOf(group)] = ages;
    }
  }
  for (const { failure } of scripts) if (failure?.message) doubt = `there ${cut(firstLine(failure.message), 200)}`;
  return groups.every((group) => known[keyOf(group)]) ? undefined : doubt;
}
