import { dirname } from "node:path";
import { hasManifest, innerPackages } from "../project/folders.ts";
import { refuseUnknown, settingsFor, settingsIn } from "../project/settings.ts";
import type { Workspace } from "../project/workspace.ts";
import { isFolder } from "../system/files.ts";
import type { Checker } from "./checker.ts";
import { CHECKERS } from "./registry.ts";
import type { Scope } from "./scope.ts";

/**
 * Splits a scope by the folder in which the checker has to start: the nearest with its config.
 * `everywhere` also assigns the paths that no config covers, to their package.
 */
export function assignHomes(
  checker: Checker,
  { named, found }: Scope,
  workspace: Workspace,
  everywhere: boolean,
): Map<string, Scope> {
  const isHome = (folder: string): boolean => isWantedIn(folder, checker, workspace, everywhere);
  const configuredAbove = nearest(isHome, (folder) => workspace.topOf(folder));
  const areaOf = (folder: string): string => workspace.areaOf(folder) ?? workspace.root;
  const packageOf = nearest(hasManifest, areaOf);
  const homeOf = (folder: string): string | undefined =>
    configuredAbove(folder) ?? (everywhere ? (packageOf(folder) ?? areaOf(folder)) : undefined);

  const scopes = new Map<string, Scope>();
  const add = (home: string | undefined, kind: keyof Scope, path: string): void => {
    if (!home) return;
    const scope = scopes.get(home) ?? { named: [], found: [] };
    scopes.set(home, scope);
    scope[kind].push(path);
  };
  for (const file of found) add(homeOf(dirname(file)), "found", file);
  for (const path of named) {
    const home = homeOf(isFolder(path) ? path : dirname(path));
    add(home, "named", path);
    if (!isFolder(path) || (home && !checker.perPackage)) continue;
    for (const inner of innerPackages(path, isHome)) add(inner, "named", inner);
  }
  return scopes;
}

/** A `checkers` setting turns off the others, and turns on those that it names. */
function isWantedIn(folder: string, checker: Checker, workspace: Workspace, isAskedFor: boolean): boolean {
  const isConfigured = checker.isConfiguredIn(folder);
  if (isAskedFor || !(isConfigured || settingsIn(folder, workspace).length > 0)) return isConfigured;
  const lists = settingsFor(folder, workspace).filter(({ checkers }) => checkers);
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
    closest[0].folder === folder && !(checker.needsConfig && innerPackages(folder, checker.isConfiguredIn).length > 0)
  );
}

/** Finds the nearest folder at or above one that `accepts`, asking of each folder once. */
function nearest(
  accepts: (folder: string) => boolean,
  topOf: (folder: string) => string,
): (folder: string) => string | undefined {
  const known = new Map<string, string | undefined>();
  return function find(folder): string | undefined {
    if (!known.has(folder)) {
      const isLast = (): boolean => folder === topOf(folder) || dirname(folder) === folder;
      known.set(folder, accepts(folder) ? folder : isLast() ? undefined : find(dirname(folder)));
    }
    return known.get(folder);
  };
}
