// Hashes a piece of JavaScript without its types, and notes what it mentions.

import { createHash } from "node:crypto";
import { isFunction, isOnlyAType, type Node } from "../../../protocol/syntax.ts";
import type { FunctionOutline } from "../../../protocol/uses.ts";
import { stemsOf } from "../mentions.ts";

const NO_BEHAVIOUR = new Set(
  (
    "type start end loc range extra typeAnnotation returnType typeParameters typeArguments superTypeParameters " +
    "superTypeArguments implements accessibility readonly definite abstract override variance predicate shorthand"
  ).split(" "),
);
const CAST = /^(TS(As|Satisfies|NonNull|Instantiation)Expression|TSTypeAssertion|TypeCastExpression)$/;
const NAMES_A_MODULE = /^(mock|unmock|resolve|\w+Mock(FromModule)?|\w+Actual|unstable_mockModule)$/;
const READS_THE_WHOLE = /^(length|hasOwnProperty|propertyIsEnumerable)$/;

export const hashOf = (parts: unknown[]): string =>
  createHash("sha1").update(parts.join("\0")).digest("base64").slice(0, 10);

export const uncast = (node: Node): Node => (node && CAST.test(node.type) ? uncast(node.expression) : node);
export const nameOf = (key: Node): string => String(key?.name ?? key?.value ?? key?.id?.name ?? "");

/** The specifier of a `require` or an `import()`, or "" if it is worked out. Nothing for any other node. */
export function specifierOf(node: Node): string | undefined {
  const isLoad = node?.type === "CallExpression" && (node.callee.name === "require" || node.callee.type === "Import");
  return isLoad ? (node.arguments[0]?.type === "StringLiteral" ? node.arguments[0].value : "") : undefined;
}

/** The functions of one file, as its statements are gone through. */
export class Functions {
  readonly found: FunctionOutline[] = [];
  /** The bodies that a type checker need not look into from another file. */
  readonly typedBodies: [number, number][] = [];
  hasDecorators = false;
  private readonly counts = new Map<string, number>();

  add(node: Node, path: string): void {
    const count = (this.counts.get(path) ?? 0) + 1;
    this.counts.set(path, count);
    const syntax = new Syntax(this, path);
    syntax.add([node.params, node.body]);
    syntax.tokens.push(node.async, node.generator);
    this.found.push({ key: `${path}#${count}`, span: [node.start, node.end], ...syntax.result() });
    if (node.returnType || /^(constructor|set)$/.test(node.kind))
      this.typedBodies.push([node.body.start, node.body.end]);
  }
}

/** Takes in one function or statement. The functions inside it are outlined apart. */
export class Syntax {
  readonly tokens: unknown[] = [];
  readonly mentions = new Set<string>();
  /** How many parameters each function inside it has, which only `length` shows. */
  readonly lengths: number[] = [];

  constructor(
    private readonly functions: Functions,
    private path: string,
    private readonly countsLengths = true,
  ) {}

  result(): { hash: string; mentions: string[] } {
    const mentions = [...this.mentions].filter((each) => !this.mentions.has(`&${each}`));
    return { hash: hashOf([...this.tokens, ...(this.countsLengths ? this.lengths : [])]), mentions };
  }

  /** What is only called, or only has a property taken, is not taken `asValue`. */
  add(given: Node, asValue = true): void {
    if (Array.isArray(given)) {
      for (const each of given) if (!each || !isOnlyAType(each)) this.add(each, asValue);
      this.tokens.push("]");
      return;
    }
    const node = uncast(given);
    if (typeof node?.type !== "string") {
      this.tokens.push(JSON.stringify(node));
      return;
    }
    this.tokens.push(node.type);
    const mark = asValue ? "&" : "";
    if (node.type === "Identifier" || node.type === "JSXIdentifier") {
      this.tokens.push(node.name);
      this.mentions.add(/^(eval|exports)$/.test(node.name) && asValue ? "*" : mark + node.name);
      if (node.decorators) this.add(node.decorators);
    } else if (/MemberExpression$/.test(node.type) && !node.computed) {
      const name = nameOf(node.property);
      this.tokens.push(name, node.optional);
      this.mentions.add(`${mark}.${name}`);
      if (name === "glob" && node.object.type === "MetaProperty") this.mentions.add("./*").add("*");
      if (/^(require|import)(Actual|Mock)$/.test(name) || (name === "exports" && asValue)) this.mentions.add("*");
      this.add(node.object, READS_THE_WHOLE.test(name));
    } else if (isFunction(node)) this.addHeader(node);
    else this.addOther(node);
  }

  private addHeader(node: Node): void {
    const name = node.computed ? "" : nameOf(node.key ?? node.id);
    this.tokens.push(name, node.kind, node.static, node.async, node.generator);
    if (node.computed) this.add(node.key);
    this.add([node.decorators, ...node.params.map((each: Node) => each.decorators)].flat().filter(Boolean));
    const optional = node.params.findIndex(({ type }: Node) => type === "AssignmentPattern" || type === "RestElement");
    this.lengths.push(optional < 0 ? node.params.length : optional);
    this.functions.add(node, `${this.path}.${name}`);
  }

  private addOther(node: Node): void {
    const specifier = specifierOf(node);
    if (specifier !== undefined)
      for (const stem of specifier ? stemsOf(specifier) : ["*"]) this.mentions.add("*").add(`./${stem}`);
    // It fails once that module is gone.
    if (NAMES_A_MODULE.test(node.callee?.property?.name) && node.arguments[0]?.type === "StringLiteral")
      for (const stem of stemsOf(node.arguments[0].value)) this.mentions.add(`./${stem}`);
    // Vitest gives such a factory a way to import the real module.
    if (/^(mock|doMock)$/.test(node.callee?.property?.name) && node.arguments[1]?.params?.length)
      this.mentions.add("*");
    if (node.type === "TSExternalModuleReference") this.mentions.add("*");
    if (node.type === "Decorator") this.functions.hasDecorators = true;
    if (node.type === "JSXOpeningElement" || node.type === "JSXOpeningFragment") this.mentions.add("React");
    // It may name a variable of the environment, or an export.
    if (node.type === "StringLiteral" && /^\w{1,60}$/.test(node.value)) this.mentions.add(`&.${node.value}`);
    const outer = this.path;
    for (const key in node) {
      if (NO_BEHAVIOUR.has(key) || !Object.hasOwn(node, key)) continue;
      if (key === "optional" && node.type !== "OptionalCallExpression" && !node.object) continue;
      if (key === "key" && !node.computed) {
        this.tokens.push(nameOf(node.key));
        this.path = `${outer}.${nameOf(node.key)}`;
        if (node.value?.type === "Identifier") this.mentions.add(`.${nameOf(node.key)}`);
      } else this.add(node[key], key !== "callee" && !(key === "left" && node.operator === "="));
    }
    this.path = outer;
  }
}
