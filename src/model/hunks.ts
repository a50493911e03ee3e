// Splits a changed file into hunks, and undoes some of them. Its content is Latin-1 text, so each character is a byte.

import { diffArrays } from "diff";
import type { Hunk } from "./finding-ages.ts";

/** Git looks this far for a zero byte. */
const SNIFFED = 8000;
const MOST_DIFF_MS = 1000;

/** The lines `removed` became the lines `added`, which begin at index `at` of today's. Each line keeps its end. */
export interface LineHunk {
  at: number;
  removed: string[];
  added: string[];
}

export const isBinary = (content: string): boolean => content.slice(0, SNIFFED).includes("\0");

export const splitLines = (content: string): string[] => content.match(/[^\n]*\n|[^\n]+/g) ?? [];

/** Git's own hunks, where they fit. They do not for an untracked file, or one that a filter rewrites. */
export function hunksBetween(before: string, after: string, fromGit?: readonly Hunk[]): LineHunk[] {
  if (before === after) return [];
  const [old, now] = [splitLines(before), splitLines(after)];
  const hunks = fromGit?.map(({ oldFirst, removed, first, added }) => ({
    at: added === 0 ? first : first - 1,
    removed: old.slice(oldFirst - 1, oldFirst - 1 + removed),
    added: now.slice(first - 1, first - 1 + added),
  }));
  // Git may have been told to convert line ends.
  const withLineFeeds = (content: string): string => content.replaceAll("\r\n", "\n");
  return hunks && withLineFeeds(withUndone(after, hunks)) === withLineFeeds(before) ? hunks : compared(old, now);
}

function compared(old: string[], now: string[]): LineHunk[] {
  const changes = diffArrays(old, now, { timeout: MOST_DIFF_MS });
  if (!changes) return [{ at: 0, removed: old, added: now }];
  const hunks: LineHunk[] = [];
  let open: LineHunk | undefined;
  let at = 0;
  for (const { added, removed, value } of changes) {
    if (added || removed) {
      if (!open) hunks.push({ at, removed: [], added: [] });
      open = hunks.at(-1) as LineHunk;
      open[added ? "added" : "removed"] = open[added ? "added" : "removed"].concat(value);
    } else open = undefined;
    if (!removed) at += value.length;
  }
  return hunks;
}

/** Today's content without `hunks`, which are in the file's order. */
export function withUndone(after: string, hunks: readonly LineHunk[]): string {
  const lines = splitLines(after);
  const parts: string[][] = [];
  let next = 0;
  for (const { at, removed, added } of hunks) {
    parts.push(lines.slice(next, at), removed);
    next = at + added.length;
  }
  return [...parts, lines.slice(next)].flat().join("");
}

/** Its first and last line in a file of `length` lines. A deletion is at the line that follows it, or else at the last. */
export function spanOf({ at, added }: LineHunk, length: number): { line: number; end?: number } {
  const line = Math.max(1, Math.min(at + 1, length));
  return added.length > 1 ? { line, end: at + added.length } : { line };
}

/** Like git, this takes a file that has kept half its lines for a renamed one. */
export function likeliestOrigin<File>(
  text: string | undefined,
  removed: readonly File[],
  textOf: (file: File) => string | undefined,
): File | undefined {
  const distinctLines = (each?: string): Set<string> => new Set(each?.split(/\r?\n/).filter(Boolean));
  const lines = distinctLines(text);
  const likeness = (file: File): number => {
    const before = distinctLines(textOf(file));
    return [...before].filter((line) => lines.has(line)).length / Math.max(1, before.size, lines.size);
  };
  const [best] = removed.map((file) => ({ file, share: likeness(file) })).sort((a, b) => b.share - a.share);
  return best && best.share >= 0.5 ? best.file : undefined;
}
