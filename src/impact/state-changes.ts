// What a run shows of the names that tests alter, and which tests could therefore see other values than on record.

import { groupBy } from "../model/group-by.ts";
import type { Knowledge, SharedState } from "./knowledge.ts";
import type { Observation } from "./observation.ts";
import { writersOf } from "./shared-state.ts";
import { SESSION, union } from "./units.ts";

export interface WritingRun extends Pick<Observation, "writes" | "holds" | "hidden"> {
  /** Whether an earlier writer did not run, and so wrote nothing this time. */
  isKept(test: string): boolean;
  /** A `narrowed` run is repeated if it has left out a writer. A `whole` one has left out no reader. */
  extent: "whole" | "narrowed" | "cut short";
  /** The tests that could see what these wrote to a name. */
  readersSince(name: string, writers: string[]): string[];
}

type Writes = SharedState["writes"];

interface History {
  known?: SharedState;
  /** The writes on record by tests that did not run. */
  kept: Writes;
  now: Writes;
  isSame: boolean;
}

/**
 * Adds to `suspects` the tests that could see what one of them now leaves behind. A value that differs though no
 * suspect wrote it, as when the garbage collector clears a weak reference, is not the change's doing.
 */
export function stateAfter(earlier: Knowledge["state"], run: WritingRun, suspects: Set<string>): Knowledge["state"] {
  const isWhole = run.extent === "whole";
  const histories = historiesOf(earlier, run);
  const disturbed = isWhole ? new Set(histories.keys()) : disturbedNames(histories, run, suspects);
  const state: Knowledge["state"] = new Map();
  for (const [name, { known, kept, now, isSame }] of histories) {
    const isUnsteady = hasUnseen(now) || (!isSame && (!isWhole || Boolean(known?.isUnsteady)));
    const holds = union(run.holds.get(name), isWhole && kept.length === 0 ? [] : known?.holds);
    if (known && kept.length > 0 && (isSame || run.extent === "narrowed")) state.set(name, known);
    else if (known && !disturbed.has(name)) state.set(name, { ...known, isUnsteady, holds });
    else if (kept.length + now.length > 0) state.set(name, { writes: [...kept, ...now], isUnsteady, holds });
  }
  const stillHidden = isWhole ? [] : [...earlier].flatMap(([name, { isHidden }]) => (isHidden ? name : []));
  for (const name of [...run.hidden, ...stillHidden])
    state.set(name, { writes: [], ...state.get(name), isUnsteady: true, isHidden: true });
  return state;
}

const hasUnseen = (writes: Writes): boolean => writes.some(({ value }) => value.startsWith("?"));

function historiesOf(earlier: Knowledge["state"], { writes, isKept }: WritingRun): Map<string, History> {
  const written = groupBy(writes, ([, name]) => name);
  const histories = new Map<string, History>();
  for (const name of new Set([...earlier.keys(), ...written.keys()])) {
    const known = earlier.get(name);
    const before = known?.writes ?? [];
    const kept = before.filter(({ writers }) => writers.some(isKept));
    const now = (written.get(name) ?? []).map(([writers, , value]) => ({ writers, value }));
    const isSame = kept.length > 0 ? now.length === 0 && kept.length === before.length : repeats(before, now);
    histories.set(name, { known, kept, now, isSame });
  }
  return histories;
}

/** Where tests shared one look, only the last value was seen, and this run may have seen the ones before it. */
function repeats(before: Writes, now: Writes): boolean {
  let next = 0;
  for (const { writers, value } of before) {
    const isTheirs = (write?: Writes[number]): boolean =>
      Boolean(write?.writers.some((test) => writers.includes(test)));
    while (writers.length > 1 && now[next]?.value !== value && isTheirs(now[next])) next++;
    if (now[next]?.value !== value || !isTheirs(now[next++])) return false;
  }
  return next === now.length;
}

/** The names whose values differ, and which a suspect writes or used to write. */
function disturbedNames(histories: Map<string, History>, run: WritingRun, suspects: Set<string>): Set<string> {
  const disturbed = new Set<string>();
  for (let size = -1; size !== disturbed.size; ) {
    size = disturbed.size;
    for (const [name, { known, kept, now, isSame }] of histories) {
      if (disturbed.has(name) || (isSame && !hasUnseen(now))) continue;
      const writers = writersOf({ writes: [...(known?.writes ?? []), ...now] });
      if (!writers.some((test) => test === SESSION || suspects.has(test))) continue;
      disturbed.add(name);
      // With all its writers, the values may yet repeat.
      const isUndecided = kept.length > 0 && run.extent === "narrowed";
      for (const test of isUndecided ? writers : run.readersSince(name, writers)) suspects.add(test);
    }
  }
  return disturbed;
}
