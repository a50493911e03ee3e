// What Assay and the steps of a test script tell each other, through files in one folder.

/** What one `npm run` would run. */
export interface Step {
  env: Record<string, string>;
  /** Each with its `text` in package.json, and the `line` that is run for it. */
  scripts: { name: string; text: string; line: string }[];
}

export interface Plan {
  steps: Step[];
  cwd: string;
  /** The words that run a line, where that is not the system's shell. */
  shell?: string[];
}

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

export const FILES = { plan: "plan", arrival: "arrival", exitCode: "exit-code", script: "script" };
export const POLL_MS = 10;
