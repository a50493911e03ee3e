import { stripVTControlCharacters } from "node:util";

/** Text without colour codes, control characters or broken Unicode. */
export function plain(text: string): string {
  // A diff marks changes with inverse video, even inside the compared text's own colour codes, so those marks go first.
  return stripVTControlCharacters(text.replaceAll("\u001b[7m", "").replaceAll("\u001b[27m", ""))
    .replace(/\r\n?/g, "\n")
    .replace(/[^\P{Cc}\n\t]/gu, "")
    .toWellFormed();
}

export interface Size {
  characters: number;
  lines: number;
}

export function cut(text: string, characters: number): string {
  return text.length > characters ? `${text.slice(0, characters).toWellFormed()}…` : text;
}

/** The start of `text`; an ellipsis marks a cut. */
export function head(text: string, { characters, lines }: Size): string {
  const kept = text.slice(0, characters).split("\n").slice(0, lines).join("\n");
  return kept.length < text.length ? `${kept.trimEnd().toWellFormed()}…` : text;
}

/** The end of `text`; an ellipsis marks a cut. */
export function tail(text: string, { characters, lines }: Size): string {
  const kept = text.slice(-characters).split("\n").slice(-lines).join("\n");
  return kept.length < text.length ? `…${kept.toWellFormed()}` : text;
}

export const firstLine = (text: string): string => text.split("\n", 1)[0] ?? "";

export const indent = (text: string, by = "  "): string => text.replace(/^(?=.)/gm, by);

export const plural = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** The first few of a list, and how many more there are. */
export function some(items: readonly string[], most = 3): string {
  return items.slice(0, most).join(", ") + (items.length > most ? ` and ${items.length - most} more` : "");
}

/** A string of its own: a slice would keep its whole parent in memory. */
export const detached = (text: string): string => Buffer.from(text).toString();

export const escapeRegExp = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");

/** A piece of a text, or the value of the condition that left it out. */
export type Part = string | number | false | undefined;

/** The parts that are not empty, each on its own line. */
export const asLines = (parts: readonly Part[]): string => parts.filter(Boolean).join("\n");
export const asWords = (parts: readonly Part[]): string => parts.filter(Boolean).join(" ");
export const joinLines = (...parts: Part[]): string | undefined => asLines(parts) || undefined;

/** Words as a line for a POSIX shell. */
export const asCommand = (words: readonly string[]): string =>
  words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(" ");
