// A JavaScript or TypeScript file as hashes of its functions and top-level statements.

import { identifiersIn, isOnlyAType, type Node } from "../../../protocol/syntax.ts";
import type { Outline, Statement } from "../../../protocol/uses.ts";
import { attempt } from "../../system/files.ts";
import { stemsOf } from "../mentions.ts";
import { parseSource } from "./parse.ts";
import { isPure } from "./purity.ts";
import { Functions, hashOf, nameOf, Syntax, specifierOf, uncast } from "./syntax.ts";

/** Comments that a compiler obeys. */
const PRAGMA = /@(jsx|flow|vite|vitest|jest)|^\/ *<reference/;

/** Null if it does not parse. */
export const outlineOf = (file: string, text: string): Outline | null =>
  attempt(() => new Outliner(parseSource(file, text), text).result()) ?? null;

const namesIn = (pattern: Node): string[] => identifiersIn(pattern).map(({ name }) => name);

/** The `a` of `exports.a` and `module.exports.a`, and "" for `module.exports` itself. */
function commonExport(node: Node): string | undefined {
  if (node?.type !== "MemberExpression" || node.computed) return undefined;
  if (node.object.name === "module") return node.property.name === "exports" ? "" : undefined;
  return node.object.name === "exports" || commonExport(node.object) === "" ? node.property.name : undefined;
}

class Outliner {
  private readonly functions = new Functions();
  private readonly statements: Statement[] = [];
  /** The names that it has declared so far, without those that it imports. */
  private readonly own = new Set<string>();
  /** Those of them whose value is the same wherever it loads. */
  private readonly settled = new Set<string>();
  /** By specifier, the names that it is imported as. */
  private readonly imports = new Map<string, { statement: Statement; names: string[] }>();
  private readonly body: Node[];

  constructor(
    private readonly tree: Node,
    private readonly text: string,
  ) {
    this.body = tree.program.body;
  }

  result(): Outline {
    const code = this.body.filter((node) => !isOnlyAType(node));
    for (const node of code.map((each) => each.declaration ?? each))
      if (node.type === "FunctionDeclaration" && node.id)
        for (const names of [this.own, this.settled]) names.add(node.id.name);
    for (const node of code) this.add(node);

    const types = this.body.flatMap((node) => this.typesOf(node));
    const { program, comments } = this.tree;
    const pragmas = comments.map(({ value }: Node) => value).filter((value: string) => PRAGMA.test(value));
    const directives = program.directives.map(({ value }: Node) => value.value);
    // Decorators may be told the types.
    const context = [...pragmas, ...directives, ...(this.functions.hasDecorators ? types : [])];
    if (context.length > 0) this.statements.push({ hash: hashOf(context), kind: "effect", binds: [], mentions: [] });

    // TypeScript drops an import that only types use, so the first use of it as a value begins to load the module.
    const all = [...this.functions.found, ...this.statements];
    const mentioned = new Set(all.flatMap(({ mentions }) => mentions.map((each) => each.replace("&", ""))));
    for (const { statement, names } of this.imports.values())
      statement.hash = hashOf([statement.hash, names.length === 0 || names.some((name) => mentioned.has(name))]);
    const hasDefault = code.some(({ type }) => type === "ExportDefaultDeclaration");
    return { functions: this.functions.found, statements: this.statements, types, hasDefault: hasDefault || undefined };
  }

  /** Its text without the bodies that have a declared type. A name that is imported or exported counts alone. */
  private typesOf(node: Node): string[] {
    if (node.specifiers?.length)
      return node.specifiers.map((each: Node) => hashOf([node.source?.value, this.text.slice(each.start, each.end)]));
    const bodies = this.functions.typedBodies.filter(([start, end]) => start >= node.start && end <= node.end);
    const parts: string[] = [];
    let position = node.start;
    const comments = this.tree.comments.filter(({ start, end }: Node) => start >= node.start && end <= node.end);
    const holes = [...bodies, ...comments.map(({ start, end }: Node) => [start, end])].sort((a, b) => a[0] - b[0]);
    for (const [start, end] of holes) {
      if (start >= position) parts.push(this.text.slice(position, start));
      position = Math.max(position, end);
    }
    return [hashOf([[...parts, this.text.slice(position, node.end)].join("").replace(/\s+/g, " ")])];
  }

  private add(node: Node): void {
    if (node.source) this.addImport(node);
    else if (node.type === "ExportNamedDeclaration") {
      const names = node.declaration && !isOnlyAType(node.declaration) ? this.addDeclaration(node.declaration) : [];
      for (const name of names) this.addAlias(`.${name}`, name);
      for (const each of node.specifiers)
        if (!isOnlyAType(each)) this.addAlias(`.${nameOf(each.exported)}`, each.local.name);
    } else if (node.type === "ExportDefaultDeclaration") {
      if (isOnlyAType(node.declaration)) return;
      const [name] =
        /Declaration$/.test(node.declaration.type) && node.declaration.id ? this.addDeclaration(node.declaration) : [];
      const imported = [...this.imports.values()]
        .flatMap(({ names }) => names)
        .find((each) => each === node.declaration.name);
      if (name ?? imported) this.addAlias(".default", name ?? node.declaration.name);
      else this.addValue([".default"], node.declaration);
    } else if (node.expression?.operator === "=" && commonExport(node.expression.left) !== undefined)
      this.addCommonExport(node.expression);
    else this.addDeclaration(node);
  }

