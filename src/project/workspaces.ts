// The packages that a folder declares as the members of its workspace.

import { dirname } from "node:path";
import { parse as parseToml } from "smol-toml";
import { globSync } from "tinyglobby";
import { attempt } from "../system/files.ts";
import type { Folder } from "./folder.ts";
import { INSTALLED_GLOBS } from "./ignore.ts";
import { yamlKeys } from "./yaml.ts";

/** For npm, Yarn and pnpm. */
export const nodeWorkspaces = (folder: Folder): Folder[] =>
  folder.memo(nodeWorkspaces, () => {
    const declared = folder.manifest?.workspaces;
    const forPnpm = yamlKeys(folder.text("pnpm-workspace.yaml")).packages;
    return matching(folder, "package.json", [Object(declared).packages ?? declared, forPnpm].flat());
  });

export function uvMembers(folder: Folder): Folder[] {
  if (!folder.hasToolTable("uv")) return [];
  const declared = attempt(() => Object(parseToml(folder.text("pyproject.toml")).tool).uv.workspace);
  const excluded = [declared?.exclude ?? []].flat().map((glob) => `!${glob}`);
  return matching(folder, "pyproject.toml", [declared?.members, excluded].flat());
}

function matching(folder: Folder, manifest: string, globs: unknown[]): Folder[] {
  const patterns = globs.flatMap((each) => (typeof each === "string" ? `${each.replace(/\/$/, "")}/${manifest}` : []));
  if (patterns.length === 0) return [];
  return globSync(patterns, { cwd: folder.path, ignore: INSTALLED_GLOBS, followSymbolicLinks: false })
    .sort()
    .map((file) => folder.at(dirname(file)))
    .filter((each) => each !== folder);
}
