import { existsSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { toolBlockOf } from "../blocks.ts";
import { type Case, loadCase } from "../suite.ts";
import type { Snapshot } from "./entry.ts";

const toolOf = ({ assertion }: Case): string => (assertion && toolBlockOf(assertion)?.tool) ?? "";
const isSame = (a: string, b: string): boolean => a.normalize() === b.normalize();

export const fileOf = ({ file }: Case, folder: string): string => relative(folder, file).replaceAll(sep, "/");

export interface Pair {
  entry: Snapshot;
  /** Whether the entry shows that this very call was made before. */
  isOwn: boolean;
}

/**
 * Finds each assertion's entry among those of its name: the one of its file, or else one that no file claims.
 * Of those, it takes one of its own tool first, and otherwise the next in order.
 */
export function pairUp(calls: readonly Case[], stored: readonly Snapshot[], folder: string): Map<Case, Pair> {
  const hasFile = ({ file }: Snapshot, each: Case): boolean => isSame(file ?? "", fileOf(each, folder));
  const isFree = ({ file, name }: Snapshot): boolean =>
    !file || !existsSync(join(folder, file)) || !isSame(loadCase(join(folder, file)).name, name);
  const rounds: ((entry: Snapshot, each: Case) => boolean)[] = [
    hasFile,
    (entry, each) => isFree(entry) && entry.tool === toolOf(each),
    isFree,
  ];
  const entries = new Map<Case, Snapshot>();
  const unpaired = [...stored];
  for (const fits of rounds) {
    for (const each of calls.filter((call) => !entries.has(call))) {
      const at = unpaired.findIndex((entry) => isSame(entry.name, each.name) && fits(entry, each));
      for (const entry of at < 0 ? [] : unpaired.splice(at, 1)) entries.set(each, entry);
    }
  }
  // The entry could as well be that of a twin which got none.
  const hasRival = (each: Case): boolean =>
    calls.some((other) => !entries.has(other) && isSame(other.name, each.name) && toolOf(other) === toolOf(each));
  return new Map(
    [...entries].map(([each, entry]) => [
      each,
      { entry, isOwn: entry.tool === toolOf(each) && (hasFile(entry, each) || !hasRival(each)) },
    ]),
  );
}
