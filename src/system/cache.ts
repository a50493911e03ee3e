import { createHash } from "node:crypto";
import { rmSync } from "node:fs";
import { devNull, homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import { attempt, entriesOf, statOf } from "./files.ts";
import { writeProblem } from "./writing.ts";

/** Raised when a cached file changes shape. Older folders are never read, so nothing needs migrating. */
const CACHE_VERSION = "v1";

function userCache(): string {
  const { XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
  if (XDG_CACHE_HOME && isAbsolute(XDG_CACHE_HOME)) return XDG_CACHE_HOME;
  if (process.platform === "win32" && LOCALAPPDATA) return LOCALAPPDATA;
  // A user with no home, as in some containers, gets a cache that cannot be written.
  return join(attempt(homedir) || devNull, process.platform === "darwin" ? "Library/Caches" : ".cache");
}

export const cacheFolder = (name: string): string => join(userCache(), "assay", CACHE_VERSION, name);

export const digest = (text: string): string => createHash("sha256").update(text).digest("hex").slice(0, 16);

export function keepNewest(folder: string, most: number): void {
  const paths = entriesOf(folder).map(({ name }) => join(folder, name));
  if (paths.length <= most) return;
  const dated = paths.map((path) => ({ path, written: statOf(path)?.mtimeMs ?? 0 }));
  for (const { path } of dated.sort((a, b) => b.written - a.written).slice(most)) attempt(() => rmSync(path));
}

export function cacheProblem(): string | undefined {
  const problem = writeProblem(cacheFolder(""));
  return (
    problem &&
    `It cannot be written (${problem}), so details, last_failed and changed_only have no memory. Set XDG_CACHE_HOME.`
  );
}
