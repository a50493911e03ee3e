import { resolve } from "node:path";
import type { Folder } from "../folder.ts";
import { programOf } from "./commands.ts";
import { type ShellCommand, walkScript } from "./shell.ts";

export interface ShellLine extends Pick<ShellCommand, "isComputed" | "hasUnset" | "globs" | "mayFail"> {
  /** With the package manager that starts them. */
  written: string[];
  words: string[];
  env: Record<string, string>;
  cwd: string;
}

/** Stands for the package's folder until a line has been split into words, since its path may hold spaces. */
const ROOT = "\0";

/** The commands in a line of a task. */
export function commandsIn(line: string, folder: Folder): ShellLine[] {
  const commands: ShellLine[] = [];
  // Assay adds to the inherited PYTHONPATH itself.
  const inherited = { ...folder.project.env, PYTHONPATH: "", ASSAY_ROOT: ROOT, PWD: ROOT };
  const located = (word: string): string => word.replaceAll(ROOT, () => folder.path);
  let isLost = false;
  walkScript(line, { env: {}, folder: "." }, inherited, (sources, _, shell) => {
    for (const { hasUnset, globs, mayFail, ...source } of sources) {
      const written = source.words.map(located);
      const { words, given } = programOf(written);
      const cwd = resolve(folder.path, shell.folder);
      const facts = { hasUnset, mayFail, isComputed: source.isComputed || isLost, globs: globs.map(located) };
      if (words.length === 0) {
        // What a command prints is not known, so the variable stays unset.
        if (!source.isComputed) Object.assign(shell.env, given);
      } else if (words[0] !== "cd") commands.push({ ...facts, words, written, cwd, env: { ...shell.env, ...given } });
      else if (source.isComputed || hasUnset) isLost = true;
      else shell.folder = resolve(cwd, words[1] ?? ".");
    }
  });
  return commands;
}
