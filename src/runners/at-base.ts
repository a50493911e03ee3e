import { basename, isAbsolute, resolve } from "node:path";
import type { Base } from "../changes/base.ts";
import { byTest, judgeBy } from "../model/failure-ages.ts";
import { isWithin, joinId, splitId } from "../model/ids.ts";
import { Refusal } from "../model/refusal.ts";
import type { Failure, Since, TestRun } from "../model/results.ts";
import { cut, firstLine } from "../model/text.ts";
import { snapshotInstalls } from "../project/installed-python.ts";
import { findEnvironment } from "../project/python.ts";
import type { Workspace } from "../project/workspace.ts";
import { digest } from "../system/cache.ts";
import type { Limits } from "../system/capture.ts";
import { isFile, isInside } from "../system/files.ts";
import { driveSuite } from "./driver.ts";
import { byCaller, withinOuterScript } from "./javascript/outer-script.ts";
import type { OuterScript, Suite, Target } from "./runner.ts";
import { findSuites, stillDue } from "./suites.ts";

const LOCK_FILE = /\.lockb?$|-lock\.(json|yaml)$|^(requirements|constraints).*\.txt$/;

export interface Comparison {
  base: Base;
  workspace: Workspace;
  /** The call's `path`. */
  scope: string;
  limits: Limits;
  timeoutSeconds: number;
}

/** The ages of one test's failures. They serve only while it fails in the same way: the base may have had passing trouble. */
type Known = Record<string, Since[] | undefined>;

const keyOf = (group: readonly Failure[]): string =>
  digest(
    JSON.stringify(
      group.map(({ id, project, phase, causeKey }) => [id, project, phase, causeKey.replace(/:\d+ /, " ")]),
    ),
  );

/** Gives `since` to the failures that the base can answer for. Refuses, with the reason, if any is left. */
export async function dateFailures({ failures, suites }: TestRun, comparison: Comparison): Promise<void> {
  const { base, workspace, scope } = comparison;
  const homes = suites.map(({ folder }) => resolve(workspace.root, folder));
  const shelf = await base.shelf<Known>(["tests", scope], homes);
  const known = { ...shelf.value };
  const groups = [...byTest(failures).values()];
  const untried = groups.filter((group) => !known[keyOf(group)]);
  let doubt = untried.length > 0 ? await tryAtBase(untried, known, comparison) : undefined;
  if (untried.some((group) => known[keyOf(group)])) shelf.store(known);

  const shared = await sharedWithChange(homes, comparison);
  for (const group of groups) {
    const ages = known[keyOf(group)] ?? [];
    if (shared && ages.includes("base")) doubt = shared;
    else for (const [index, failure] of group.entries()) failure.since = ages[index];
  }
  if (doubt) throw new Refusal(doubt);
}

/** The copy uses today's installed packages, so a failure there says nothing if the change is among them. */
async function sharedWithChange(homes: string[], { base, workspace, limits }: Comparison): Promise<string | undefined> {
  const lock = base.changed.find((path) => LOCK_FILE.test(basename(path)) && !path.includes("node_modules"));
  if (lock && (await base.patches()).has(lock))
    return `${workspace.relative(lock)} has changed, and the base's packages are not installed`;
  for (const home of homes) {
    const python = await findEnvironment(home, workspace, limits);
    const sources = python ? snapshotInstalls(python.path) : [];
    const stale = sources.find((folder) => base.changed.some((path) => isInside(path, folder)));
    if (stale) return `${workspace.relative(stale)} is installed, but not as editable`;
  }
  return undefined;
}

/** Adds to `known`, and says why if any test is left out of it. */
async function tryAtBase(groups: Failure[][], known: Known, comparison: Comparison): Promise<string | undefined> {
  const { base, workspace, scope, limits, timeoutSeconds } = comparison;
  const { workspace: copy, inCopy } = await base.copy();
  let doubt = "a failure belongs to no test file";
  const tests: { group: Failure[]; id: string; target: Target }[] = [];
  for (const group of groups) {
    const { file, name } = splitId(group[0]?.id ?? "");
    if (!isFile(resolve(workspace.root, file))) continue;
    const path = await base.fileInCopy(resolve(workspace.root, file));
    if (path)
      tests.push({ group, id: joinId(copy.relative(path), name), target: { path, names: name ? [name] : undefined } });
    else known[keyOf(group)] = group.map(() => "new");
  }

  const strayed = ({ frames = [] }: Failure): boolean =>
    frames.some(({ file }) => isAbsolute(file) && isInside(file, base.top));
  const job = { options: {}, listing: false, workspace: copy, limits };
  const reached = new Map<Suite, string[]>();
  const tryIn = async (suite: Suite, outer: OuterScript | undefined): Promise<void> => {
    const plain = { verbosity: 0, lenient: true, record: false };
    const { run, interrupted, ...more } = await driveSuite(suite, { ...job, ...plain, timeoutSeconds, outer });
    reached.set(suite, more.reached);
    const paths = new Set(suite.targets.map(({ path }) => path));
    const judge = judgeBy({ run, interrupted, strayed, isPartial: base.isPartial });
    for (const { group, id } of tests.filter(({ target }) => paths.has(target.path))) {
      const ages = judge(group, id);
      const why = (): string =>
        run.failures.find((each) => isWithin(id, each.id))?.message ?? run.message ?? run.status;
      if (!ages.every((age) => age !== undefined))
        doubt = `there it ends otherwise, with ${cut(firstLine(why()), 200)}`;
      // Of several commands that got one file, the one that ran the test knows best.
      else if (!known[keyOf(group)]?.includes("base")) known[keyOf(group)] = ages;
    }
  };
  const targets = tests.map(({ target }) => target);
  const suites = findSuites(targets, { scope: inCopy(scope) }, copy);
  for (const [caller, group] of byCaller(suites)) {
    const { failure } = await withinOuterScript(caller, { ...job, liftsFloor: true }, async (outer) => {
      for (const suite of group) {
        const due = stillDue(suite, reached, copy);
        if (due) await tryIn(due, outer);
      }
      return true;
    });
    if (failure?.message) doubt = `there ${cut(firstLine(failure.message), 200)}`;
  }
  return groups.every((group) => known[keyOf(group)]) ? undefined : doubt;
}
