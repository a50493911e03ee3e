// Who depends on what, from one record. It reads no file.

import { basename, dirname, join } from "node:path";
import type { Code, Outline, Statement } from "../../protocol/uses.ts";
import { upwards } from "../system/files.ts";
import type { Knowledge } from "./knowledge.ts";
import { Specifiers } from "./specifiers.ts";
import {
  ANY_NAME,
  LIBRARIES,
  LOADED,
  partsOf,
  SESSION,
  SOME_DESCRIPTION,
  type Uses,
  unit,
  unitOfState,
} from "./units.ts";

/** Each unit that is affected, with the words for the change that led to it. */
export type Causes = Map<string, string>;

/** The name under which a file is imported. */
export function stemOf(file: string): string {
  const stem = basename(file).replace(/(?<=.)\.[^.]*$/, "");
  return stem === "__init__" || stem === "index" ? basename(dirname(file)) : stem;
}

/** Code that mentions an attribute of this name, whether or not as a value. */
export const attribute = (name: string): string[] => [`.${name}`, `&.${name}`];

/** Code that looks up attributes by names that it works out. */
const ANY_ATTRIBUTE = "<attributes>";

/** The tracer sees which. */
const SOME_MODULE = "<modules>";

const DESCRIBING = ["__doc__", "__annotations__"];

const isCondition = (name: string): boolean => /^&?<(?!members>|modules>|attributes>|loaded>)/.test(name);
const isDunder = (name: string): boolean => /^__\w+__$/.test(name);

function unitOfMention(file: string, mention: string): string {
  if (mention.startsWith(">")) return unit.imports(mention.slice(1));
  if (mention === "<members>") return unit.members(file);
  if ([ANY_NAME, ANY_ATTRIBUTE, LOADED].includes(mention) || /^[&@]?\./.test(mention)) return mention;
  return mention.startsWith("&") ? unit.name(file, mention.slice(1)) : unit.value(file, mention);
}

function add<Key>(lists: Map<Key, string[]>, key: Key, item: string): void {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}

export class Graph {
  private readonly dependents = new Map<string, string[]>();
  /** What a top-level statement alters. It has done so before any test runs. */
  private readonly products = new Map<string, string[]>();
  /** For the functions and statements of modules whose names are compared: the units that they mention. */
  private readonly mentioned = new Map<string, string[]>();
  /** By file, the names that hold that module, as `FILE\0NAME`. */
  private readonly holders = new Map<string, string[]>();
  private readonly ways = new Map<string, Set<string> | undefined>();
  /** The names whose value could not all be seen, by hash, which an object's aliases share. */
  private readonly opaque = new Map<string, string[]>();
  private readonly specifiers: Specifiers;

  constructor(private readonly known: Knowledge) {
    this.specifiers = new Specifiers(known.grain === "file" ? [...known.outlines.keys()] : []);
    for (const [file, names] of Object.entries(known.names)) this.addNames(file, names);
    for (const [file, outline] of known.outlines) this.addOutline(file, outline);
    for (const [name, { holds = [] }] of known.state) this.addState(name, holds);
    const owners = new Map<Uses, string[]>();
    for (const [owner, uses] of known.owners) add(owners, uses, owner);
    for (const [test, { uses }] of known.tests) add(owners, uses, test);
    for (const [index, [uses, group]] of [...owners].entries()) {
      const list = `list of uses ${index}`;
      this.dependents.set(list, group);
      for (const each of uses) this.link(each, list);
    }
  }

  /** All that depends on the `seeds`. `isAfterImport`: they change while tests run. */
  spread(seeds: Iterable<readonly [string, string]>, isAfterImport = false): Causes {
    const causes: Causes = new Map();
    for (const [seed, cause] of seeds) if (!causes.has(seed)) causes.set(seed, cause);
    for (const [affected, cause] of causes) {
      const products = isAfterImport ? undefined : this.products.get(affected);
      for (const group of [this.dependentsOf(affected, isAfterImport), products ?? []])
        for (const each of group) if (!causes.has(each)) causes.set(each, cause);
    }
    return causes;
  }

  /** The tests, fixtures and statements that read descriptions without its being known whose. */
  blindReaders(): string[] {
    const seen = (this.dependents.get(SOME_DESCRIPTION) ?? []).flatMap((list) => this.dependents.get(list) ?? []);
    // The tracer sees only what functions read.
    const mentioning = DESCRIBING.flatMap(attribute).flatMap((mention) => this.dependents.get(mention) ?? []);
    return [...seen, ...mentioning.filter((node) => node.startsWith("statement\0"))];
  }

