// What Assay and the steps of a test script tell each other, through files in one folder.

import { quote } from "shell-quote";

/** What one `npm run` would run: each script's `text` in package.json, and the `line` that is run for it. */
export type Step = { name: string; text: string; line: string; takesArguments: boolean }[];

export interface Plan {
  steps: Step[];
  cwd: string;
  /** The words that run a line, where that is not the system's shell. */
  shell?: string[];
  /** Whether a loop that comes to the runner again really starts it. */
  repeats: boolean;
}

/** Words for the shell of a plan. */
export const quoteFor = (shell: Plan["shell"], words: string[]): string =>
  isCmd(shell) ? words.map((word) => `"${word}"`).join(" ") : quote(words);

export const isCmd = (shell: Plan["shell"]): boolean => process.platform === "win32" && !shell;

/** What the shell would have started the runner with. */
export interface Arrival {
  words: string[];
  env: Record<string, string | undefined>;
}

/** The innermost script that is running, or that failed. */
export interface CurrentScript {
  name: string;
  text: string;
  /** Its exit code, or the signal that ended it. */
  ending?: number | string;
}

export type SharedFile = "plan" | "arrival" | "exit-code" | "script";

export const POLL_MS = 10;
