// Chooses the commands that check a scope: those that the project states, then those that only have a config.

import { groupBy } from "../model/group-by.ts";
import type { Project } from "../project/project.ts";
import type { Limits } from "../system/capture.ts";
import { isFolder, isInside } from "../system/files.ts";
import type { Tree } from "../trees/tree.ts";
import type { CheckCommand, Checker, CheckKind } from "./checker.ts";
import { checkerListsFor, isListed, splitByConfig } from "./configs.ts";
import { governs, isOptional, ownersOf, statedCommands } from "./precedence.ts";
import { Missing, programFor } from "./programs.ts";
import { reaches, reads } from "./reach.ts";
import { CHECKERS } from "./registry.ts";
import { filtered, pathsIn, type Scope } from "./scope.ts";
import { statementsIn } from "./stated/statements.ts";
import type { Unrun } from "./unrun.ts";

/** A command, and the part of the scope that falls to it. */
export interface Share {
  command: CheckCommand;
  scope: Scope;
}

/** What a reply shows as one check. */
export interface PlannedCheck {
  tool: string;
  kind: CheckKind;
  shares: Share[];
}

export interface Plan {
  checks: PlannedCheck[];
  unrun: Unrun[];
}

export interface PlanRequest {
  scope: Scope;
  kinds: readonly CheckKind[];
  tree: Tree;
  limits: Limits;
}

export async function planChecks({ scope, kinds, tree, limits }: PlanRequest): Promise<Plan> {
  const owners = ownersOf(scope, tree.project);
  const isAllowed = ({ checker, folder, isSetting }: CheckCommand): boolean =>
    isSetting || checkerListsFor(folder).length === 0 || isListed(checker, checkerListsFor(folder));
  const stated = statedCommands(owners).filter((command) => kinds.includes(command.checker.kind) && isAllowed(command));
  const unrun = owners
    .flatMap((owner) => (checkerListsFor(owner).length > 0 ? [] : statementsIn(owner).unrun))
    .filter(({ kind }) => kinds.includes(kind));
  const configured = CHECKERS.filter(({ kind }) => kinds.includes(kind))
    .flatMap((checker) => sharesOfConfigs(checker, scope, tree.project))
    .filter(({ command }) => !owners.some((owner) => governs(owner, command)));

  const shares: Share[] = [];
  for (const share of [...sharesOfStated(stated, scope), ...configured]) {
    const { checker, folder } = share.command;
    const isAbsent = isOptional(share.command) && (await isMissing(share.command, tree, limits));
    if (isAbsent) unrun.unshift({ text: `${checker.name} (not installed)`, kind: checker.kind, folder });
    else shares.push(share);
  }
  return { checks: asChecks(shares), unrun };
}

/** One checker, also on the paths that neither a command nor a config covers. */
export function planOne(checker: Checker, scope: Scope, project: Project): PlannedCheck {
  const stated = statedCommands(ownersOf(scope, project)).filter((command) => command.checker === checker);
  const shares = sharesOfStated(stated, scope);
  const rest = filtered(scope, (path) => !stated.some(({ folder }) => isInside(path, folder.path)));
  const others = sharesOfConfigs(checker, rest, project, true).filter(
    ({ command }) =>
      stated.length === 0 || pathsIn(rest).some((path) => !isFolder(path)) || checker.isConfiguredIn(command.folder),
  );
  return { tool: checker.tool, kind: checker.kind, shares: [...shares, ...others] };
}

function asChecks(shares: readonly Share[]): PlannedCheck[] {
  const place = ({ command: { checker } }: Share): number =>
    CHECKERS.includes(checker) ? CHECKERS.indexOf(checker) : CHECKERS.length;
  const ordered = shares.toSorted((a, b) => place(a) - place(b));
  return [...groupBy(ordered, ({ command }) => command.tool)].flatMap(([tool, own]) =>
    own[0] ? { tool, kind: own[0].command.checker.kind, shares: own } : [],
  );
}

function sharesOfStated(commands: readonly CheckCommand[], all: Scope): Share[] {
  // A path that is named outright and that no command checks falls to the nearest.
  const takes = (command: CheckCommand, path: string): boolean => {
    const alike = commands.filter(({ tool }) => tool === command.tool);
    if (alike.some((each) => reaches(each, path))) return reaches(command, path);
    return command === alike.findLast(({ folder }) => isInside(path, folder.path));
  };
  return commands.flatMap((command) => {
    const scope = filtered(all, (path, kind) => {
      if (!isFolder(path) && !reads(command.checker, path) && !command.hook?.passes?.(path)) return false;
      return kind === "named" ? takes(command, path) : reaches(command, path);
    });
    return pathsIn(scope).length > 0 ? { command, scope } : [];
  });
}

function sharesOfConfigs(checker: Checker, all: Scope, project: Project, everywhere = false): Share[] {
  const own = filtered(all, (path, kind) =>
    kind === "found" ? reads(checker, path) : everywhere || isFolder(path) || checker.files.test(path),
  );
  return [...splitByConfig(checker, own, project, everywhere)].map(([folder, scope]) => ({
    command: { checker, tool: checker.tool, folder, flags: [], paths: [] },
    scope,
  }));
}

const isMissing = (command: CheckCommand, tree: Tree, limits: Limits): Promise<boolean> =>
  programFor(command, { tree, folder: command.folder, limits }).then(
    () => false,
    (error) => error instanceof Missing,
  );
