import type { Names, Outline } from "../../protocol/uses.ts";
import type { Knowledge } from "./knowledge.ts";
import type { Uses } from "./units.ts";

/** What one run showed, in the same terms for every language. */
export interface Observation extends Pick<Knowledge, "grain" | "checksTypes" | "effects" | "aliases"> {
  /** Of the files that were loaded or edited. Null for one that is gone or broken. */
  outlines: Map<string, Outline | null>;
  names: Names;
  /** What each test and each other owner reached. */
  owners: Map<string, Uses>;
  /** In order: the tests that may have altered a name, that name, and its new hash. */
  writes: [string[], string, string][];
  /** By name, what the values that were written hold. */
  holds: ReadonlyMap<string, Uses>;
  /** The names that tests may alter unseen. */
  hidden: string[];
  /** Whether all its tests ran in one. */
  isOneProcess?: boolean;
  /** The paths that the run itself wrote. */
  written: ReadonlySet<string>;
}
