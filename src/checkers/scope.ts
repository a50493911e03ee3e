import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { glob, globSync, isDynamicPattern } from "tinyglobby";
import { Refusal } from "../model/refusal.ts";
import type { Folder } from "../project/folder.ts";
import { INSTALLED_GLOBS } from "../project/ignore.ts";
import type { Project } from "../project/project.ts";
import type { Limits } from "../system/capture.ts";
import { isFolder } from "../system/files.ts";
import { WorkTreeChanges } from "../trees/changes.ts";

/** What is to be checked, as absolute paths. */
export interface Scope {
  /** Named outright, so checked even where the project excludes them. */
  named: string[];
  /** Files that a glob or git came up with. */
  found: string[];
}

/** By the folder in which the checker starts. */
export type Shares = Map<Folder, Scope>;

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
  const scope: Scope = { named: [], found: [] };
  for (const given of request.paths ?? []) {
    if (!given.trim()) throw new Refusal("paths: an empty path names nothing.");
    // A real name such as [id].py is no pattern.
    if (existsSync(resolve(project.root, given)) || !isDynamicPattern(given)) {
      scope.named.push(await project.resolve(given, "paths", limits));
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
  if (!request.changedOnly) return request.paths?.length ? scope : { named: [project.root], found: [] };
  // As in python-mcp, this overrides the paths.
  const changes = await WorkTreeChanges.since(undefined, project.git(project.root, limits));
  return { named: [], found: (await changes.files()).filter(reads) };
}
