// The record that a run starts from, and how the files and variables differ from it.

import { join, relative, sep } from "node:path";
import picomatch from "picomatch";
import type { Outline } from "../../protocol/uses.ts";
import type { Folder } from "../project/folder.ts";
import { settingsFor } from "../project/settings.ts";
import { realPath, statOf, upwards } from "../system/files.ts";
import type { Surroundings } from "./file-changes.ts";
import { type Head, readRecord, type SuiteRecord } from "./record.ts";
import { type Change, changesBetween, MOST_FILES, type Snapshot, takeSnapshot } from "./snapshot.ts";
import { differingVariables, variablesOf } from "./variables.ts";

export interface RecordPlace {
  folder: Folder;
  /** Equal for runs that are made in the same way. An outcome counts only for those. */
  key: string;
  /** For a run of part of a suite: the key of the whole suite's record, which it may start from. */
  wholeKey?: string;
  /** As in `Head`. */
  suite?: string;
  /** Its version, or else its real path. */
  interpreter?: string;
}

export class Baseline {
  readonly path: string;
  readonly top: string;
  readonly began = Date.now();
  /** Absent if there are too many files. */
  readonly now?: Pick<Head, "suite" | "interpreter" | "variables" | "snapshot">;
  readonly record?: SuiteRecord;
  /** Why there is none. */
  readonly reason?: string;
  /** False if it is the whole suite's, for a run of a part. */
  readonly isOwn: boolean;
  readonly changes: Change[] = [];
  readonly variables: string[] = [];
  readonly surroundings: Surroundings;
  private readonly rerunAll: Glob[];

  constructor(private readonly place: RecordPlace) {
    const { folder, key, wholeKey, suite, interpreter } = place;
    const pathOf = (name: string): string => join(folder.project.cache.folder("records"), name);
    const writtenAt = (name: string): number => statOf(pathOf(name))?.mtimeMs ?? 0;
    this.path = pathOf(key);
    this.top = realPath(folder.top);
    this.rerunAll = rerunAllOf(folder);
    this.surroundings = surroundingsOf(folder, this.rerunAll);
    this.isOwn = !wholeKey || writtenAt(key) >= writtenAt(wholeKey);
    const stored = readRecord(this.isOwn ? this.path : pathOf(wholeKey ?? key));
    const snapshot = this.snapshot(typeof stored === "string" ? undefined : stored.head.snapshot);
    this.now = snapshot && { suite, interpreter, snapshot, variables: variablesOf(folder.project.env) };
    if (!this.now) this.reason = `Assay keeps no record for more than ${MOST_FILES} files that git does not ignore`;
    else if (stored === "missing") this.reason = "no run like this one is on record";
    else if (stored === "damaged") this.reason = "the record was damaged";
    else if (stored.head.interpreter !== interpreter) this.reason = "the interpreter changed";
    else {
      this.record = stored;
      this.changes = changesBetween(stored.head.snapshot, this.now.snapshot);
      this.variables = differingVariables(stored.head.variables, this.now.variables);
    }
  }

  snapshot(earlier?: Snapshot): Snapshot | undefined {
    const isNamed = (path: string): boolean =>
      this.rerunAll.some(
        ({ base, below }) => upwards(below).includes(path) || (below !== base && upwards(path).includes(below)),
      );
    return takeSnapshot(this.top, earlier, (path) => this.place.folder.gitIgnore.isBulky(path) && !isNamed(path));
  }

  /** The outlines on record, apart for the files that have changed since and for those that have not. */
  outlines(): Record<"edited" | "unchanged", Map<string, Outline>> {
    const changed = new Set(this.changes.map(({ path }) => path));
    const all = [...(this.record?.knowledge().outlines ?? [])];
    return {
      edited: new Map(all.filter(([file]) => changed.has(file))),
      unchanged: new Map(all.filter(([file]) => !changed.has(file))),
    };
  }
}

interface Glob {
  /** The folder of the settings, and the deepest path that holds every match. */
  base: string;
  below: string;
  matches(path: string): boolean;
}

function rerunAllOf(folder: Folder): Glob[] {
  return settingsFor(folder).flatMap(({ folder: from, rerun_all: globs = [] }) =>
    globs.map((glob) => {
      const [base, plain] = [realPath(from), glob.replace(/^\.\/|\/$/g, "")];
      const matches = picomatch([plain, `${plain}/**`], { dot: true });
      const below = join(base, picomatch.scan(plain).base);
      return { base, below, matches: (path: string) => matches(relative(base, path).replaceAll(sep, "/")) };
    }),
  );
}

function surroundingsOf(folder: Folder, rerunAll: Glob[]): Surroundings {
  return {
    isIgnored: (path) => folder.gitIgnore.ignores(path),
    rerunsAll: (path) => rerunAll.some(({ matches }) => matches(path)),
    shown: (path) => folder.project.relative(path),
  };
}
