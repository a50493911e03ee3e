import { createHash, randomBytes } from "node:crypto";
import { accessSync, closeSync, constants, mkdirSync, openSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, isAbsolute, join } from "node:path";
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

/** Readers see the old file or the whole new one, also when a writer is killed or there are two. */
export function writeAtomically(
  path: string,
  pieces: Iterable<string>,
  modes: { folder: number; file?: number } = { folder: 0o700 },
): void {
  mkdirSync(dirname(path), { recursive: true, mode: modes.folder });
  const partial = `${path}.${randomBytes(4).toString("hex")}.partial`;
  const descriptor = openSync(partial, "wx", modes.file);
  try {
    try {
      for (const piece of pieces) writeFileSync(descriptor, piece);
    } finally {
      closeSync(descriptor);
    }
    renameSync(partial, path);
  } finally {
    rmSync(partial, { force: true });
  }
}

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
