// Reads a checker's command line into flags and paths.

import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { isDynamicPattern } from "tinyglobby";
import type { Folder } from "../project/folder.ts";
import { flagName } from "../project/scripts/commands.ts";
import type { Flag, Syntax } from "./checker.ts";

export const hasFlag = (flags: readonly Flag[], name: RegExp): boolean =>
  flags.some((flag) => name.test(flagName(flag)));

export const without = (flags: readonly Flag[], name: RegExp): Flag[] =>
  flags.filter((flag) => !name.test(flagName(flag)));

export const valuesOf = (flags: readonly Flag[], name: RegExp): string[] =>
  flags.flatMap((flag) => (name.test(flagName(flag)) ? (flag[1] ?? /=(.*)/s.exec(flag[0] ?? "")?.[1] ?? []) : []));

/** A word after a flag that the syntax does not list is its value, unless it names files. */
export function readArguments(
  words: readonly string[],
  { valued, dropped }: Syntax,
  folder: Folder,
): { flags: Flag[]; paths: string[] } {
  const namesFiles = (word: string): boolean => existsSync(resolve(folder.path, word)) || isDynamicPattern(word);
  const isValue = (word: string, [flag = "", ...values]: Flag): boolean =>
    values.length === 0 &&
    !flag.includes("=") &&
    (Boolean(valued?.test(flag)) || /^(true|false)$/.test(word) || !(dropped?.test(flag) || namesFiles(word)));
  const flags: Flag[] = [];
  const paths: string[] = [];
  let open: Flag | undefined;
  for (const word of words) {
    if (word === "--") open = undefined;
    else if (word.startsWith("-")) {
      open = [word];
      flags.push(open);
    } else if (open && isValue(word, open)) open.push(word);
    else {
      open = undefined;
      paths.push(word);
    }
  }
  return { flags, paths };
}
