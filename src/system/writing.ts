import { randomBytes } from "node:crypto";
import { closeSync, lstatSync, mkdirSync, openSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { messageOf, Refusal } from "../model/refusal.ts";
import { realPath, statOf } from "./files.ts";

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