  /** What changes with a statement, beyond what comparing names will show. `isEdited`: its own text differs. */
  productsOf(file: string, statement: Statement, isEdited: boolean, names = this.known.names[file]): string[] {
    const { binds, kind, mentions } = statement;
    if (this.known.grain === "file")
      return kind === "effect" ? [unit.module(file)] : binds.map((name) => unit.value(file, name));
    const kindOf = (name: string): string | undefined => names?.[name]?.[0]?.[0];
    // Whatever keeps that function is outside the project.
    const isKeptElsewhere = kind === "decorated" && binds.some((name) => kindOf(name) === "b");
    const isEarly = this.known.grain === "module" || this.known.effects.includes(unit.statement(file, statement.hash));
    if (isKeptElsewhere || (kind === "effect" && (isEdited || isEarly))) return [SESSION];
    const isUnseen = isEdited || !names || kind === "conditional";
    const altered = mentions.map((mention) => mention.replace("&", "")).filter((name) => kindOf(name) === "?");
    // One that a test ran has acted on what it mentions.
    const subjects =
      kind === "effect" ? mentions.map((each) => each.replace("&", "")).filter((each) => /^\w+$/.test(each)) : [];
    const touched = [...binds, ...altered];
    return [
      ...binds.map((name) => (isUnseen || /[?~]/.test(kindOf(name) ?? "") ? unit.value : unit.name)(file, name)),
      ...subjects.map((name) => unit.value(file, name)),
      ...touched.flatMap((name) => this.opaque.get(this.known.names[file]?.[name]?.[0] ?? "") ?? []),
      unit.module(file),
      // Only the first test to import it was seen to.
      ...(names ? [] : [unit.imports(`.${stemOf(file)}`)]),
    ];
  }

  private link(from: string, to: string): void {
    add(this.dependents, from, to);
  }

  private addNames(file: string, names: Record<string, string[]>): void {
    const isByModule = this.known.grain === "module";
    for (const [name, [hash = "", ...holds]] of Object.entries(names)) {
      if (/^[?~]/.test(hash)) add(this.opaque, hash, unit.value(file, name));
      for (const [source = "", held] of holds.map(partsOf)) {
        if (isByModule && file) this.link(unit.module(source), unit.module(file));
        if (held === undefined) {
          this.link(unit.members(source), unit.holder(file, name));
          if (file) add(this.holders, source, `${file}\0${name}`);
        } else {
          this.link(unit.value(source, held), unit.value(file, name));
          this.link(unit.name(source, held), unit.name(file, name));
        }
      }
    }
    if (file) return;
    for (const name of ["process", "hooks"]) this.link(unit.value("", name), SESSION);
    for (const owner of this.known.owners.keys())
      if (owner.startsWith("collect\0")) this.link(unit.name("", "plugins"), owner);
  }

  /** A value that one test left behind may be of a class that a later test does not mention. */
  private addState(name: string, holds: Uses): void {
    for (const [file = "", held] of holds.map(partsOf)) {
      // Importing a module sets it on its package.
      if (held === undefined && name.endsWith(`\0${stemOf(file)}`)) continue;
      const isWhole = held === undefined || this.known.grain === "module";
      this.link(isWhole ? unit.module(file) : unit.value(file, held), unitOfState(name));
    }
  }

  private addOutline(file: string, { functions, statements }: Outline): void {
    const { grain, names, owners } = this.known;
    if (grain === "module") this.addModule(file, [...functions, ...statements], statements);
    const open: { node: string; end: number }[] = [];
    for (const each of grain === "module" ? [] : functions.toSorted((a, b) => a.span[0] - b.span[0])) {
      const node = unit.function(file, each.key);
      this.addMentions(file, node, each.mentions);
      // A function that ran on import may have chosen between inner ones that look alike.
      while ((open.at(-1)?.end ?? Infinity) < each.span[1]) open.pop();
      for (const outer of grain === "function" ? open.slice(-1) : []) {
        this.link(outer.node, node);
        // It also sees what the outer one imports.
        this.mentioned.get(node)?.push(...(this.mentioned.get(outer.node) ?? []));
      }
      open.push({ node, end: each.span[1] });
    }
    for (const statement of statements) {
      const node = unit.statement(file, statement.hash);
      if (statement.passesOn)
        for (const each of this.exportsOf(file, statement.loads ?? "")) this.link(each, unit.members(file));
      if (statement.kind === "alias") {
        if (!names[file]) this.addAlias(file, statement);
        continue;
      }
      const hasRun = grain !== "function" || owners.has(node);
      // Where names are compared, a statement that begins to run is seen to.
      if (!hasRun && names[file]) continue;
      this.addMentions(file, node, hasRun ? statement.mentions : statement.mentions.filter(isCondition));
      this.products.set(node, this.productsOf(file, statement, false));
    }
  }

  private addMentions(file: string, node: string, mentions: string[]): void {
    const units = mentions.map((mention) => unitOfMention(file, mention));
    for (const each of units) this.link(each, node);
    if (this.known.names[file]) this.mentioned.set(node, units);
  }

