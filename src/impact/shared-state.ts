// Tests that pass state to one another run together.

import { groupBy } from "../model/group-by.ts";
import type { Graph } from "./graph.ts";
import { allUses, type Knowledge, type SharedState } from "./knowledge.ts";
import type { Observation } from "./observation.ts";
import { fileOf, SESSION, union, unit, unitOfState } from "./units.ts";

export const writersOf = ({ writes }: SharedState): string[] => [...new Set(writes.flatMap(({ writers }) => writers))];

export class StateSharing {
  private readonly state: Knowledge["state"];
  private readonly readers = new Map<string, string[]>();

  constructor(
    private readonly known: Knowledge,
    private readonly graph: Graph,
  ) {
    this.state = new Map(known.state);
    // A file that one test writes and another reads may be gone again by the end of the run.
    const used = allUses(known);
    for (const wrote of [...used].filter((each) => each.startsWith("wrote\0") && used.has(unit.read(fileOf(each))))) {
      const name = `\0${unit.read(fileOf(wrote))}`;
      const writes = [{ writers: this.readersOf(`\0${wrote}`), value: "?" }];
      // What the session uses is a library's cache.
      if (![name.slice(1), wrote].some((each) => known.owners.get(SESSION)?.includes(each)))
        this.state.set(name, { writes, isUnsteady: true });
    }
  }

  /** The tests that could see a name's value. */
  readersOf(name: string): string[] {
    const readers = this.readers.get(name) ?? this.findReaders(name);
    this.readers.set(name, readers);
    return readers;
  }

  /**
   * Adds to `tests` the writers of what they read, so that each sees what it would see in a full run. Other readers
   * may stay out, as long as those writers are seen to leave the same values again.
   */
  complete(tests: Set<string>): void {
    const pending = new Map(this.state);
    const runs = (test: string): boolean => test === SESSION || tests.has(test);
    for (let size = -1; size !== tests.size; ) {
      size = tests.size;
      for (const [name, state] of pending) {
        const writers = writersOf(state);
        if (!writers.some(runs) && (tests.size === 0 || !this.laterReaders(name).some(runs))) continue;
        pending.delete(name);
        for (const test of [...writers, ...(state.isUnsteady ? this.laterReaders(name) : [])])
          if (this.known.tests.has(test)) tests.add(test);
      }
    }
  }

  /** Of tests that shared one look at the state, only those that could see a name can have altered it. */
  narrowed(writes: Observation["writes"]): Observation["writes"] {
    return writes.map(([writers, name, value]) => {
      const readers = new Set(writers.length > 1 ? this.readersOf(name) : []);
      const likely = writers.filter((test) => readers.has(test));
      return [likely.length > 0 ? likely : writers, name, value];
    });
  }

  /** The writers of what many of these tests read. A new test among them is likely to need those too. */
  writersFor(tests: string[]): string[] {
    const group = new Set(tests);
    const isCommon = (name: string): boolean =>
      this.laterReaders(name).filter((test) => group.has(test)).length * 4 > group.size;
    return [...this.state].flatMap(([name, state]) => (isCommon(name) ? writersOf(state) : []));
  }

  /** The readers of what these tests write, for when they are gone or have moved. */
  readersAfter(tests: ReadonlySet<string>): string[] {
    const written = [...this.state].filter(([name, state]) =>
      (state.isHidden ? this.readersOf(name) : writersOf(state)).some((test) => tests.has(test)),
    );
    return written.flatMap(([name]) => this.readersOf(name));
  }

  /** Without those whose file is over before any writer's has begun. */
  private laterReaders(name: string): string[] {
    const { turns, state } = this.known;
    const known = state.get(name);
    if (!known || known.isHidden) return this.readersOf(name);
    const first = writersOf(known).reduce((least, test) => Math.min(least, turns[fileOf(test)]?.[0] ?? 0), Infinity);
    return this.readersOf(name).filter((test) => (turns[fileOf(test)]?.[1] ?? Infinity) >= first);
  }

  private findReaders(name: string): string[] {
    const seed = unitOfState(name);
    const reached = this.graph.spread([[seed, ""]], true);
    const { tests } = this.known;
    return reached.has(SESSION) ? [...tests.keys()] : [...reached.keys()].filter((each) => tests.has(each));
  }
}

export interface WritingRun extends Pick<Observation, "writes" | "holds" | "hidden"> {
  /** Whether an earlier writer did not run, and so wrote nothing this time. */
  isKept(test: string): boolean;
  /** A `narrowed` run is repeated if it has left out a writer. A `whole` one has left out no reader. */
  extent: "whole" | "narrowed" | "cut short";
}

export function stateAfter(
  earlier: Knowledge["state"],
  { writes, holds, hidden, isKept, extent }: WritingRun,
): Knowledge["state"] {
  const isWhole = extent === "whole";
  const written = groupBy(writes, ([, name]) => name);
  const state: Knowledge["state"] = new Map();
  for (const name of new Set([...earlier.keys(), ...written.keys()])) {
    const known = earlier.get(name);
    const before = known?.writes ?? [];
    const kept = before.filter(({ writers }) => writers.some(isKept));
    const now = (written.get(name) ?? []).map(([writers, , value]) => ({ writers, value }));
    if (known && kept.length > 0 && (extent === "narrowed" || (now.length === 0 && kept.length === before.length))) {
      state.set(name, known);
      continue;
    }
    const repeats = (write: SharedState["writes"][number], index: number): boolean =>
      before[index]?.value === write.value && write.writers.some((test) => before[index]?.writers.includes(test));
    const isSame = now.length === before.length && now.every(repeats);
    const isUnsteady =
      now.some(({ value }) => value.startsWith("?")) || (!isSame && (!isWhole || Boolean(known?.isUnsteady)));
    // A write that has ceased is kept for one run, so that its readers run.
    const ceased = known && !known.isUnsteady && !isWhole && now.length === 0 ? before : [];
    const all = [...new Set([...kept, ...ceased, ...now])];
    if (all.length > 0)
      state.set(name, { writes: all, isUnsteady, holds: union(holds.get(name), kept.length > 0 ? known?.holds : []) });
  }
  const stillHidden = isWhole ? [] : [...earlier].flatMap(([name, { isHidden }]) => (isHidden ? name : []));
  for (const name of [...hidden, ...stillHidden])
    state.set(name, { writes: [], ...state.get(name), isUnsteady: true, isHidden: true });
  return state;
}
