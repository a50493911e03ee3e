import { createHash } from "node:crypto";
import { accessSync, constants, mkdirSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import { attempt, entriesOf, statOf } from "./files.ts";

/** Raised when a cached file changes shape. Older folders are never read, so nothing needs migrating. */
const CACHE_VERSION = "v1";

function userCache(): string {
  const { XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
  if (XDG_CACHE_HOME && isAbsolute(XDG_CACHE_HOME)) return XDG_CACHE_HOME;
  if (process.platform === "win32" && LOCALAPPDATA) return LOCALAPPDATA;
  return join(homedir(), process.platform === "darwin" ? "Library/Caches" : ".cache");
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
  try {
    mkdirSync(cacheFolder(""), { recursive: true, mode: 0o700 });
    accessSync(cacheFolder(""), constants.W_OK);
    return undefined;
  } catch {
    return "It cannot be written, so details, last_failed and changed_only have no memory. Set XDG_CACHE_HOME.";
  }
}
