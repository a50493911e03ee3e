import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { glob, globSync, isDynamicPattern } from "tinyglobby";
import { Refusal } from "../model/refusal.ts";
import { INSTALLED_GLOBS } from "../project/ignore.ts";
import type { Project } from "../project/project.ts";
import type { Limits } from "../system/capture.ts";
import { isFolder } from "../system/files.ts";
import { WorkTreeChanges } from "../trees/changes.ts";

/** What is to be checked, as absolute paths. */
export interface Scope {
  /** Files and folders in which to check what the project's own commands check. */
  areas: string[];
  /** Named outright, so checked even where the project excludes them. */
  named: string[];
  /** Files that a glob or git came up with. */
  found: string[];
}

export const scopeOf = (parts: Partial<Scope>): Scope => ({ areas: [], named: [], found: [], ...parts });

export const pathsIn = ({ areas, named, found }: Scope): string[] => [...areas, ...named, ...found];

export const filtered = (scope: Scope, keeps: (path: string, kind: keyof Scope) => boolean): Scope => ({
  areas: scope.areas.filter((path) => keeps(path, "areas")),
  named: scope.named.filter((path) => keeps(path, "named")),
  found: scope.found.filter((path) => keeps(path, "found")),
});

export interface ScopeRequest {
  paths?: string[];
  changedOnly?: boolean;
}

/** `reads` says which files the checkers understand. */
export async function findScope(
  request: ScopeRequest,
  reads: (file: string) => boolean,
  project: Project,
  limits: Limits,
): Promise<Scope> {
  const scope = scopeOf({});
  for (const given of request.paths ?? []) {
    if (!given.trim()) throw new Refusal("paths: an empty path names nothing.");
    // A real name such as [id].py is no pattern.
    if (existsSync(resolve(project.root, given)) || !isDynamicPattern(given)) {
      const path = await project.resolve(given, "paths", limits);
      scope[path === project.root ? "areas" : "named"].push(path);
      continue;
    }
    const ignore = INSTALLED_GLOBS;
    const matches = await glob(given, {
      cwd: project.root,
      absolute: true,
      followSymbolicLinks: false,
      onlyFiles: false,
      expandDirectories: false,
      ignore,
    });
    const filesIn = (cwd: string): string[] =>
      given.includes("**") ? [] : globSync("**", { cwd, absolute: true, ignore });
    const paths = matches.flatMap((path) => (isFolder(resolve(path)) ? filesIn(resolve(path)) : path));
    const files = paths.map((path) => resolve(path)).filter(reads);
    if (files.length === 0) throw new Refusal(`paths: "${given}" matches no file that can be checked.`);
    for (const file of files)
      scope.found.push(project.areaOf(file) ? file : await project.resolve(file, "paths", limits));
  }
  if (!request.changedOnly) return request.paths?.length ? scope : scopeOf({ areas: [project.root] });
  // As in python-mcp, this overrides the paths.
  const changes = await WorkTreeChanges.since(undefined, project.git(project.root, limits));
  return scopeOf({ found: (await changes.files()).filter(reads) });
}