  /** Gives the names that it declares. */
  private addDeclaration(node: Node): string[] {
    if (node.type !== "VariableDeclaration") {
      const names = namesIn(node.id);
      if (node.type !== "EmptyStatement") this.addValue(names, node, names.length === 0);
      return names;
    }
    return node.declarations.flatMap((each: Node) => {
      const names = namesIn(each.id);
      if (!this.addRequire(each)) {
        if (each.id.type === "Identifier") this.addValue(names, each.init, false, node.kind);
        else this.addValue(names, each, true, node.kind);
      }
      return names;
    });
  }

  private addValue(binds: string[], node: Node, hasEffect = false, ...tokens: unknown[]): void {
    const kind = hasEffect || !isPure(node, this.own, this.settled) ? "effect" : undefined;
    const isSettled = /^Class/.test(node?.type) || (!kind && isPure(node, this.settled, this.settled));
    for (const name of binds) for (const names of isSettled ? [this.own, this.settled] : [this.own]) names.add(name);
    const syntax = new Syntax(this.functions, binds.join(), false);
    syntax.tokens.push(binds, kind, ...tokens);
    syntax.add(node);
    this.statements.push({ ...syntax.result(), description: hashOf(syntax.lengths), binds, kind });
  }

  private addAlias(name: string, mention: string, from?: string): void {
    this.statements.push({
      hash: hashOf([name, mention, from]),
      kind: "alias",
      binds: [name],
      mentions: [mention],
      from,
    });
  }

  private addLoad(specifier: string, ...tokens: unknown[]): Statement {
    const hash = hashOf(["loads", specifier, ...tokens]);
    const statement = { hash, loads: specifier, binds: [], mentions: [] };
    // A file that comes or goes may now be the one that it finds.
    const finds: Statement = {
      hash: hashOf([hash]),
      kind: "alias",
      binds: [],
      mentions: stemsOf(specifier).map((stem) => `./${stem}`),
    };
    this.statements.push(statement, finds);
    return statement;
  }

  private addImport(node: Node): void {
    const from: string = node.source.value;
    const specifiers = (node.specifiers ?? []).filter((each: Node) => !isOnlyAType(each));
    const attributes = (node.attributes ?? []).map(({ key, value }: Node) => [nameOf(key), value.value]);
    if (node.type !== "ImportDeclaration" || node.specifiers.length === 0)
      this.addLoad(from, node.type, attributes).passesOn = node.type === "ExportAllDeclaration" || undefined;
    else {
      const known = this.imports.get(from) ?? { statement: this.addLoad(from, attributes), names: [] };
      this.imports.set(from, {
        ...known,
        names: [...known.names, "", ...specifiers.map(({ local }: Node) => local.name)],
      });
    }
    for (const { type, local, imported, exported } of specifiers) {
      const original = /Default/.test(type) ? "default" : nameOf(imported ?? local);
      this.addAlias(
        exported ? `.${nameOf(exported)}` : local.name,
        /Namespace/.test(type) ? "*" : `.${original}`,
        from,
      );
      // From CommonJS, the default export is all of them.
      if (original === "default" && !/Namespace/.test(type)) this.statements.at(-1)?.mentions.push("*");
    }
  }

  /** Says whether it was a plain `require`. */
  private addRequire({ id, init }: Node): boolean {
    const from = specifierOf(uncast(init));
    const isPlain = (each: Node): boolean => each.value?.type === "Identifier" && !each.computed;
    if (!from || init.callee?.name !== "require" || !(id.type === "Identifier" || id.properties?.every(isPlain)))
      return false;
    if (!this.statements.some(({ loads }) => loads === from)) this.addLoad(from);
    if (id.type === "Identifier") this.addAlias(id.name, "*", from);
    else for (const { key, value } of id.properties) this.addAlias(value.name, `.${nameOf(key)}`, from);
    return true;
  }

  private addCommonExport(assignment: Node): void {
    const [name, value] = [commonExport(assignment.left), uncast(assignment.right)];
    const isTable =
      value.type === "ObjectExpression" && value.properties.every((each: Node) => each.key && !each.computed);
    if (name) this.addExport(name, value);
    // Through `this`, a method reaches all the others.
    else if (!isTable || /\bthis\b/.test(this.text.slice(value.start, value.end))) this.addValue([], assignment, true);
    else {
      // For an `import`, Node finds the names only as far as the first that has a value spelled out.
      const last = value.properties.slice(0, -1).find((each: Node) => each.value?.type !== "Identifier");
      this.addValue([], null, true, "module.exports", last && nameOf(last.key));
      for (const each of value.properties) this.addExport(nameOf(each.key), each.value ?? each);
    }
  }

  private addExport(name: string, value: Node): void {
    if (value.type === "Identifier") this.addAlias(`.${name}`, value.name);
    else {
      this.addValue([`.${name}`], value);
      const isMethod = value.type === "FunctionExpression" && /\bthis\[/.test(this.text.slice(value.start, value.end));
      if (isMethod) this.functions.found.at(-1)?.mentions.push("<members>");
    }
  }
}
