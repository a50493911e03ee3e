// What depends directly on what, from one record. It reads no file.

import { dirname, join } from "node:path";
import type { Code, Outline, Statement } from "../../protocol/uses.ts";
import { upwards } from "../system/files.ts";
import { Imports } from "./javascript/imports.ts";
import type { Knowledge } from "./knowledge.ts";
import { isCondition, SOME_MODULE, stemOf, unitOfMention } from "./mentions.ts";
import { ANY_NAME, partsOf, SESSION, type Uses, unit, unitOfState } from "./units.ts";

function add<Key>(lists: Map<Key, string[]>, key: Key, item: string): void {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}

export class Links {
  readonly dependents = new Map<string, string[]>();
  /** What a top-level statement alters. It has done so before any test runs. */
  readonly products = new Map<string, string[]>();
  /** For the functions and statements of modules whose names are compared: the units that they mention. */
  readonly mentioned = new Map<string, string[]>();
  /** By file, the names that hold that module, as `FILE\0NAME`. */
  readonly holders = new Map<string, string[]>();
  /** The names whose value could not all be seen, by hash, which an object's aliases share. */
  private readonly opaque = new Map<string, string[]>();
  private readonly imports: Imports;
  /** The JavaScript functions that mention no import. */
  readonly withoutImports = new Set<string>();

  constructor(private readonly known: Knowledge) {
    this.imports = new Imports(known.outlines);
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
    const imported = new Set(["exports", ...statements.flatMap(({ from, binds }) => (from ? binds : []))]);
    const open: { node: string; end: number }[] = [];
    for (const each of grain === "module" ? [] : functions.toSorted((a, b) => a.span[0] - b.span[0])) {
      const node = unit.function(file, each.key);
      this.addMentions(file, node, each.mentions);
      if (grain === "file" && !each.mentions.some((mention) => imported.has(mention.replace("&", ""))))
        this.withoutImports.add(node);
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
        for (const each of this.imports.allExports(file, statement)) this.link(each, unit.members(file));
      if (statement.kind === "alias") {
        if (grain === "file") this.addJavaScriptAlias(file, statement);
        else if (!names[file]) this.addPythonAlias(file, statement);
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

  private addJavaScriptAlias(file: string, statement: Statement): void {
    const [name] = statement.binds;
    for (const mention of statement.mentions) {
      if (name === undefined) this.link(mention, unit.module(file));
      else if (mention === ANY_NAME)
        for (const each of this.imports.allExports(file, statement)) this.link(each, unit.name(file, name));
      else {
        const exporters = this.imports.exporters(file, statement, mention);
        for (const each of exporters?.map((from) => unit.value(from, mention)) ?? [unitOfMention(file, mention)])
          this.link(each, unit.value(file, name));
        for (const each of exporters?.map((from) => unit.name(from, mention)) ?? [unitOfMention(file, `&${mention}`)])
          this.link(each, unit.name(file, name));
        this.link(unit.imports(mention), unit.module(file));
      }
    }
  }

  /** For a module whose names are not compared. */
  private addPythonAlias(file: string, { binds, mentions }: Statement): void {
    for (const name of binds) {
      for (const mention of mentions.map((each) => each.replace("&", ""))) {
        this.link(unitOfMention(file, mention), unit.value(file, name));
        this.link(unitOfMention(file, `&${mention}`), unit.name(file, name));
        if (mention.startsWith(">"))
          for (const each of [unit.module(file), unit.imports(`.${stemOf(file)}`)])
            this.link(unitOfMention(file, mention), each);
        // It may stand for a module.
        else this.link(`@${mention}`, unit.holder(file, name));
      }
    }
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
}
