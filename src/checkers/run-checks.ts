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
  if (!candidates[0])
    throw new Refusal(`--with: "${request.name}" is not one of ${ofKind.map(({ name }) => name).join(", ")}.`);
  const scope = await findScope(request, (file) => candidates.some(({ files }) => files.test(file)), project, limits);

  const configured = request.name ? [] : configuredCheckers(candidates, scope, project);
  if (configured.length === 0) {
    return runChecker(
      candidates[0],
      splitScope(candidates[0], ownShare(candidates[0], scope), project, true),
      new Tree(project),
      limits,
    );
  }
  const unread = scope.named.find(
    (path) =>
      !isFolder(path) &&
      !configured.some(([, shares]) => [...shares.values()].some(({ named }) => named.includes(path))),
  );
  if (unread)
    throw new Refusal(`paths: no configured checker covers "${project.relative(unread)}". Pick one with --with.`);
  const checks: Check[] = [];
  for (const [checker, shares] of configured) checks.push(await runChecker(checker, shares, new Tree(project), limits));
  return combineChecks(checks);
}

const ownShare = ({ files }: Checker, { named, found }: Scope): Scope => ({
  named,
  found: found.filter((file) => files.test(file)),
});

/** The checkers that the project configures for some of the scope, each with the files in its own language. */
export function configuredCheckers(checkers: readonly Checker[], scope: Scope, project: Project): [Checker, Shares][] {
  return checkers.flatMap((checker) => {
    const named = scope.named.filter((path) => isFolder(path) || checker.files.test(path));
    const shares = splitScope(checker, { ...ownShare(checker, scope), named }, project, false);
    // The default checker would take the files that no config covers if they were alone, so it takes them here too.
    if (shares.size > 0 && checker === checkers[0] && named.length === 0)
      return [[checker, splitScope(checker, ownShare(checker, { ...scope, named }), project, true)]];
    return shares.size > 0 ? [[checker, shares]] : [];
  });
}

export function commandTimeout(env: Env): number | undefined {
  const timeout = setting("COMMAND_TIMEOUT", env);
  if (!timeout?.value) return undefined;
  if (Number(timeout.value) > 0) return Number(timeout.value);
  throw new Refusal(`${timeout.variable} must be a number of seconds, not "${timeout.value}".`);
}
