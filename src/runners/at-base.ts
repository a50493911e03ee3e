import { basename, resolve } from "node:path";
import type { Base } from "../changes/base.ts";
import { isWithin, joinId, splitId } from "../model/ids.ts";
import { Refusal } from "../model/refusal.ts";
import type { Failure, Since, TestRun } from "../model/results.ts";
import { cut, firstLine } from "../model/text.ts";
import { snapshotInstalls } from "../project/installed-python.ts";
import { findEnvironment } from "../project/python.ts";
import type { Workspace } from "../project/workspace.ts";
import type { Limits } from "../system/capture.ts";
import { isFile, isInside, moved } from "../system/files.ts";
import { driveSuite, type SuiteRun } from "./driver.ts";
import { findSuites, targetOfId } from "./suites.ts";

const LOCK_FILE = /\.lockb?$|-lock\.(json|yaml)$|^(requirements|constraints).*\.txt$/;
/** Failures that come of being in a copy, which may lack a generated file. */
const LACKS_SOMETHING =
  /ModuleNotFound|ImportError|FileNotFound|ENOENT|Cannot find|Failed to (load|resolve)|No such file/;

export interface Comparison {
  base: Base;
  workspace: Workspace;
  limits: Limits;
  timeoutSeconds: number;
}

/** A stored answer serves only a test that fails in the same way, since what failed at the base may have been passing trouble. */
const keyOf = ({ id, project, causeKey }: Failure): string =>
  JSON.stringify([id, project, causeKey.replace(/:\d+ /, " ")]);

/** Gives `since` to the failures that the base can answer for. Refuses, with the reason, if any is left. */
export async function dateFailures({ failures, suites }: TestRun, comparison: Comparison): Promise<void> {
  const { base, workspace } = comparison;
  const since = base.verdictOnAll;
  if (since) {
    for (const failure of failures) failure.since = since;
    return;
  }
  const homes = suites.map(({ folder }) => resolve(workspace.root, folder));
  const shelf = await base.shelf<Record<string, Since>>("tests", homes);
  const known = { ...shelf.value };
  const untried = failures.filter((failure) => !known[keyOf(failure)]);
  let doubt = untried.length > 0 ? await tryAtBase(untried, known, comparison) : undefined;
  if (untried.some((failure) => known[keyOf(failure)])) shelf.store(known);

  const shared = await sharedWithChange(homes, comparison);
  for (const failure of failures) {
    const isDoubtful = known[keyOf(failure)] === "base" && shared;
    failure.since = isDoubtful ? undefined : known[keyOf(failure)];
    if (isDoubtful) doubt = shared;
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

/** Adds to `known`, and says why if any failure is left out of it. */
async function tryAtBase(
  failures: Failure[],
  known: Record<string, Since>,
  comparison: Comparison,
): Promise<string | undefined> {
  const { base, workspace, limits, timeoutSeconds } = comparison;
  const copy = await base.copy();
  const idThen = ({ id }: Failure): string => {
    const { file, name } = splitId(id);
    return joinId(copy.relative(moved(resolve(workspace.root, file), base.top, copy.original?.copy ?? "")), name);
  };
  const targetOf = (failure: Failure) => targetOfId(idThen(failure), copy.root);
  const inFiles = failures.filter(({ file }) => isFile(resolve(workspace.root, file)));
  const existing = inFiles.filter((failure) => isFile(targetOf(failure).path));
  for (const failure of inFiles) if (!isFile(targetOf(failure).path)) known[keyOf(failure)] = "new";

  let doubt = inFiles.length < failures.length ? "a failure belongs to no test file" : undefined;
  for (const suite of findSuites(existing.map(targetOf), undefined, copy)) {
    const plain = { options: {}, listing: false, verbosity: 0, lenient: true, record: false };
    const then = await driveSuite(suite, { ...plain, workspace: copy, limits, timeoutSeconds });
    const paths = new Set(suite.targets.map(({ path }) => path));
    const judge = judgeBy(then, base.top);
    for (const failure of existing.filter((each) => paths.has(targetOf(each).path))) {
      const since = judge(failure, idThen(failure));
      // Of several commands that got one file, the one that ran the test knows best.
      if (since && known[keyOf(failure)] !== "base") known[keyOf(failure)] = since;
      const why = then.run.failures[0]?.message ?? then.run.message ?? then.run.status;
      if (!since) doubt = `at the base, ${cut(firstLine(why), 200)}`;
    }
  }
  return failures.every((failure) => known[keyOf(failure)]) ? undefined : (doubt ?? "no runner took them up");
}

function judgeBy({ run, interrupted }: SuiteRun, top: string): (failure: Failure, id: string) => Since | undefined {
  const key = (id: string, project?: string): string => `${id}\0${project ?? ""}`;
  const failed = new Map(run.failures.map((each) => [key(each.id, each.project), each]));
  const ran = new Set(run.tests.map(({ id, project }) => key(id, project)));
  const isThrough = ["passed", "failed", "no_tests"].includes(run.status) && !run.suites[0]?.cutShort;
  const ranUsersCode = ({ frames = [] }: Failure): boolean =>
    frames.some(({ file }) => file.startsWith(top) && isInside(file, top));

  return (now, id) => {
    const then = failed.get(key(id, now.project));
    if (then) {
      const isCopysFault = LACKS_SOMETHING.test(then.message) || then.phase !== now.phase;
      const isAlike = firstLine(then.message) === firstLine(now.message);
      return ranUsersCode(then) || (isCopysFault && !isAlike) ? undefined : "base";
    }
    if (ran.has(key(id, now.project))) return "new";
    const isBlocked = interrupted.includes(id) || run.failures.some((each) => isWithin(id, each.id));
    return isThrough && !isBlocked ? "new" : undefined;
  };
}
