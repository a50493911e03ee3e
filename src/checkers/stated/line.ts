import type { Folder } from "../../project/folder.ts";
import type { Hook } from "../checker.ts";

/** Where a command is stated. For each checker, only the first of these that has one counts. */
export const RANKS = ["setting", "main script", "script", "hook", "task", "ci", "occasional", "build"] as const;
export type Rank = (typeof RANKS)[number];

/** The others write files or build, and count only where nothing else runs the checker. */
export const isRoutine = (rank: Rank): boolean => RANKS.indexOf(rank) < RANKS.indexOf("occasional");

/** A command line in one of the project's files. */
export interface Line {
  words: string[];
  folder: Folder;
  source: string;
  rank: Rank;
  env?: Record<string, string>;
  /** The words that a shell would expand. */
  globs?: string[];
  /** Some of its words are known only when it runs. */
  isComputed?: boolean;
  /** Its result does not count. */
  mayFail?: boolean;
  hook?: Hook;
  /** What to call it if it is a check that does not run. Absent if it may be no check at all. */
  label?: string;
}
