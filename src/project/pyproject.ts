import { dirname, join } from "node:path";
import { parse } from "smol-toml";
import { globSync } from "tinyglobby";
import { attempt, readText } from "../system/files.ts";

const textIn = (folder: string): string => readText(join(folder, "pyproject.toml")) ?? "";

/** Matched as text, so that a config that does not parse is still found and the tool can say what is wrong. */
export const hasToolTable = (folder: string, tool: string): boolean =>
  new RegExp(`^\\s*\\[+\\s*tool\\.${tool}\\b`, "m").test(textIn(folder));

/** The packages that uv takes for a folder's workspace. */
export function uvMembers(folder: string): string[] {
  if (!hasToolTable(folder, "uv")) return [];
  const manifestsIn = (globs: string[] = []): string[] => globs.map((each) => `${each}/pyproject.toml`);
  const manifests = attempt(() => {
    const { members, exclude } = Object(parse(textIn(folder)).tool).uv.workspace;
    return globSync(manifestsIn(members), { cwd: folder, ignore: manifestsIn(exclude), followSymbolicLinks: false });
  });
  return (manifests ?? [])
    .sort()
    .map((file) => join(folder, dirname(file)))
    .filter((each) => each !== folder);
}
