// What earlier calls found for the same code, less what an edit to the tests has made uncertain.

import { dirname, posix } from "node:path";
import manifest from "../../../package.json" with { type: "json" };
import { projectVariables } from "../../impact/variables.ts";
import { splitId } from "../../model/ids.ts";
import { type Outlines, unchangedTests } from "../../model/mutants/outlines.ts";
import type { Known } from "../../model/mutants/trials.ts";
import { type CacheEntry, digest, stampOf } from "../../system/cache.ts";
import type { Probing } from "./probing.ts";
import type { Setting } from "./workspace.ts";

/** Raised when the shape or the meaning of what is stored changes. */
const VERSION = 1;

export interface Findings extends Probing {
  /** By mutant's key. */
  known: Record<string, Known>;
  /** By new test: whether it passes on the base's code. */
  atBase: Record<string, boolean>;
}

interface Stored extends Findings {
  stamps: Record<string, string>;
  outlines: Outlines;
}

export class Memory {
  /** Nothing if everything has to be found anew. */
  readonly earlier?: Findings;
  /** The test files that have changed since. */
  readonly changed: string[];

  private constructor(
    private readonly entry: CacheEntry<Stored>,
    private readonly setting: Setting,
  ) {
    const { stamps, today, atBase } = setting.change.tests;
    const stored = entry.get();
    this.changed = Object.keys(stamps).filter((file) => stamps[file] !== stored?.stamps[file]);
    const holds = stored && unchangedTests({ ...atBase, ...stored.outlines }, today);
    if (!holds) return;
    const known = Object.entries(stored.known)
      .filter(([, { noticedBy }]) => !noticedBy || holds(noticedBy))
      .map(([key, each]) => [key, { ...each, passed: each.passed?.filter(holds) }]);
    const passes = Object.entries(stored.atBase).filter(([id]) => holds(id));
    this.earlier = { ...stored, known: Object.fromEntries(known), atBase: Object.fromEntries(passes) };
  }

  static async of(setting: Setting): Promise<Memory> {
    const { base, change, scope } = setting;
    const { project } = base;
    const key = [
      ...[VERSION, manifest.version, scope, project.interpreter, projectVariables(project.env)],
      await base.identity(change.sources.map(({ path }) => project.folder(dirname(path)))),
      change.others.map((path) => [path, stampOf(path)]),
      digest(JSON.stringify(change.sources)),
    ];
    return new Memory(project.cache.entry("mutants", key), setting);
  }

  /** A file in a folder where the runner has found no test may be one that the project leaves out. */
  get mayNameChanged(): boolean {
    const folders = new Set(Object.keys(this.earlier?.files ?? {}).map(posix.dirname));
    return this.changed.every((file) => folders.has(posix.dirname(file)));
  }

  /** `probing` is of the changed files, or of all. */
  with(probing: Probing, isOfAll: boolean): Findings {
    const { earlier, changed } = this;
    if (!earlier) return { ...probing, known: {}, atBase: {} };
    const isKept = (id: string): boolean => !isOfAll && !changed.includes(splitId(id).file);
    const kept = Object.entries(earlier.files).filter(([file]) => isKept(file));
    const files = { ...Object.fromEntries(kept), ...probing.files };
    const passing = new Set(Object.values(files).flatMap(({ tests }) => tests.map(({ id }) => id)));
    const known = Object.entries(earlier.known).filter(([, { noticedBy }]) => !noticedBy || passing.has(noticedBy));
    return {
      ...{ ...probing, files, known: Object.fromEntries(known), atBase: earlier.atBase },
      setAside: [...earlier.setAside.filter(isKept), ...probing.setAside],
      loaded: [...new Set([...earlier.loaded, ...probing.loaded])],
      frameworks: [...new Set([...earlier.frameworks, ...probing.frameworks])],
    };
  }

  keep(findings: Findings): void {
    const { stamps, today } = this.setting.change.tests;
    this.entry.set({ ...findings, stamps, outlines: today });
  }
}
