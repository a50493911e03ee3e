// Which tests reached which probes.

import type { TestRef } from "../../../protocol/events.ts";
import type { ProbeLine } from "../../../protocol/mutants.ts";
import { groupBy } from "../group-by.ts";
import { splitId } from "../ids.ts";
import type { TestRecord } from "../results.ts";

/** Among a test's probes, it stands for all: the test fails with probes in the code, so what it reaches is unknown. */
export const ANY_PROBE = "*";

export interface ProbedTest {
  id: string;
  seconds: number;
  probes: string[];
}

export interface ProbedFile {
  /** Those that pass, in the order of the run. */
  tests: ProbedTest[];
  /** The probes that fired outside its tests, in a process that ran them. */
  shared: string[];
  /** It has modules of its own, and no other file's tests ran with them. */
  isIsolated: boolean;
}

/** By test file, in the order of the run. */
export type Probed = Record<string, ProbedFile>;

export interface Hits {
  byTest: Map<string, Set<string>>;
  /** By test file. */
  shared: Map<string, Set<string>>;
  /** The test files that shared a scope with another. */
  mixed: Set<string>;
}

/** `isShared` is for the probes whose code serves later tests too, even if it ran in one. */
export function hitsIn(
  lines: readonly ProbeLine[],
  idOf: (test: TestRef) => string,
  isShared: (probe: string) => boolean,
): Hits {
  const [byTest, shared, filesIn, running] = [sets(), sets(), sets(), sets()];
  for (const line of lines) if (line[0] === "begin") setIn(filesIn, line[1]).add(splitId(idOf(line[2])).file);
  const allFiles = new Set([...filesIn.values()].flatMap((files) => [...files]));
  for (const [kind, scope, what] of lines) {
    if (kind === "begin") setIn(running, scope).add(idOf(what));
    else if (kind === "end") running.get(scope)?.delete(idOf(what));
    else if (typeof what === "string") {
      // A process that runs no test is the child of one, or sets all of them up.
      const isChild = !filesIn.has(scope);
      const tests = (isChild ? [...running.values()] : [setIn(running, scope)]).flatMap((each) => [...each]);
      for (const test of tests) setIn(byTest, test).add(what);
      if (tests.length === 0 || (isShared(what) && !isChild))
        for (const file of filesIn.get(scope) ?? allFiles) setIn(shared, file).add(what);
    }
  }
  const mixed = new Set([...filesIn.values()].flatMap((files) => (files.size > 1 ? [...files] : [])));
  return { byTest, shared, mixed };
}

const sets = (): Map<string, Set<string>> => new Map();

function setIn(map: Map<string, Set<string>>, key: string): Set<string> {
  const set = map.get(key) ?? new Set();
  map.set(key, set);
  return set;
}

/** A test with several outcomes, as with subtests, is there once. */
export function probedFiles(passed: readonly TestRecord[], hits: Hits, isolatesFiles: boolean): Probed {
  const tests = [...groupBy(passed, ({ id }) => id)].map(([id, outcomes]) => ({
    id,
    seconds: outcomes.reduce((sum, { seconds }) => sum + seconds, 0),
    probes: [...(hits.byTest.get(id) ?? [])],
  }));
  return Object.fromEntries(
    [...groupBy(tests, ({ id }) => splitId(id).file)].map(([file, inFile]) => [
      file,
      { tests: inFile, shared: [...(hits.shared.get(file) ?? [])], isIsolated: isolatesFiles && !hits.mixed.has(file) },
    ]),
  );
}

export class Reach {
  readonly tests: ProbedTest[];
  private readonly own = new Map<string, Set<string>>();
  private readonly all = new Map<string, Set<string>>();
  private readonly sharedProbes: Set<string>;

  constructor(readonly files: Probed) {
    this.tests = Object.values(files).flatMap(({ tests }) => tests);
    this.sharedProbes = new Set(Object.values(files).flatMap(({ shared }) => shared));
    for (const { id, probes } of this.tests) for (const probe of probes) setIn(this.own, probe).add(id);
  }

  /** The tests in which it fired. */
  firedIn(probe = ""): ReadonlySet<string> {
    return this.own.get(probe) ?? new Set();
  }

  isShared(probe: string): boolean {
    return this.sharedProbes.has(probe);
  }

  /** Whether it was seen to fire. */
  hasFired(probe: string): boolean {
    return this.own.has(probe) || this.isShared(probe);
  }

  /** The tests that may depend on its code. */
  of(probe = ""): ReadonlySet<string> {
    const known = this.all.get(probe);
    if (known) return known;
    const sharing = Object.values(this.files).flatMap(({ shared, tests }) => (shared.includes(probe) ? tests : []));
    const found = new Set([...this.firedIn(probe), ...sharing.map(({ id }) => id), ...this.firedIn(ANY_PROBE)]);
    this.all.set(probe, found);
    return found;
  }
}
