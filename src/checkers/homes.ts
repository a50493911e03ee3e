import { dirname, join } from "node:path";
import { innerPackages } from "../project/folders.ts";
import type { Workspace } from "../project/workspace.ts";
import { isFile, isFolder } from "../system/files.ts";
import type { Checker } from "./checker.ts";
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
  const configuredAbove = nearest(checker.isConfiguredIn, (folder) => workspace.topOf(folder));
  const areaOf = (folder: string): string => workspace.areaOf(folder) ?? workspace.root;
  const packageOf = nearest(
    (folder) => isFile(join(folder, "pyproject.toml")) || isFile(join(folder, "package.json")),
    areaOf,
  );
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
    for (const inner of innerPackages(path, checker.isConfiguredIn)) add(inner, "named", inner);
  }
  return scopes;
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