  private addAlias(file: string, { binds, mentions }: Statement): void {
    if (binds.length === 0) for (const mention of mentions) this.link(mention, unit.module(file));
    for (const name of binds) {
      for (const mention of mentions.map((each) => each.replace("&", ""))) {
        if (mention.startsWith(ANY_NAME)) {
          for (const each of this.exportsOf(file, mention.slice(1))) this.link(each, unit.name(file, name));
          continue;
        }
        this.link(unitOfMention(file, mention), unit.value(file, name));
        this.link(unitOfMention(file, `&${mention}`), unit.name(file, name));
        if (this.known.grain === "file") this.link(unit.imports(mention), unit.module(file));
        else if (mention.startsWith(">"))
          for (const each of [unit.module(file), unit.imports(`.${stemOf(file)}`)])
            this.link(unitOfMention(file, mention), each);
        // In Python, it may stand for a module.
        else this.link(`@${mention}`, unit.holder(file, name));
      }
    }
  }

  /** All the names of the module that a specifier stands for. */
  private exportsOf(importer: string, specifier: string): string[] {
    return this.specifiers.filesFor(importer, specifier)?.map(unit.members) ?? [ANY_NAME];
  }

  /** Without calls to follow, a module depends on its packages, and on every module whose name it spells. */
  private addModule(file: string, code: Code[], statements: Statement[]): void {
    const self = unit.module(file);
    const mentions = new Set(code.flatMap((each) => each.mentions.map((mention) => mention.replace(/^[&>]/, ""))));
    for (const mention of mentions) {
      if (mention.startsWith(".")) this.link(unit.imports(mention), self);
      // An environment variable is among the strings.
      if (/^\.[A-Z]/.test(mention)) this.link(`variable\0${mention}`, self);
    }
    if ([ANY_NAME, SOME_MODULE, ".import_module"].some((each) => mentions.has(each))) this.link(ANY_NAME, self);
    this.link(self, unit.imports(`.${stemOf(file)}`));
    for (const folder of upwards(dirname(file))) this.link(unit.module(join(folder, "__init__.py")), self);
    const defined = statements.flatMap(({ kind, binds }) => (kind === "alias" ? [] : binds));
    this.products.set(
      self,
      defined.filter((name) => !name.includes(".")).map((name) => unit.value(file, name)),
    );
  }

  private dependentsOf(affected: string, isAfterImport: boolean): string[] {
    const direct = this.dependents.get(affected) ?? [];
    const [kind, file = "", name = ""] = partsOf(affected);
    if (kind === "members" && this.known.grain !== "file")
      return [...direct, ANY_NAME, `@.${stemOf(file)}`, unit.collect(file), ...this.wholeModule(file)];
    if (kind === "holder")
      return [...(this.dependents.get(unit.name(file, name)) ?? []), ...this.readersOfHolder(file, name)];
    if (kind !== "value" && kind !== "name") return direct;
    const next = kind === "value" ? [...direct, unit.name(file, name)] : [...direct, unit.description(name)];
    if (!file || isCondition(name)) return next;
    const marked = (last: string): string => `${kind === "name" ? "&" : ""}.${last}`;
    if (this.known.grain === "file")
      return name.startsWith(".") ? [...next, marked(name.slice(1)), ANY_NAME, unit.members(file)] : next;
    if (isAfterImport && kind === "value") next.push(...this.sharers(file, name));
    if (!isAfterImport || !name.includes(".") || this.known.grain === "module") next.push(unit.members(file));
    if (name === "__doc__") next.push(unit.description(file));
    if (!name.includes(".")) return next.concat(this.readersThroughModule(marked(name), file));
    return next.concat(this.usersOfAttribute(file, name, isAfterImport ? `altered ${kind}` : kind));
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
    if (change === "altered value") return [...attribute(last), unit.value(file, owner)];
    const kind = names?.[name]?.[0]?.[0];
    // Python looks special names up on the class itself.
    const mentions = isDunder(last) ? [] : change === "value" ? attribute(last) : [`&.${last}`];
    if (change === "name") {
      const isOnlyAnnotated = names && !kind && last !== "__doc__";
      const isRemembered = this.known.owners.get(LIBRARIES)?.includes(unit.description(owner));
      return isOnlyAnnotated && !isRemembered ? [unit.description(owner)] : [...mentions, unit.name(file, owner)];
    }
    // A library may read a class's data. A class's own hash tells of an attribute that comes or goes.
    if (!names || /[v?~]/.test(kind ?? "") || (kind && isDunder(last))) return [...mentions, unit.value(file, owner)];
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
    const readers = this.dependents.get(mention) ?? [];
    if (readers.length > 0 && !this.ways.has(file)) this.ways.set(file, this.waysTo(file));
    const ways = this.ways.get(file);
    return readers.filter((node) => !ways || (this.mentioned.get(node)?.some((each) => ways.has(each)) ?? true));
  }

  /** Nothing if the module is kept in some value, from which any code could get it. */
  private waysTo(file: string): Set<string> | undefined {
    const ways = new Set(attribute(stemOf(file)));
    for (const [holder = "", name = ""] of (this.holders.get(file) ?? []).map(partsOf)) {
      const statements = this.known.outlines.get(holder)?.statements ?? [];
      if (statements.some(({ kind, binds }) => kind !== "alias" && binds.includes(name))) return undefined;
      for (const way of [unit.value(holder, name), unit.name(holder, name), ...attribute(name)]) ways.add(way);
    }
    return ways;
  }
}
