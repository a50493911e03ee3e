// The one rule, for every language: an outcome holds while every unit that the test reached is unchanged.

import type { Outline } from "../../protocol/uses.ts";
import { type Surroundings, unitsOfChange, unitsOfVariable } from "./file-changes.ts";
import type { Causes, Graph } from "./graph.ts";
import { allUses, type Knowledge } from "./knowledge.ts";
import { stemOf, stemsOf } from "./mentions.ts";
import type { Change } from "./snapshot.ts";
import { type Edit, type Imported, unitsOfEdit, unitsOfImporting } from "./source-changes.ts";
import { partsOf, SESSION, unit } from "./units.ts";

/** All that differs from the record. */
export interface Differences {
  changes: Change[];
  variables: string[];
  edits: ReadonlyMap<string, Edit>;
  imported?: Imported;
}

export interface Impact {
  /** Why every test is affected. */
  everything?: string;
  /** Tests, and the other units. */
  affected: Set<string>;
  /** The modules that have changed in a way that could keep them from loading. */
  untried?: string[];
}

type Seed = readonly [unit: string, cause: string];

export function impactOf(differences: Differences, known: Knowledge, graph: Graph, at: Surroundings): Impact {
  const { changes, variables, edits, imported } = differences;
  const used = changes.length > 0 ? allUses(known) : new Set<string>();
  const because = (cause: string, units: string[]): Seed[] => units.map((each) => [each, cause]);
  const general = [
    ...changes.flatMap((each) => because(`${at.shown(each.path)} ${each.kind}`, unitsOfChange(each, known, used, at))),
    ...variables.flatMap((name) => because(`the variable ${name} changed`, unitsOfVariable(name))),
  ];
  const edited = [...edits].map(([file, edit]) => ({
    file,
    seeds: because(`${at.shown(file)} changed`, unitsOfEdit(file, edit, known, graph, imported)),
  }));

  if (known.grain !== "file") {
    // Whatever met a class that is gone is affected through the class itself.
    const hasClass = ([seed]: Seed): boolean => {
      const [kind, file = "", name = ""] = partsOf(seed);
      const names = kind === "value" && name.includes(".") ? imported?.names[file] : undefined;
      return !names || Object.hasOwn(names, name.slice(0, name.lastIndexOf(".")));
    };
    const causes = graph.spread([...general, ...edited.flatMap(({ seeds }) => seeds)].filter(hasClass));
    // Second, so that the reason names the edit where that explains a name's new value.
    const renamed = [...(imported ? unitsOfImporting(known, imported) : [])].map(
      ([file, each]): Seed => [each, importCause(file, changes, at)],
    );
    return impactFrom([causes, graph.spread(renamed.filter(hasClass))]);
  }

  // An edit reaches only the test files that load it.
  const confined = edited.map(({ file, seeds }) => {
    const causes = graph.spread(seeds);
    const loaders = graph.spread([[unit.module(file), ""]]);
    for (const test of known.tests.keys()) if (!loaders.has(test)) causes.delete(test);
    return causes;
  });
  const impact = impactFrom([graph.spread(general), ...confined]);
  const doubtful = [...edits].filter(
    ([file, { outline }]) => known.checksTypes || !isSame(known.outlines.get(file), outline),
  );
  // A new export may clash with another in a file that passes both on.
  const stems = new Set(known.checksTypes ? doubtful.map(([file]) => stemOf(file)) : []);
  const barrels = [...known.outlines].filter(([, { statements }]) =>
    statements.some(({ passesOn, loads = "" }) => passesOn && stemsOf(loads).some((stem) => stems.has(stem))),
  );
  const untried = [...barrels, ...doubtful].map(([file]) => file);
  for (const file of untried) addTrial(file, known, impact.affected);
  return { ...impact, untried };
}

function importCause(file: string, changes: Change[], at: Surroundings): string {
  if (file) return `what ${at.shown(file)} does on import has changed`;
  const source = changes.find(({ path }) => /conftest\.py$/.test(path)) ?? changes.find(({ isFolder }) => !isFolder);
  return source ? `${at.shown(source.path)} ${source.kind}` : "importing the tests leaves the process in another state";
}

const impactFrom = (causes: Causes[]): Impact => ({
  everything: causes.map((each) => each.get(SESSION)).find(Boolean),
  affected: new Set(causes.flatMap((each) => [...each.keys()])),
});

function isSame(one: Outline | undefined, other: Outline | null): boolean {
  const hashes = (outline?: Outline | null): string =>
    [...(outline?.functions ?? []), ...(outline?.statements ?? [])].map(({ hash }) => hash).join();
  return hashes(one) === hashes(other);
}

/** Only the runner knows whether an edited module still loads. So one test file that loads it runs, the smallest. */
function addTrial(file: string, { tests }: Knowledge, affected: Set<string>): void {
  const loaders = [...tests].filter(([, { isBroken, uses }]) => !isBroken && uses.includes(unit.module(file)));
  if (loaders.some(([id, { state }]) => state !== "holds" || affected.has(id))) return;
  for (const [id] of loaders.sort(([, one], [, other]) => one.count - other.count).slice(0, 1)) affected.add(id);
}
