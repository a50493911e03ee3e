import { existsSync, writeFileSync } from "node:fs";
import { messageOf, Refusal } from "../model/refusal.ts";
import { writeAtomically } from "../system/cache.ts";
import { readText, realPath, statOf } from "../system/files.ts";
import { isRecord, parseJson } from "./json-values.ts";

/** The list under `key` in a file of the user's. A damaged file is an error, so that nothing overwrites it. */
export function readEntries<Entry extends { name: string }>(path: string, key: string): Entry[] | undefined {
  if (!existsSync(path)) return undefined;
  const content = parseJson(readText(path) ?? "");
  // Go writes an empty list as null.
  const entries = isRecord(content) && key in content ? (content[key] ?? []) : undefined;
  if (Array.isArray(entries) && entries.every((entry) => typeof entry?.name === "string")) return entries;
  throw new Refusal(`${path} is not JSON with a list "${key}" of named entries. Mend it or delete it`);
}

export function writeText(path: string, text: string): void {
  try {
    // A link stays a link, a pipe a pipe, and a private file private.
    const existing = statOf(path);
    if (existing && !existing.isFile()) writeFileSync(path, text);
    else writeAtomically(realPath(path), [text], { folder: 0o777, file: existing?.mode });
  } catch (error) {
    throw new Refusal(`${path} could not be written: ${messageOf(error)}`);
  }
}

export const writeJson = (path: string, value: unknown): void => writeText(path, `${JSON.stringify(value, null, 2)}\n`);

export const byName = (a: { name: string }, b: { name: string }): number =>
  Buffer.compare(Buffer.from(a.name), Buffer.from(b.name));
