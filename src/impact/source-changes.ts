// The units that differ between two outlines of a file, or between two sets of names.

import type { Names, Outline, Statement } from "../../protocol/uses.ts";
import { groupBy } from "../model/group-by.ts";
import { unitsOfDescriptions } from "./description-changes.ts";
import type { Graph } from "./graph.ts";
import type { Knowledge } from "./knowledge.ts";
import { attribute, stemOf } from "./mentions.ts";
import { LOADED, SESSION, unit } from "./units.ts";

/** A source file that has changed, as it is now. */
export interface Edit {
  /** Null if it is gone or does not parse. */
  outline: Outline | null;
  /** By specifier, for the imports that only define things: the modules that they load. */
  inert?: Map<string, Map<string, Outline>>;
}

/** What Python showed once every test file was imported. */
export interface Imported {
  names: Names;
  /** The top-level statements that ran. */
  statements: ReadonlySet<string>;
  /** The record is of the whole suite, and this run loads only some of its test files. */
  isPart?: boolean;
  /** Of the modules that were loaded for the first time. */
  outlines: ReadonlyMap<string, Outline | null>;
}

export const NOTHING: Outline = { functions: [], statements: [] };

/** Those of `statements` that `others` lacks, or has less often. */
export function lackingIn(others: Statement[], statements: Statement[]): Statement[] {
  const counts = groupBy(others, ({ hash }) => hash);
  return [...groupBy(statements, ({ hash }) => hash)].flatMap(([hash, same]) => same.slice(counts.get(hash)?.length));
}

export function unitsOfEdit(file: string, edit: Edit, known: Knowledge, graph: Graph, imported?: Imported): string[] {
  const [before, after] = [known.outlines.get(file) ?? NOTHING, edit.outline ?? NOTHING];
  const hashes = new Map(after.functions.map(({ key, hash }) => [key, hash]));
  const units = before.functions.flatMap(({ key, hash }) => (hashes.get(key) === hash ? [] : unit.function(file, key)));
  if (!edit.outline) units.push(unit.module(file));

  const [removed, added] = [
    lackingIn(after.statements, before.statements),
    lackingIn(before.statements, after.statements),
  ];
  const isCompared = known.grain === "function" && known.names[file];
  for (const statement of [...removed, ...added]) {
    const node = unit.statement(file, statement.hash);
    const isAdded = added.includes(statement);
    units.push(node);
    if (statement.kind === "alias")
      units.push(LOADED, ...(isAdded ? [] : (statement.attaches ?? []).flatMap(attribute)));
    if (statement.loads) units.push(...unitsOfImport(file, statement, edit.inert?.get(statement.loads)));
    else if (!isCompared || (isAdded ? imported?.statements : known.owners)?.has(node))
      units.push(...graph.links.productsOf(file, statement, true, isAdded ? imported?.names[file] : known.names[file]));
    // A test may load the module again, and take another branch.
    else units.push(unit.module(file));
  }
  // A module that imports a name which is gone does not load.
  const offered = (outline: Outline): string[] =>
    known.grain === "file"
      ? exportsOf(outline)
      : outline.statements.flatMap(({ binds }) => binds.map((name) => `.${name}`));
  const exported = new Set(offered(after));
  units.push(...offered(before).flatMap((name) => (exported.has(name) ? [] : unit.imports(name))));
  if (added.length > 0) units.push(unit.function(file, "__getattr__#1"));

  const descriptions = new Set(after.statements.map(({ hash, description }) => `${hash} ${description}`));
  const redescribed = before.statements.filter(
    ({ hash, description }) =>
      !descriptions.has(`${hash} ${description}`) && !removed.some((each) => each.hash === hash),
  );
  if (redescribed.length > 0) units.push(...unitsOfDescriptions(file, redescribed, known, graph));

  const isReordered = orderOf(before, after) !== orderOf(after, before);
  const isEdited = units.length > 0 || hashes.size !== before.functions.length;
  if (isReordered && !isCompared) units.push(unit.module(file));
  if (isEdited && known.grain === "module") units.push(unit.module(file));
  if (!edit.outline && known.grain !== "file") units.push(...attribute(stemOf(file)));
  // A type may be imported from a file that is never loaded.
  if (known.checksTypes && before.types?.some((hash) => !after.types?.includes(hash))) units.push(SESSION);
  return units;
}

/** Of the statements that both have. */
function orderOf({ statements }: Outline, other: Outline): string {
  const shared = new Set(other.statements.map(({ hash }) => hash));
  return [...new Set(statements.map(({ hash }) => hash).filter((hash) => shared.has(hash)))].join();
}

const exportsOf = ({ statements }: Outline): string[] =>
  statements.flatMap(({ binds }) => binds.filter((name) => name.startsWith(".")));

/** `modules` are those that it loads, if they only define things. */
function unitsOfImport(file: string, { passesOn }: Statement, modules: Map<string, Outline> | undefined): string[] {
  if (!modules) return [unit.module(file)];
  const names = passesOn ? [...modules.values()].flatMap(exportsOf) : [];
  return names.flatMap((name) => [unit.value(file, name), unit.imports(name)]);
}

/** By file, the names whose value differs, and the statements with effects that have begun or ceased to run. */
export function* unitsOfImporting(known: Knowledge, imported: Imported): Generator<[string, string]> {
  const spelled = (value: string[] = []): string => [value[0]?.replace(/^b/, "f"), ...value.slice(1).sort()].join();
  for (const [file, after] of Object.entries(imported.names)) {
    const before = known.names[file];
    // It was loaded by a test, or not at all, so there is nothing to compare with.
    if (!before) continue;
    for (const name of Object.keys({ ...before, ...after }))
      if (spelled(own(before, name)) !== spelled(own(after, name))) yield [file, unit.value(file, name)];
  }
  for (const [file, before] of Object.entries(known.names))
    if (!imported.names[file] && !(imported.isPart && known.owners.has(unit.collect(file))))
      for (const name of Object.keys(before)) yield [file, unit.value(file, name)];

  for (const file of Object.keys({ ...(imported.isPart ? {} : known.names), ...imported.names })) {
    const hasMoved = !known.names[file] || !imported.names[file];
    const outline = known.outlines.get(file) ?? imported.outlines.get(file) ?? NOTHING;
    for (const { hash, kind } of outline.statements) {
      const node = unit.statement(file, hash);
      const [ran, runs] = [known.effects.includes(node), imported.statements.has(node)];
      if (kind === "effect" && (known.grain === "module" ? hasMoved : ran !== runs)) yield [file, SESSION];
    }
  }
}

const own = (names: Record<string, string[]>, name: string): string[] | undefined =>
  Object.hasOwn(names, name) ? names[name] : undefined;
