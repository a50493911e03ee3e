import { dirname } from "node:path";
import type { Folder } from "../project/folder.ts";
import type { Project } from "../project/project.ts";
import { refuseUnknown, settingsFor, settingsIn } from "../project/settings.ts";
import { isFolder } from "../system/files.ts";
import type { Checker } from "./checker.ts";
import { CHECKERS } from "./registry.ts";
import type { Scope, Shares } from "./scope.ts";

/**
 * Splits a scope by the folder in which the checker has to start: the nearest with its config.
 * `everywhere` also assigns the paths that no config covers, to their package.
 */
export function splitScope(checker: Checker, { named, found }: Scope, project: Project, everywhere: boolean): Shares {
  const isWanted = (folder: Folder): boolean =>
    folder.memo(`${checker.tool} ${everywhere}`, () => isWantedIn(folder, checker, everywhere));
  function startFor(folder: Folder): Folder | undefined {
    const configured = folder.upwards().find(isWanted);
    if (configured || !everywhere) return configured;
    const area = project.areaOf(folder.path) ?? project.root;
    return folder.upwards(area).find((each) => each.isPackage) ?? project.folder(area);
  }

  const shares: Shares = new Map();
  const add = (start: Folder | undefined, kind: keyof Scope, path: string): void => {
    if (!start) return;
    const scope = shares.get(start) ?? { named: [], found: [] };
    shares.set(start, scope);
    scope[kind].push(path);
  };
  for (const file of found) add(startFor(project.folder(dirname(file))), "found", file);
  for (const path of named) {
    const start = startFor(project.folderOf(path));
    add(start, "named", path);
    if (!isFolder(path) || (start && !checker.perPackage)) continue;
    for (const inner of project.folder(path).innerPackages(isWanted)) add(inner, "named", inner.path);
  }
  return shares;
}

/** A `checkers` setting turns off the others, and turns on those that it names. */
function isWantedIn(folder: Folder, checker: Checker, isAskedFor: boolean): boolean {
  const isConfigured = checker.isConfiguredIn(folder);
  if (isAskedFor || !(isConfigured || settingsIn(folder).length > 0)) return isConfigured;
  const lists = settingsFor(folder).filter(({ checkers }) => checkers);
  const closest = lists.filter((each) => each.folder === lists[0]?.folder);
  const known = CHECKERS.flatMap(({ name, tool }) => [name, tool]);
  for (const set of closest) for (const name of set.checkers ?? []) refuseUnknown(name, known, "checkers", set);
  const isNamed = closest.some(
    ({ checkers = [] }) => checkers.includes(checker.name) || checkers.includes(checker.tool),
  );
  if (!closest[0]) return isConfigured;
  if (!isNamed || isConfigured) return isNamed;
  // With no config anywhere it still runs, and says so itself.
  return (
    closest[0].folder === folder.path &&
    !(checker.needsConfig && folder.innerPackages(checker.isConfiguredIn).length > 0)
  );
}
