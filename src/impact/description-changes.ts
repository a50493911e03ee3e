// The units that an edit reaches when it changes only docstrings and annotations.

import type { Statement } from "../../protocol/uses.ts";
import type { Graph } from "./graph.ts";
import type { Knowledge } from "./knowledge.ts";
import { LIBRARIES, unit } from "./units.ts";

/** The class of an attribute. Any other name is its own owner. */
const ownerOf = (name: string): string => name.replace(/(?<=.)\.[^.]*$/, "");

export function unitsOfDescriptions(file: string, statements: Statement[], known: Knowledge, graph: Graph): string[] {
  const names = statements.flatMap(({ binds, kind }) => (kind === "effect" ? [] : binds));
  const effects = statements.some(({ kind }) => kind === "effect") ? [unit.module(file)] : [];
  if (known.grain === "function" && known.names[file]) return [...effects, ...readersOf(file, names, known, graph)];
  // Python evaluates annotations, and nothing shows what came of that in a module that only tests import.
  const unseen = known.grain === "file" || known.names[file] ? [] : statements;
  const products = unseen.flatMap((statement) => graph.links.productsOf(file, statement, true));
  return [...effects, ...products, ...names.flatMap((name) => passedOn(file, name))];
}

/** Any code that takes the name or its class as a value could read it. */
const passedOn = (file: string, name: string): string[] => [unit.name(file, name), unit.name(file, ownerOf(name))];

/** For a module in which the tracer sees whose description is read. */
function readersOf(file: string, names: string[], known: Knowledge, graph: Graph): string[] {
  const { functions = [], statements = [] } = known.outlines.get(file) ?? {};
  const keys = new Set(functions.map(({ key }) => key));
  const remembered = new Set(known.owners.get(LIBRARIES));
  const seen = names.flatMap((name) => {
    const isGlobal = name === ownerOf(name);
    const read = unit.description(keys.has(`${name}#1`) ? name : isGlobal ? file : ownerOf(name));
    // Few functions are passed on, so it costs little to allow for compiled code, which reads unseen.
    return isGlobal || remembered.has(read) ? [read, ...passedOn(file, name)] : read;
  });

  const described = new Set(names.flatMap((name) => [name, ownerOf(name)]));
  const definitions = statements.filter(({ binds }) => binds.some((name) => described.has(name)));
  const seeds = [
    ...[...described].map((name) => unit.value(file, name)),
    ...definitions.map(({ hash }) => unit.statement(file, hash)),
  ];
  const withinReach = graph.spread(
    seeds.map((seed) => [seed, ""]),
    true,
  );
  return [...seen, ...graph.blindReaders().filter((reader) => withinReach.has(reader))];
}
