import { createHash } from "node:crypto";
import { existsSync, readFileSync, type Stats } from "node:fs";
import { dirname, join } from "node:path";
import { isNamedAs } from "../project/ignore.ts";
import { digest } from "../system/cache.ts";
import type { Env } from "../system/environment.ts";
import { attempt, entriesOf, realPath, statOf, upwards } from "../system/files.ts";

export interface FileState {
  /** Changes with every write. */
  stamp: string;
  content: string;
  /** Written so lately that another write could leave the stamp as it is. */
  fresh?: boolean;
}

/** By absolute path. */
export type Snapshot = Map<string, FileState>;

export const MOST_FILES = 20_000;
const MOST_HASHED_BYTES = 1_000_000;
const COARSEST_CLOCK_MS = 2000;
/** What package managers rewrite on every install. */
const INSTALL_MARKERS = [".package-lock.json", ".modules.yaml", ".yarn-state.yml", ".yarn-integrity"];

/** For a file that was written during a run, or that came or went during one: no pass holds for any state of it. */
export const TOUCHED: FileState = { stamp: "", content: "touched" };
export const TRANSIENT: FileState = { stamp: "", content: "transient" };

/**
 * The state of every file under `top` and of those `outside`, or nothing if there are too many. Reads only what
 * differs from `earlier`.
 */
export function takeSnapshot(top: string, earlier?: Snapshot, outside: string[] = []): Snapshot | undefined {
  const snapshot: Snapshot = new Map();
  const settled = Date.now() - COARSEST_CLOCK_MS;
  const paths = pathsUnder(top);
  if (!paths) return undefined;
  for (const path of [...paths, ...outside]) {
    const stats = statOf(path);
    if (!stats) continue;
    const stamp = stats.isFile() ? `${stats.size} ${stats.mtimeMs} ${stats.ctimeMs} ${stats.ino}` : realPath(path);
    const known = earlier?.get(path);
    const content = known?.stamp === stamp && !known.fresh ? known.content : (hashOf(path, stats) ?? stamp);
    snapshot.set(path, { stamp, content, fresh: stats.ctimeMs > settled || undefined });
  }
  return snapshot;
}

function hashOf(path: string, stats: Stats): string | undefined {
  if (!stats.isFile() || stats.size > MOST_HASHED_BYTES) return undefined;
  return attempt(() => `${stats.mode} ${createHash("sha1").update(readFileSync(path)).digest("base64")}`);
}

export const installMarkersIn = (folder: string): string[] =>
  INSTALL_MARKERS.map((name) => join(folder, "node_modules", name));

function pathsUnder(top: string): string[] | undefined {
  const paths = upwards(dirname(top)).flatMap(installMarkersIn);
  const folders = [top];
  for (const folder of folders) {
    for (const entry of entriesOf(folder)) {
      const path = join(folder, entry.name);
      if (isNamedAs(entry.name, "state")) continue;
      if (entry.name === "node_modules") paths.push(...installMarkersIn(folder));
      else if (!entry.isDirectory()) paths.push(path);
      else if (!existsSync(join(path, "pyvenv.cfg"))) folders.push(path);
    }
    if (paths.length > MOST_FILES) return undefined;
  }
  return paths;
}

/** A shell changes these from one command to the next. */
const VOLATILE = /^(_|PWD|OLDPWD|SHLVL)$/;

export function environmentDigest(env: Env): string {
  const lasting = Object.entries(env).filter(([name]) => !VOLATILE.test(name));
  return digest(JSON.stringify(lasting.sort()));
}

export interface Change {
  path: string;
  kind: "changed" | "was added" | "was removed";
}

export function changesBetween(earlier: Snapshot, later: Snapshot): Change[] {
  const changes: Change[] = [];
  for (const [path, { content }] of later) {
    const known = earlier.get(path);
    const isNew = !known || known.content === TRANSIENT.content;
    if (known?.content !== content) changes.push({ path, kind: isNew ? "was added" : "changed" });
  }
  for (const path of earlier.keys()) if (!later.has(path)) changes.push({ path, kind: "was removed" });
  return changes;
}
