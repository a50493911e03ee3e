// How far a change spreads, along the links of one record and from a name to the code that could read it.

import type { Knowledge } from "./knowledge.ts";
import { Links } from "./links.ts";
import { ANY_ATTRIBUTE, attribute, isCondition, stemOf } from "./mentions.ts";
import { ANY_NAME, LIBRARIES, partsOf, SOME_DESCRIPTION, unit, unitOfState } from "./units.ts";

/** Each unit that is affected, with the words for the change that led to it. */
export type Causes = Map<string, string>;

const DESCRIBING = ["__doc__", "__annotations__"];

const isDunder = (name: string): boolean => /^__\w+__$/.test(name);

export class Graph {
  readonly links: Links;
  private readonly ways = new Map<string, Set<string> | undefined>();

  constructor(private readonly known: Knowledge) {
    this.links = new Links(known);
  }

  /** All that depends on the `seeds`. `isAfterImport`: they change while tests run. */
  spread(seeds: Iterable<readonly [string, string]>, isAfterImport = false): Causes {
    const causes: Causes = new Map();
    for (const [seed, cause] of seeds) if (!causes.has(seed)) causes.set(seed, cause);
    for (const [affected, cause] of causes) {
      const products = isAfterImport ? undefined : this.links.products.get(affected);
      for (const group of [this.dependentsOf(affected, isAfterImport), products ?? []])
        for (const each of group) if (!causes.has(each)) causes.set(each, cause);
    }
    return causes;
  }

  /** The tests, fixtures and statements that read descriptions without its being known whose. */
  blindReaders(): string[] {
    const seen = (this.links.dependents.get(SOME_DESCRIPTION) ?? []).flatMap(
      (list) => this.links.dependents.get(list) ?? [],
    );
    // The tracer sees only what functions read.
    const mentioning = DESCRIBING.flatMap(attribute).flatMap((mention) => this.links.dependents.get(mention) ?? []);
    return [...seen, ...mentioning.filter((node) => node.startsWith("statement\0"))];
  }

  private dependentsOf(affected: string, isAfterImport: boolean): string[] {
    const direct = this.links.dependents.get(affected) ?? [];
    const [kind, file = "", name = ""] = partsOf(affected);
    if (kind === "members" && this.known.grain !== "file")
      return [...direct, ANY_NAME, `@.${stemOf(file)}`, unit.collect(file), ...this.wholeModule(file)];
    if (kind === "holder")
      return [...(this.links.dependents.get(unit.name(file, name)) ?? []), ...this.readersOfHolder(file, name)];
    if (kind !== "value" && kind !== "name") return direct;
    const next = kind === "value" ? [...direct, unit.name(file, name)] : [...direct, unit.description(name)];
    if (!file || isCondition(name)) return next;
    if (this.known.grain === "file")
      return name.startsWith(".") ? [...next, ...this.usersOfExport(file, name, kind)] : next;
    if (isAfterImport && kind === "value") next.push(...this.sharers(file, name));
    if (!isAfterImport || !name.includes(".") || this.known.grain === "module") next.push(unit.members(file));
    if (name === "__doc__") next.push(unit.description(file));
    if (!name.includes("."))
      return next.concat(this.readersThroughModule(`${kind === "name" ? "&" : ""}.${name}`, file));
    return next.concat(this.usersOfAttribute(file, name, isAfterImport ? `altered ${kind}` : kind));
  }

  /** What only describes an export does not concern a function that has a property of its name, and uses no import. */
  private usersOfExport(file: string, name: string, change: "value" | "name"): string[] {
    const described = (this.links.dependents.get(`&${name}`) ?? []).filter(
      (node) => !this.links.withoutImports.has(node),
    );
    return [...(change === "value" ? attribute(name.slice(1)) : described), ANY_NAME, unit.members(file)];
  }

  /** The other ways to the objects in a name's value, which a test may have altered in place. */
  private sharers(file: string, name: string): string[] {
    const aliases = this.known.aliases?.[`${file}\0${name}`] ?? [];
    return [unit.part(file, name), ...aliases.map(unitOfState)];
  }

  private usersOfAttribute(file: string, name: string, change: `${"" | "altered "}${"value" | "name"}`): string[] {
    const dot = name.lastIndexOf(".");
    const [owner, last] = [name.slice(0, dot), name.slice(dot + 1)];
    const names = this.known.names[file];
    // No test has met a class that was not there.
    if (change === "altered name" || (names && !Object.hasOwn(names, owner))) return [];
    // Only code that uses a class of a test file can have one of its instances.
    const isInTestFile = this.known.owners.has(unit.collect(file));
    if (change === "altered value") return [...(isInTestFile ? [] : attribute(last)), unit.value(file, owner)];
    const kind = names?.[name]?.[0]?.[0];
    // Python looks special names up on the class itself.
    const mentions = isDunder(last) ? [] : change === "value" ? attribute(last) : [`&.${last}`];
    if (change === "name") {
      const isOnlyAnnotated = names && !kind && last !== "__doc__";
      const isRemembered = this.known.owners.get(LIBRARIES)?.includes(unit.description(owner));
      return isOnlyAnnotated && !isRemembered ? [unit.description(owner)] : [...mentions, unit.name(file, owner)];
    }
    // A library may read a class's data. A class's own hash tells of an attribute that comes or goes.
    if (!names || /[v?~]/.test(kind ?? "") || (kind ? isDunder(last) : isInTestFile))
      return [...mentions, unit.value(file, owner)];
    return kind ? mentions : [...mentions, ANY_ATTRIBUTE, unit.function(file, `${owner}.__getattr__#1`)];
  }

  private readersOfHolder(file: string, name: string): string[] {
    // It may be a list of modules, which is only looked into.
    const isAlias = this.known.outlines
      .get(file)
      ?.statements.every(({ kind, binds }) => kind === "alias" || !binds.includes(name));
    if (isAlias === false) return [unit.value(file, name)];
    return file && this.known.names[file] ? this.readersThroughModule(`&.${name}`, file) : [];
  }

  private wholeModule(file: string): string[] {
    return this.known.grain === "module" ? [unit.module(file)] : [];
  }

  /** Of the code that mentions an attribute, that which also has a way to this module. */
  private readersThroughModule(mention: string, file: string): string[] {
    const readers = this.links.dependents.get(mention) ?? [];
    if (readers.length > 0 && !this.ways.has(file)) this.ways.set(file, this.waysTo(file));
    const ways = this.ways.get(file);
    return readers.filter((node) => !ways || (this.links.mentioned.get(node)?.some((each) => ways.has(each)) ?? true));
  }

  /** Nothing if the module is kept in some value, from which any code could get it. */
  private waysTo(file: string): Set<string> | undefined {
    const ways = new Set(attribute(stemOf(file)));
    for (const [holder = "", name = ""] of (this.links.holders.get(file) ?? []).map(partsOf)) {
      const statements = this.known.outlines.get(holder)?.statements ?? [];
      if (statements.some(({ kind, binds }) => kind !== "alias" && binds.includes(name))) return undefined;
      for (const way of [unit.value(holder, name), unit.name(holder, name), ...attribute(name)]) ways.add(way);
    }
    return ways;
  }
}
