import { existsSync } from "node:fs";
import { Refusal } from "../model/refusal.ts";
import { readText } from "../system/files.ts";
import { writeText } from "../system/writing.ts";
import { isRecord, parseJson } from "./json-values.ts";

/** The list under `key` in a file of the user's. A damaged file is an error, so that nothing overwrites it. */
export function readEntries<Entry extends { name: string }>(path: string, key: string): Entry[] | undefined {
  if (!existsSync(path)) return undefined;
  const content = parseJson(readText(path) ?? "");
  // Go writes an empty list as null.
  const entries = isRecord(content) && key in content ? (content[key] ?? []) : undefined;
  if (Array.isArray(entries) && entries.every((entry) => typeof entry?.name === "string")) return entries;
  throw new Refusal(`${path} is not JSON with a list "${key}" of named entries. Fix it or delete it`);
}

export const writeJson = (path: string, value: unknown): void => writeText(path, `${JSON.stringify(value, null, 2)}\n`);

export const inByteOrder = (a: string, b: string): number => Buffer.compare(Buffer.from(a), Buffer.from(b));
export const byName = (a: { name: string }, b: { name: string }): number => inByteOrder(a.name, b.name);
