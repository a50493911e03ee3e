import { type Check, combineChecks } from "../model/findings.ts";
import { Refusal } from "../model/refusal.ts";
import { asLines } from "../model/text.ts";
import type { Project } from "../project/project.ts";
import type { Limits } from "../system/capture.ts";
import { type Env, setting } from "../system/environment.ts";
import { isFolder } from "../system/files.ts";
import { Tree } from "../trees/tree.ts";
import type { Checker, CheckKind } from "./checker.ts";
import { addDiffs } from "./format-diffs.ts";
import { type PlannedCheck, planChecks, planOne } from "./plan.ts";
import { reads } from "./reach.ts";
import { CHECKERS } from "./registry.ts";
import { runChecker } from "./run-checker.ts";
import { filtered, findScope, pathsIn, type ScopeRequest, scopeOf } from "./scope.ts";
import { notRun } from "./unrun.ts";

export interface CheckRequest extends ScopeRequest {
  kind: CheckKind;
  /** One checker by name. By default, those that the project runs. */
  name?: string;
}

export async function runChecks(request: CheckRequest, project: Project, limits: Limits): Promise<Check> {
  const { kind, name } = request;
  const ofKind = CHECKERS.filter((checker) => checker.kind === kind);
  const candidates = ofKind.filter((checker) => checker.name === (name ?? checker.name));
  const [fallback] = candidates;
  if (!fallback) throw new Refusal(`--with: "${name}" is not one of ${ofKind.map(({ name }) => name).join(", ")}.`);
  const isReadable = (file: string): boolean =>
    Boolean(request.changedOnly) ||
    candidates.some((checker) => checker.files.test(file) || (!name && reads(checker, file)));
  const scope = await findScope(request, isReadable, project, limits);
  const tree = new Tree(project);
  async function run(planned: PlannedCheck): Promise<Check> {
    const check = await runChecker(planned, tree, limits);
    await addDiffs(check.findings, planned, tree, limits);
    return check;
  }

  const { checks, unrun } = await planChecks({ scope, kinds: [kind], tree, limits });
  const own = checks.find(({ shares }) => shares[0]?.command.checker === fallback);
  // The default checker also takes the files that nothing covers, but only those that it is sure to read.
  const isTaken = (file: string): boolean => Boolean(own?.shares.some((share) => share.scope.found.includes(file)));
  const ofDefault = filtered(scope, (path, origin) => origin !== "found" || fallback.files.test(path) || isTaken(path));
  if (name) return run(planOne(fallback, ofDefault, project));

  const covered = checks.flatMap(({ shares }) => shares.flatMap((share) => pathsIn(share.scope)));
  const unread = checks.length > 0 && scope.named.find((path) => !isFolder(path) && !covered.includes(path));
  if (unread)
    throw new Refusal(`paths: no configured checker covers "${project.relative(unread)}". Pick one with --with.`);
  if (checks.length === 0 && !pathsIn(scope).some((path) => holdsFilesOf(fallback, path, project))) {
    const whole = await planChecks({ scope: scopeOf({ areas: [project.root] }), kinds: [kind], tree, limits });
    const tool = whole.checks.map((each) => each.tool).join(", ");
    if (tool && scope.named.length === 0)
      return { tool, status: "passed", exitCode: 0, findings: [], message: "It checks none of these files." };
    if (!tool && whole.unrun.length > 0)
      throw new Refusal(`${notRun(whole.unrun)} Name the project's check in the commands setting.`);
  }
  const takesAll = checks.length === 0 || (own && scope.areas.length + scope.named.length === 0);
  const planned = takesAll ? [planOne(fallback, ofDefault, project), ...checks.filter((each) => each !== own)] : checks;
  const done: Check[] = [];
  for (const each of planned) done.push(await run(each));
  for (const { tool, findings } of done.length > 1 ? done : []) for (const finding of findings) finding.tool = tool;
  const check = combineChecks(done);
  return { ...check, message: asLines([check.message, scope.areas.length > 0 && notRun(unrun)]) || undefined };
}

function holdsFilesOf({ files }: Checker, path: string, project: Project): boolean {
  for (const file of isFolder(path) ? project.folder(path).walk() : [path]) if (files.test(file)) return true;
  return false;
}

export function commandTimeout(env: Env): number | undefined {
  const timeout = setting("COMMAND_TIMEOUT", env);
  if (!timeout?.value) return undefined;
  if (Number(timeout.value) > 0) return Number(timeout.value);
  throw new Refusal(`${timeout.variable} must be a number of seconds, not "${timeout.value}".`);
}
