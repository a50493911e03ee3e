import type { ResultEvent, RunEvent } from "./events.ts";

export interface NodeTestExtra {
  /** Patterns over a test's name. */
  keywords?: string;
  namePattern?: string;
  maxfail?: number;
  testTimeout?: number;
}

/** What the main process saw of a file that failed apart from its tests, or that had none. */
export interface FileVerdict {
  type: "verdict";
  file: string;
  passed: boolean;
  signal?: string | null;
  message: string;
  stderr: string;
}

export type NodeTestEvent =
  | RunEvent
  | FileVerdict
  /** An uncaught error, in case the process dies of it with no chance to say more. */
  | { type: "suspect"; result: ResultEvent }
  /** From a file's process: it uses node:test, has no test left to run for now, or is exiting. */
  | { type: "declared" | "idle" | "exited"; file: string };
