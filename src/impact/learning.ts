// What is known after a run, from what was known before it.

import type { Outline } from "../../protocol/uses.ts";
import { Graph } from "./graph.ts";
import { allUses, type Knowledge, type KnownTest } from "./knowledge.ts";
import type { Observation } from "./observation.ts";
import type { TestOutcome } from "./outcomes.ts";
import { StateSharing } from "./shared-state.ts";
import type { Edit } from "./source-changes.ts";
import { stateAfter } from "./state-changes.ts";
import { fileOf, type Uses, union, unit } from "./units.ts";

export interface Lesson {
  observation: Observation;
  /** Every test that the suite has, in order, with its shape. */
  tests: ReadonlyMap<string, string | undefined>;
  outcomes: ReadonlyMap<string, TestOutcome>;
  /** The tests that did not run, and whose last outcome stands. */
  held: ReadonlySet<string>;
  /** The tests that may behave otherwise than on record. Gains those that the run shows to be such. */
  suspects: Set<string>;
  /** False if the runner stopped early. */
  isComplete: boolean;
  edits: ReadonlyMap<string, Edit>;
  /** False if they are shuffled. */
  isInOrder: boolean;
}

export function knowledgeAfter(known: Knowledge, lesson: Lesson): Knowledge {
  const { observation, outcomes, held, suspects } = lesson;
  const { grain, names, aliases, effects } = observation;
  const isNarrowed = held.size > 0;
  const withImports = importsAdded(lesson.edits);
  const tests = new Map<string, KnownTest>();
  for (const [id, shape] of lesson.tests) {
    const before = known.tests.get(id);
    tests.set(
      id,
      before && held.has(id)
        ? { ...before, uses: withImports(before.uses) }
        : { ...testAfter(id, before, lesson), shape },
    );
  }

  const outlines = new Map<string, Outline>(known.outlines);
  for (const [file, outline] of observation.outlines) {
    if (outline) outlines.set(file, outline);
    else outlines.delete(file);
  }
  const owners = ownersAfter(isNarrowed ? known.owners : new Map(), observation, outlines);
  const isKept = (test: string): boolean => tests.has(test) && !outcomes.has(test);
  const extent = !lesson.isComplete ? "cut short" : isNarrowed ? "narrowed" : "whole";
  const checksTypes = observation.checksTypes || (isNarrowed && known.checksTypes);
  const turns = turnsAfter(known, lesson, extent === "whole");
  const after: Knowledge = {
    grain,
    checksTypes,
    names,
    aliases,
    effects,
    turns,
    tests,
    outlines,
    owners,
    state: new Map(),
  };
  let sharing: StateSharing | undefined;
  const shared = (): StateSharing => (sharing ??= new StateSharing(after, new Graph(after)));
  const isExact = observation.writes.every(([writers]) => writers.length === 1);
  const writes = isExact ? observation.writes : shared().narrowed(observation.writes);
  const readersSince = (name: string, writers: string[]): string[] => shared().readersSince(name, writers);
  for (const [test, { hasFailed }] of outcomes) if (hasFailed) suspects.add(test);
  after.state = stateAfter(known.state, { ...observation, writes, isKept, extent, readersSince }, suspects);
  for (const [id, test] of tests) if (held.has(id) && suspects.has(id)) test.state = "stale";
  if (!isNarrowed) forgetUnloaded(after);
  return after;
}

function turnsAfter(
  known: Knowledge,
  { observation, outcomes, tests, isInOrder }: Lesson,
  isWhole: boolean,
): Knowledge["turns"] {
  if (!isInOrder || !observation.isOneProcess) return {};
  const turns = isWhole ? {} : { ...known.turns };
  if (isWhole)
    for (const [turn, file] of [...outcomes.keys()].map(fileOf).entries())
      turns[file] = [turns[file]?.[0] ?? turn, turn];
  // A mark may give such a test any turn.
  else for (const [test, shape] of tests) if (known.tests.get(test)?.shape !== shape) delete turns[fileOf(test)];
  return turns;
}

function testAfter(id: string, before: KnownTest | undefined, lesson: Lesson): KnownTest {
  const [outcome, uses] = [lesson.outcomes.get(id), lesson.observation.owners.get(id)];
  if (!outcome)
    return { uses: [], count: 0, skipped: 0, ...before, state: before?.state === "failed" ? "failed" : "stale" };
  const { count, skipped, hasFailed } = outcome;
  // A test file may have been cut short.
  if (uses && !hasFailed && (lesson.isComplete || lesson.observation.grain !== "file"))
    return { uses, count, skipped, state: "holds" };
  return {
    uses: union(uses, before?.uses),
    count,
    skipped,
    state: hasFailed ? "failed" : "stale",
    isBroken: outcome.failedToLoad,
  };
}

/** A test that was left out now also loads what its modules have begun to import. */
function importsAdded(edits: Lesson["edits"]): (uses: Uses) => Uses {
  const added = [...edits].flatMap(([file, { inert }]) =>
    [...(inert?.values() ?? [])].map((modules) => [unit.module(file), [...modules.keys()].map(unit.module)] as const),
  );
  return (uses) =>
    added.reduce((all, [importer, modules]) => (all.includes(importer) ? union(all, modules) : all), uses);
}

function ownersAfter(
  earlier: Knowledge["owners"],
  seen: Observation,
  outlines: Knowledge["outlines"],
): Knowledge["owners"] {
  const statements = new Set(
    [...outlines].flatMap(([file, { statements }]) =>
      seen.names[file] ? [] : statements.map(({ hash }) => unit.statement(file, hash)),
    ),
  );
  // A module that tests import may not have been loaded this time, and a fixture not with all its parameters.
  const owners = new Map([...earlier].filter(([owner]) => !owner.startsWith("statement\0") || statements.has(owner)));
  for (const [owner, uses] of seen.owners)
    if (!owner.startsWith("test\0")) owners.set(owner, union(uses, owners.get(owner)));
  return owners;
}

function forgetUnloaded(known: Knowledge): void {
  const loaded = new Set([...known.owners.keys(), ...allUses(known)].map(fileOf));
  for (const file of known.outlines.keys()) if (!loaded.has(file) && !known.names[file]) known.outlines.delete(file);
}
