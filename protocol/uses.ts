/** Stands for all files, for code that started a process or a thread, whose reads cannot be seen. */
export const ANY_FILE = "*";

/**
 * `module` is evaluated from Vite's output, and `served` is read by Vitest's main process once tests run. A folder
 * that was listed is `read`, and ends in a separator.
 */
export type Use = "read" | "written" | "module" | "served";

/** What reporters say for the record. A use without a test `file` is the runner's, on behalf of all. */
export type RecordEvent =
  | { type: "used"; file?: string; path: string; how: Use }
  /** The runner would have run this file, and left it out as unaffected. */
  | { type: "unaffectedFile"; file: string }
  /** No file can be left out while another runs. */
  | { type: "needsAllFiles"; reason: string };

export const COVERAGE_FLOOR = "the coverage floor needs every file";
