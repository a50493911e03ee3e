import { createHash } from "node:crypto";
import { readFileSync, readlinkSync, type Stats } from "node:fs";
import { dirname, sep } from "node:path";
import { isEnvironment, isNamedAs } from "../project/ignore.ts";
import { installMarkersIn } from "../project/node-package.ts";
import { digest } from "../system/cache.ts";
import { attempt, entriesOf, statOf, upwards } from "../system/files.ts";

export interface FileState {
  /** Changes with every write. */
  stamp: string;
  content: string;
  /** Written so lately that another write could leave the stamp as it is. */
  fresh?: boolean;
  /** The walk does not reach it: it is here because it was used, or as a folder `listed`. */
  extra?: "used" | "listed";
  /** For a folder that is an extra and listed. */
  entries?: string;
}

/** By absolute path. */
export type Snapshot = Map<string, FileState>;

export const MOST_FILES = 50_000;
const MOST_HASHED_BYTES = 1_000_000;
const COARSEST_CLOCK_MS = 2000;
const INSTALLED = /[\\/](site|dist)-packages[\\/]/;

export const FOLDER = "folder";
const ABSENT = "absent";
/** For a file that was written during a run, or that came or went during one: no pass holds for any state of it. */
export const TOUCHED = "touched";
export const TRANSIENT = "transient";

/** The state of everything under `top`, or nothing if it is too much. Reads only what differs from `earlier`. */
export function takeSnapshot(
  top: string,
  earlier?: Snapshot,
  skips: (folder: string) => boolean = () => false,
): Snapshot | undefined {
  const snapshot: Snapshot = new Map();
  const add = (path: string, link = ""): void => {
    const state = stateOf(path, earlier?.get(path), link);
    if (link || state.content !== ABSENT) snapshot.set(path, state);
  };
  for (const path of upwards(dirname(top)).flatMap(installMarkersIn)) add(path);
  const folders = [top];
  for (const folder of folders) {
    const entries = entriesOf(folder);
    if (folder !== top && isEnvironment(entries)) continue;
    if (snapshot.size + entries.length > MOST_FILES) return undefined;
    snapshot.set(folder, { stamp: "", content: FOLDER });
    for (const entry of entries) {
      const path = folder.endsWith(sep) ? folder + entry.name : folder + sep + entry.name;
      if (isNamedAs(entry.name, "state")) continue;
      if (entry.name === "node_modules") for (const marker of installMarkersIn(folder)) add(marker);
      else if (!entry.isDirectory()) add(path, entry.isSymbolicLink() ? attempt(() => readlinkSync(path)) : "");
      else if (!skips(path)) folders.push(path);
    }
  }
  for (const [path, known] of earlier ?? []) if (known.extra) addExtra(snapshot, path, known.extra, known);
  return snapshot;
}

/** Adds a path that the walk did not reach, or reached only as a link. */
export function addExtra(snapshot: Snapshot, path: string, extra: "used" | "listed", known?: FileState): void {
  const walked = snapshot.get(path);
  if (walked && !walked.extra && (extra === "used" || walked.content === FOLDER)) return;
  const names = extra === "listed" && entriesOf(path).map(({ name }) => name);
  const entries = names ? digest(JSON.stringify(names.filter((name) => !isNamedAs(name, "state")).sort())) : undefined;
  snapshot.set(path, { ...(walked ?? stateOf(path, known)), extra, entries });
}

function stateOf(path: string, known: FileState | undefined, link = ""): FileState {
  const stats = statOf(path);
  if (!stats?.isFile()) return { stamp: "", content: link + (stats ? FOLDER : ABSENT) };
  // Without the change time, which uv alters as it links an installed file into another environment.
  const identity = `${link}${stats.size} ${stats.mtimeMs} ${stats.ino} ${stats.mode}`;
  if (INSTALLED.test(path)) return { stamp: "", content: identity };
  const stamp = `${identity} ${stats.ctimeMs}`;
  const content = known?.stamp === stamp && !known.fresh ? known.content : link + (hashOf(path, stats) ?? stamp);
  return { stamp, content, fresh: stats.ctimeMs > Date.now() - COARSEST_CLOCK_MS || undefined };
}

function hashOf(path: string, stats: Stats): string | undefined {
  if (stats.size > MOST_HASHED_BYTES) return undefined;
  return attempt(() => `${stats.mode} ${createHash("sha1").update(readFileSync(path)).digest("base64")}`);
}

export interface Change {
  path: string;
  kind: "changed" | "changed during the last run" | "was added" | "was removed" | "has other entries";
  isFolder?: boolean;
  /** It matters only to those who were seen to use it. */
  isExtra?: boolean;
}

export function changesBetween(earlier: Snapshot, later: Snapshot): Change[] {
  const paths = [...later.keys(), ...[...earlier.keys()].filter((path) => !later.has(path))];
  return paths.flatMap((path) => {
    const [before, after] = [earlier.get(path), later.get(path)];
    const kind = kindOf(before, after);
    if (!kind) return [];
    const isFolder = [before, after].every((state) => !state || [FOLDER, ABSENT, TRANSIENT].includes(state.content));
    const isExtra = Boolean(before?.extra && after?.extra);
    return { path, kind, isFolder: isFolder && [before?.content, after?.content].includes(FOLDER), isExtra };
  });
}

function kindOf(before: FileState | undefined, after: FileState | undefined): Change["kind"] | undefined {
  const [was, is] = [before?.content ?? ABSENT, after?.content ?? ABSENT];
  if (was === is) return before?.entries === after?.entries ? undefined : "has other entries";
  if (is === ABSENT) return "was removed";
  if (was === ABSENT || was === TRANSIENT) return "was added";
  return was === TOUCHED ? "changed during the last run" : "changed";
}
