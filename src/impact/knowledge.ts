import type { Aliases, Names, Outline } from "../../protocol/uses.ts";
import type { Uses } from "./units.ts";

/** A test, or in JavaScript a test file. */
export interface KnownTest {
  uses: Uses;
  /** While it `holds`, its last outcome stands and it may be left out. */
  state: "holds" | "stale" | "failed";
  /** How many outcomes it had, and how many of those were skips. */
  count: number;
  skipped: number;
  /** A test file that failed as a whole, and so shows nothing about whether a module loads. */
  isBroken?: boolean;
  /** A hash of its marks, parameters and fixtures. */
  shape?: string;
}

/** A name that tests altered, so that later tests could see it. */
export interface SharedState {
  /** In order: the tests of which one altered it, and the hash that it then had. */
  writes: { writers: string[]; value: string }[];
  /** Its values could not be compared, or did not repeat. So its readers run whenever a change reaches a writer. */
  isUnsteady: boolean;
  /** Any of its readers may alter it unseen. */
  isHidden?: boolean;
  /** The project's classes and functions in its values, as in `Names`. */
  holds?: Uses;
}

/** What earlier runs have shown of a suite. */
export interface Knowledge {
  /**
   * By `function` or by `module`, all tests share a process, and names are compared after import. By `file`, each test
   * file loads its own modules.
   */
  grain: "function" | "module" | "file";
  checksTypes: boolean;
  outlines: Map<string, Outline>;
  /** Of the modules that were loaded before the first test. */
  names: Names;
  aliases?: Aliases;
  /** The statements with an effect that had run by then. */
  effects: string[];
  /** The session, shared fixtures, each file's collection, and each top-level statement that ran. */
  owners: Map<string, Uses>;
  /** In the order of collection. */
  tests: Map<string, KnownTest>;
  /** By test file, the first and last turn of its tests. Absent where that is not known, or not the same each time. */
  turns: Record<string, [number, number]>;
  /** By `FILE\0NAME`. A fixture's value, and the process, have no file. */
  state: Map<string, SharedState>;
}

export const noKnowledge = (grain: Knowledge["grain"]): Knowledge => ({
  ...{ grain, checksTypes: false, names: {}, effects: [], turns: {} },
  ...{ outlines: new Map(), owners: new Map(), tests: new Map(), state: new Map() },
});

/** Every unit that anything reached. */
export function allUses({ owners, tests }: Knowledge): Set<string> {
  const found = new Set<string>();
  for (const uses of new Set([...owners.values(), ...[...tests.values()].map((test) => test.uses)]))
    for (const each of uses) found.add(each);
  return found;
}
