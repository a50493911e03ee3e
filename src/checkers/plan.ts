// Chooses the commands that check a scope: those that the project states, then those that only have a config.

import { groupBy } from "../model/group-by.ts";
import type { Folder } from "../project/folder.ts";
import { dependsOn } from "../project/node-package.ts";
import type { Project } from "../project/project.ts";
import { nodeWorkspaces, uvMembers } from "../project/workspaces.ts";
import type { Limits } from "../system/capture.ts";
import { isFolder, isInside } from "../system/files.ts";
import { isLinkedWorkTree } from "../system/git.ts";
import type { Tree } from "../trees/tree.ts";
import type { CheckCommand, Checker, CheckKind } from "./checker.ts";
import { checkerListsFor, isListed, splitByConfig } from "./configs.ts";
import { Missing, programFor } from "./programs.ts";
import { covers, reaches, reads } from "./reach.ts";
import { CHECKERS } from "./registry.ts";
import { filtered, pathsIn, type Scope } from "./scope.ts";
import { isRoutine } from "./stated/line.ts";
import { PRE_COMMIT_CONFIG } from "./stated/pre-commit.ts";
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

const mayState = (folder: Folder): boolean =>
  folder.isPackage || folder.has(/^(setup\.(cfg|py)|tox\.(ini|toml)|noxfile\.py)$/) || folder.has(PRE_COMMIT_CONFIG);

/** The folders whose commands may check some of the scope, the outermost first. */
function ownersOf(scope: Scope, project: Project): Folder[] {
  const within = (folder: Folder): Folder[] =>
    folder.innerPackages(mayState).flatMap((each) => [each, ...within(each)]);
  // A work tree that lies inside the main checkout has its own commands.
  const above = [...new Set(pathsIn(scope).map((path) => project.folderOf(path)))].flatMap((each) =>
    each.upwards(each.nearest(({ path }) => isLinkedWorkTree(path) && path)),
  );
  const below = [...scope.areas, ...scope.named].filter(isFolder).flatMap((path) => within(project.folder(path)));
  const isOwn = (folder: Folder): boolean =>
    !folder.gitIgnore.ignores(folder.path, true) && !isLinkedWorkTree(folder.path);
  return [
    ...new Set([...above.filter((each) => mayState(each) || each.path === each.top), ...below.filter(isOwn)]),
  ].sort((a, b) => a.path.length - b.path.length);
}

/** An inner package's command counts unless one from further out does its work. */
function statedCommands(owners: readonly Folder[]): CheckCommand[] {
  const all: CheckCommand[] = [];
  for (const owner of owners) {
    const outer = [...all];
    for (const command of statementsIn(owner).commands) {
      const { checker, folder, line } = command;
      const isAside = !isRoutine(line.rank);
      const isCovered = (each: CheckCommand): boolean =>
        checker.includes?.(each, command) ?? (reaches(each, folder.path) && !checker.isConfiguredIn(folder));
      const alike = outer.filter((each) => each.checker === checker && !command.isSetting);
      const isNeedless = alike.some((each) => isCovered(each) || (isAside && isWithinPackage(owner, each.folder)));
      if (!isNeedless && !all.some((each) => covers(each, command))) all.push(command);
    }
  }
  return all;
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

/** Whether a folder is in the package `owner`, or in a member of its workspace. */
function isWithinPackage(folder: Folder, owner: Folder): boolean {
  if (!isInside(folder.path, owner.path)) return false;
  const own = folder.upwards(owner.path).find((each) => each.isPackage) ?? owner;
  return own === owner || [...nodeWorkspaces(owner), ...uvMembers(owner)].includes(own);
}

/** Whether what `owner` states leaves no room for a checker that only has a config. */
function governs(owner: Folder, { checker, folder }: CheckCommand): boolean {
  const { commands, programs, replaced } = statementsIn(owner);
  const isAskedFor = isListed(checker, checkerListsFor(folder));
  const rivals = commands.filter(
    (each) => each.checker === checker || (!isAskedFor && each.checker.replaces?.includes(checker.tool)),
  );
  const isClaimed =
    replaced.includes(checker) || (programs.has(checker.name) && !isAskedFor && !checker.hasOwnConfig?.(folder));
  if (rivals.length === 0 && !isClaimed) return false;
  // A command in another folder, such as a step of CI with a working directory, speaks for that folder.
  const isElsewhere = rivals.length > 0 && rivals.every((each) => !isWithinPackage(each.folder, owner));
  if (isWithinPackage(folder, owner) && !isElsewhere) return true;
  if (rivals.some((each) => each.folder === folder)) return true;
  // A config at the top of a workspace serves the members' own commands.
  if (!isInside(folder.path, owner.path))
    return rivals.length > 0 && owner.isPackage && isWithinPackage(owner, folder) && !checker.perPackage;
  return rivals.some((each) => each.checker.takes !== "config" && reaches(each, folder.path));
}

/** Whether a checker may be missing from a project that has been set up. */
function isOptional({ checker, folder, source, hook }: CheckCommand): boolean {
  const above = folder.upwards();
  const isDeclared = above.some(({ manifest }) => dependsOn(manifest, checker.npm ?? checker.name));
  if (isDeclared || checkerListsFor(folder).length > 0) return false;
  // Only pre-commit would install a program for Node in a Python project.
  if (source) return Boolean(hook) && !checker.isPython && !folder.isNodePackage;
  // Where a project says which checks it runs, a config for another may be for an editor, or from earlier days.
  const isAlike = (each: CheckCommand): boolean => !each.isSetting && each.checker.isPython === checker.isPython;
  const stated = above
    .filter((each) => mayState(each) || each.path === each.top)
    .flatMap((each) => statementsIn(each).commands);
  return stated.some(isAlike) && !stated.some((each) => each.checker.name === checker.name);
}

const isMissing = (command: CheckCommand, tree: Tree, limits: Limits): Promise<boolean> =>
  programFor(command, { tree, folder: command.folder, limits }).then(
    () => false,
    (error) => error instanceof Missing,
  );
