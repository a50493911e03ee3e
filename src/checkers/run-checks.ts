import { type Check, combineChecks } from "../model/findings.ts";
import { Refusal } from "../model/refusal.ts";
import type { Workspace } from "../project/workspace.ts";
import type { Limits } from "../system/capture.ts";
import { isFolder } from "../system/files.ts";
import { setting } from "../system/variables.ts";
import type { Checker, CheckKind } from "./checker.ts";
import { driveChecker } from "./driver.ts";
import { assignHomes } from "./homes.ts";
import { CHECKERS } from "./registry.ts";
import { findScope, type Scope, type ScopeRequest } from "./scope.ts";

export interface CheckRequest extends ScopeRequest {
  kind: CheckKind;
  /** One checker by name. By default, those that the project configures. */
  name?: string;
}

export async function runChecks(request: CheckRequest, workspace: Workspace, limits: Limits): Promise<Check> {
  const ofKind = CHECKERS.filter(({ kind }) => kind === request.kind);
  const candidates = ofKind.filter(({ name }) => name === (request.name ?? name));
  if (!candidates[0])
    throw new Refusal(`--with: "${request.name}" is not one of ${ofKind.map(({ name }) => name).join(", ")}.`);
  const scope = await findScope(request, (file) => candidates.some(({ files }) => files.test(file)), workspace, limits);

  const configured = request.name ? [] : configuredCheckers(candidates, scope, workspace);
  if (configured.length === 0) {
    return driveChecker(
      candidates[0],
      assignHomes(candidates[0], ownShare(candidates[0], scope), workspace, true),
      workspace,
      limits,
    );
  }
  const unread = scope.named.find(
    (path) =>
      !isFolder(path) && !configured.some(([, homes]) => [...homes.values()].some(({ named }) => named.includes(path))),
  );
  if (unread)
    throw new Refusal(`paths: no configured checker covers "${workspace.relative(unread)}". Pick one with --with.`);
  const checks: Check[] = [];
  for (const [checker, homes] of configured) checks.push(await driveChecker(checker, homes, workspace, limits));
  return combineChecks(checks);
}

const ownShare = ({ files }: Checker, { named, found }: Scope): Scope => ({
  named,
  found: found.filter((file) => files.test(file)),
});

/** The checkers that the project configures for some of the scope, each with the files in its own language. */
export function configuredCheckers(
  checkers: readonly Checker[],
  scope: Scope,
  workspace: Workspace,
): [Checker, Map<string, Scope>][] {
  return checkers.flatMap((checker) => {
    const named = scope.named.filter((path) => isFolder(path) || checker.files.test(path));
    const homes = assignHomes(checker, { ...ownShare(checker, scope), named }, workspace, false);
    // The default checker would take the files that no config covers if they were alone, so it takes them here too.
    if (homes.size > 0 && checker === checkers[0] && named.length === 0)
      return [[checker, assignHomes(checker, ownShare(checker, { ...scope, named }), workspace, true)]];
    return homes.size > 0 ? [[checker, homes]] : [];
  });
}

export function commandTimeout(): number | undefined {
  const timeout = setting("COMMAND_TIMEOUT");
  if (!timeout?.value) return undefined;
  if (Number(timeout.value) > 0) return Number(timeout.value);
  throw new Refusal(`${timeout.variable} must be a number of seconds, not "${timeout.value}".`);
}
