// Tests that pass state to one another run together.

import type { Graph } from "./graph.ts";
import { allUses, type Knowledge, type SharedState } from "./knowledge.ts";
import type { Observation } from "./observation.ts";
import { fileOf, SESSION, unit, unitOfState } from "./units.ts";

export const writersOf = ({ writes }: Pick<SharedState, "writes">): string[] => [
  ...new Set(writes.flatMap(({ writers }) => writers)),
];

export class StateSharing {
  /** By name, how many tests it has added to a selection. */
  readonly brought = new Map<string, number>();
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
   * `suspects` may behave otherwise than on record. Adds to them the readers of what they write, where its values
   * cannot be compared. Gives them with the writers of what they read, so that each sees what it would in a full run.
   */
  complete(suspects: Set<string>, companions: Iterable<string> = []): Set<string> {
    const isSuspect = (test: string): boolean => test === SESSION || suspects.has(test);
    this.grow(suspects, (name, state) =>
      state.isUnsteady && this.mayWrite(name, state).some(isSuspect) ? this.laterReaders(name) : undefined,
    );
    const tests = new Set([...suspects, ...companions]);
    const runs = (test: string): boolean => test === SESSION || tests.has(test);
    this.grow(tests, (name, state) =>
      writersOf(state).some(runs) || (tests.size > 0 && this.laterReaders(name).some(runs))
        ? this.mayWrite(name, state)
        : undefined,
    );
    return tests;
  }

  /** The readers of a name, without those whose file is over before any of these writers' has begun. */
  readersSince(name: string, writers: string[]): string[] {
    const { turns } = this.known;
    const first = writers.reduce((least, test) => Math.min(least, turns[fileOf(test)]?.[0] ?? 0), Infinity);
    return this.readersOf(name).filter((test) => (turns[fileOf(test)]?.[1] ?? Infinity) >= first);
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
      this.mayWrite(name, state).some((test) => tests.has(test)),
    );
    return written.flatMap(([name]) => this.readersOf(name));
  }

  /** Adds what each name `brings`, which it does once, until none brings more. */
  private grow(tests: Set<string>, brings: (name: string, state: SharedState) => string[] | undefined): void {
    const pending = new Map(this.state);
    for (let size = -1; size !== tests.size; ) {
      size = tests.size;
      for (const [name, state] of pending) {
        const more = brings(name, state);
        if (more) pending.delete(name);
        const before = tests.size;
        for (const test of more ?? []) if (this.known.tests.has(test)) tests.add(test);
        if (tests.size > before) this.brought.set(name, Math.max(this.brought.get(name) ?? 0, tests.size - before));
      }
    }
  }

  private mayWrite(name: string, state: SharedState): string[] {
    return [...writersOf(state), ...(state.isHidden ? this.readersOf(name) : [])];
  }

  private laterReaders(name: string): string[] {
    const known = this.known.state.get(name);
    return !known || known.isHidden ? this.readersOf(name) : this.readersSince(name, writersOf(known));
  }

  private findReaders(name: string): string[] {
    const seed = unitOfState(name);
    const reached = this.graph.spread([[seed, ""]], true);
    const { tests } = this.known;
    return reached.has(SESSION) ? [...tests.keys()] : [...reached.keys()].filter((each) => tests.has(each));
  }
}
