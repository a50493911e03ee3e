import { resolve } from "node:path";
import type { Folder } from "../folder.ts";
import { programOf } from "./commands.ts";
import { type ShellCommand, walkScript } from "./shell.ts";

export interface ShellLine extends Pick<ShellCommand, "isComputed" | "globs" | "mayFail"> {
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
  walkScript(line, { env: {}, folder: "." }, inherited, (sources, _, shell) => {
    for (const { isComputed, globs, mayFail, ...source } of sources) {
      const written = source.words.map(located);
      const { words, given } = programOf(written);
      const cwd = resolve(folder.path, shell.folder);
      if (words.length === 0) Object.assign(shell.env, given);
      else if (words[0] === "cd") shell.folder = resolve(cwd, words[1] ?? ".");
      else
        commands.push({
          words,
          written,
          mayFail,
          env: { ...shell.env, ...given },
          cwd,
          isComputed,
          globs: globs.map(located),
        });
    }
  });
  return commands;
}
