// Where a checker runs because it has a config, or because the `checkers` setting names it.

import { dirname } from "node:path";
import type { Folder } from "../project/folder.ts";
import type { Project } from "../project/project.ts";
import { refuseUnknown, type Settings, settingsFor, settingsIn } from "../project/settings.ts";
import { isFolder } from "../system/files.ts";
import type { Checker } from "./checker.ts";
import { CHECKERS } from "./registry.ts";
import { type Scope, scopeOf } from "./scope.ts";

/**
 * Splits a scope by the folder in which the checker has to start: the nearest with its config.
 * `everywhere` also assigns the paths that no config covers, to their package.
 */
export function splitByConfig(checker: Checker, all: Scope, project: Project, everywhere: boolean): Map<Folder, Scope> {
  const isWanted = (folder: Folder): boolean =>
    folder.memo(`${checker.tool} ${everywhere}`, () => isWantedIn(folder, checker, everywhere));
  function startFor(folder: Folder): Folder | undefined {
    const configured = folder.upwards().find(isWanted);
    if (configured || !everywhere) return configured;
    const area = project.areaOf(folder.path) ?? project.root;
    return folder.upwards(area).find((each) => each.isPackage) ?? project.folder(area);
  }

  const shares = new Map<Folder, Scope>();
  const add = (start: Folder | undefined, kind: keyof Scope, path: string): void => {
    if (!start) return;
    const scope = shares.get(start) ?? scopeOf({});
    shares.set(start, scope);
    scope[kind].push(path);
  };
  for (const file of all.found) add(startFor(project.folder(dirname(file))), "found", file);
  for (const path of [...all.areas, ...all.named]) {
    const start = startFor(project.folderOf(path));
    add(start, "named", path);
    if (!isFolder(path) || (start && !checker.perPackage)) continue;
    for (const inner of project.folder(path).innerPackages(isWanted)) add(inner, "named", inner.path);
  }
  return shares;
}

/** The nearest `checkers` settings. A folder may have one in each of its two files. */
export function checkerListsFor(folder: Folder): Settings[] {
  const lists = settingsFor(folder).filter(({ checkers }) => checkers);
  const closest = lists.filter((each) => each.folder === lists[0]?.folder);
  const known = CHECKERS.flatMap(({ name, tool }) => [name, tool]);
  for (const set of closest) {
    const own = Object.keys(set.commands ?? {});
    for (const name of set.checkers ?? []) refuseUnknown(name, [...known, ...own], "checkers", set);
  }
  return closest;
}

export const isListed = ({ name, tool }: Checker, lists: readonly Settings[]): boolean =>
  lists.some(({ checkers = [] }) => checkers.includes(name) || checkers.includes(tool));

/** A `checkers` setting turns off the others, and turns on those that it names. */
function isWantedIn(folder: Folder, checker: Checker, isAskedFor: boolean): boolean {
  const isConfigured = checker.isConfiguredIn(folder);
  if (isAskedFor || !(isConfigured || settingsIn(folder).length > 0)) return isConfigured;
  const closest = checkerListsFor(folder);
  const isNamed = isListed(checker, closest);
  if (!closest[0]) return isConfigured;
  if (!isNamed || isConfigured) return isNamed;
  // With no config anywhere it still runs, and says so itself.
  return (
    closest[0].folder === folder.path &&
    !(checker.needsConfig && folder.innerPackages(checker.isConfiguredIn).length > 0)
  );
}
