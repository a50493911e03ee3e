import { type Check, combineChecks } from "../model/findings.ts";
import { Refusal } from "../model/refusal.ts";
import type { Project } from "../project/project.ts";
import type { Limits } from "../system/capture.ts";
import { type Env, setting } from "../system/environment.ts";
import { isFolder } from "../system/files.ts";
import { Tree } from "../trees/tree.ts";
import type { Checker, CheckKind } from "./checker.ts";
import { splitScope } from "./packages.ts";
import { CHECKERS } from "./registry.ts";
import { runChecker } from "./run-checker.ts";
import { findScope, type Scope, type ScopeRequest, type Shares } from "./scope.ts";

export interface CheckRequest extends ScopeRequest {
  kind: CheckKind;
  /** One checker by name. By default, those that the project configures. */
  name?: string;
}

export async function runChecks(request: CheckRequest, project: Project, limits: Limits): Promise<Check> {
  const ofKind = CHECKERS.filter(({ kind }) => kind === request.kind);
  const candidates = ofKind.filter(({ name }) => name === (request.name ?? name));
  const [fallback] = candidates;
  if (!fallback)
    throw new Refusal(`--with: "${request.name}" is not one of ${ofKind.map(({ name }) => name).join(", ")}.`);
  const scope = await findScope(request, (file) => candidates.some(({ files }) => files.test(file)), project, limits);

  const configured = request.name ? [] : configuredCheckers(candidates, scope, project);
  if (configured.length === 0) {
    const found = scope.found.filter((file) => fallback.files.test(file));
    return runChecker(fallback, splitScope(fallback, { ...scope, found }, project, true), new Tree(project), limits);
  }
  const covered = configured.flatMap(([, shares]) => [...shares.values()]).flatMap(({ named }) => named);
  const unread = scope.named.find((path) => !isFolder(path) && !covered.includes(path));
  if (unread)
    throw new Refusal(`paths: no configured checker covers "${project.relative(unread)}". Pick one with --with.`);
  const checks: Check[] = [];
  for (const [checker, shares] of configured) checks.push(await runChecker(checker, shares, new Tree(project), limits));
  return combineChecks(checks);
}

/** The checkers that the project configures for some of the scope, each with the files in its own language. */
export function configuredCheckers(checkers: readonly Checker[], scope: Scope, project: Project): [Checker, Shares][] {
  return checkers.flatMap((checker) => {
    const named = scope.named.filter((path) => isFolder(path) || checker.files.test(path));
    const found = scope.found.filter((file) => checker.files.test(file));
    const shares = splitScope(checker, { named, found }, project, false);
    if (shares.size === 0) return [];
    // The default checker would take the files that no config covers if they were alone, so it takes them here too.
    const takesAll = checker === checkers[0] && named.length === 0;
    return [[checker, takesAll ? splitScope(checker, { named, found }, project, true) : shares]];
  });
}

export function commandTimeout(env: Env): number | undefined {
  const timeout = setting("COMMAND_TIMEOUT", env);
  if (!timeout?.value) return undefined;
  if (Number(timeout.value) > 0) return Number(timeout.value);
  throw new Refusal(`${timeout.variable} must be a number of seconds, not "${timeout.value}".`);
}
