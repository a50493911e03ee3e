import { randomBytes } from "node:crypto";
import { closeSync, lstatSync, mkdirSync, openSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { messageOf, Refusal } from "../model/refusal.ts";
import { attempt, isFolder, realPath, statOf, upwards } from "./files.ts";

/** With its parents. Node's `recursive` hides why it failed, and never returns where /proc refuses a folder. */
function makeFolder(folder: string, mode: number): void {
  if (isFolder(folder)) return;
  const missing = upwards(folder).filter((each) => !isFolder(each));
  for (const each of missing.reverse()) {
    try {
      mkdirSync(each, { mode });
    } catch (error) {
      if (!isFolder(each)) throw error;
    }
  }
}

/** Readers see the old file or the whole new one, also when a writer is killed or there are two. */
export function writeAtomically(
  path: string,
  pieces: Iterable<string>,
  modes: { folder: number; file?: number } = { folder: 0o700 },
): void {
  makeFolder(dirname(path), modes.folder);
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

/** For a cache file that must never lag behind. If it cannot be written, as on a full disk, the older one goes. */
export function writeOrForget(path: string, pieces: Iterable<string>): void {
  try {
    writeAtomically(path, pieces);
  } catch {
    attempt(() => rmSync(path));
  }
}

/** Why no file can be written in `folder`. Only a real write shows a full disk, a quota or a sandbox. */
export function writeProblem(folder: string): string | undefined {
  const probe = join(folder, `${randomBytes(4).toString("hex")}.partial`);
  try {
    makeFolder(folder, 0o700);
    writeFileSync(probe, Buffer.alloc(4096));
    return undefined;
  } catch (error) {
    return messageOf(error).replace(/, (mkdir|open|write)\b.*/s, "");
  } finally {
    attempt(() => rmSync(probe, { force: true }));
  }
}

/** For a file of the user's: a link stays a link, a pipe a pipe, and a private file private. */
export function writeText(path: string, text: string): void {
  try {
    const existing = statOf(path);
    if (!existing?.isFile() && lstatSync(path, { throwIfNoEntry: false })) writeFileSync(path, text);
    else writeAtomically(realPath(path), [text], { folder: 0o777, file: existing?.mode });
  } catch (error) {
    throw new Refusal(`${path} could not be written: ${messageOf(error)}`);
  }
}
