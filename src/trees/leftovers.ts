import { rmSync } from "node:fs";
import { join } from "node:path";
import { isNamedAs } from "../project/ignore.ts";
import { attempt, entriesOf } from "../system/files.ts";

/** The files and folders of a copy, without those of tools. It follows no link. */
export function entriesUnder(folder: string, found: string[] = []): string[] {
  for (const entry of entriesOf(folder)) {
    if (isNamedAs(entry.name, "state", "cache", "installed")) continue;
    found.push(join(folder, entry.name));
    if (entry.isDirectory()) entriesUnder(join(folder, entry.name), found);
  }
  return found;
}

/** A test that fails midway may leave files behind, which would make the next run fail. */
export function removeLeftovers(folder: string, known: ReadonlySet<string>): void {
  for (const path of entriesUnder(folder)) if (!known.has(path)) attempt(() => rmSync(path, { recursive: true }));
}
