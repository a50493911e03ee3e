// The variables that can be seen from a place in a JavaScript or TypeScript source.

import type { Binding, Position, Variable } from "../../../protocol/inspect.ts";
import { childrenOf, identifiersIn, isFunction, isOnlyAType, type Node } from "../../../protocol/syntax.ts";

export const STATEMENT = /(Statement|Declaration)$|^(CatchClause|SwitchCase|Class(Private)?Property)$/;
const MOST_VARIABLES = 60;

/** A node, after those around it. */
export type Path = Node[];

export const startOf = ({ loc: { start } }: Node): Position => [start.line, start.column];
export const endOf = ({ loc: { end } }: Node): Position => [end.line, end.column];

export function* walk(path: Path, enters: (node: Node) => unknown): Generator<Path> {
  yield path;
  for (const child of childrenOf(path.at(-1)))
    if (!isOnlyAType(child) && !/Type(Annotation|Parameter)/.test(child.type) && enters(child))
      yield* walk([...path, child], enters);
}

/** Whether an identifier is a name, and not a property's key. */
function isReference(path: Path): boolean {
  const [node, parent] = [path.at(-1), path.at(-2)];
  const isKey = (parent?.property === node || parent?.key === node) && !parent.computed;
  return node.type === "ThisExpression" || (node.type === "Identifier" && !isKey);
}

const nameOf = (node: Node): string => node.name ?? "this";

/** The names that can be seen from a node. */
export class Scope {
  /** By name, innermost first: its identifier, and whether the function around the node declares it. */
  private readonly declared = new Map<string, { id: Node; isOwn: boolean }>();
  private readonly node: Node;

  constructor(private readonly path: Path) {
    this.node = path.at(-1);
    const own = Math.max(path.findLastIndex(isFunction), 0);
    for (const [index, outer] of [...path.entries()].slice(0, -1).reverse()) {
      const isOwn = index >= own && own > 0;
      for (const id of declaredBy(outer)) if (!this.declared.has(id.name)) this.declared.set(id.name, { id, isOwn });
    }
  }

  binding(name: string): Binding | undefined {
    const found = this.declared.get(name);
    if (!found) return undefined;
    // A compiler drops an import's own line, and may keep an export only as a property.
    const uses = found.isOwn ? [] : this.usesOf(name);
    return { name, at: startOf(uses[0] ?? found.id), key: this.keyOf(found.id) };
  }

  private keyOf(id: Node): string | undefined {
    const statements: Node[] = this.path[0].body;
    const specifier = statements.flatMap((each) => each.specifiers ?? []).find(({ local }) => local === id);
    if (specifier) return specifier.type === "ImportDefaultSpecifier" ? "default" : specifier.imported?.name;
    const isExported = statements.some(({ declaration: held }) => held?.start <= id.start && id.end <= held.end);
    return isExported && declaredBy(this.path[0]).includes(id) ? id.name : undefined;
  }

  /** Those that the statement uses come first. One that is not set yet is left out. */
  variables(statement: Node): Variable[] {
    const used = new Map<string, Set<string>>();
    const isHeader = (node: Node): boolean => !STATEMENT.test(node.type) || node.type === "VariableDeclaration";
    for (const path of walk([statement], isHeader)) {
      if (!isReference(path)) continue;
      const paths = used.get(nameOf(path.at(-1))) ?? new Set();
      used.set(nameOf(path.at(-1)), propertiesAfter(path) ? paths.add(propertiesAfter(path)) : paths);
    }
    const own = [...this.declared]
      .filter(([, { isOwn }]) => isOwn)
      .sort(([, one], [, other]) => one.id.start - other.id.start);
    const names = new Set([...used.keys(), ...own.map(([name]) => name), ...this.closedOver(), "this"]);
    const variables = [...names].flatMap((name): Variable[] => {
      const paths = [...(used.get(name) ?? [])];
      if (name === "this") return [{ name, paths }, ...this.privateFields()];
      const { id, isOwn } = this.declared.get(name) ?? {};
      if (!id || (isOwn && id.start >= this.node.start)) return [];
      return [{ name, ...this.binding(name), isOuter: !isOwn, paths }];
    });
    return variables.slice(0, MOST_VARIABLES);
  }

  /** The variables of outer functions that this one uses. */
  private closedOver(): string[] {
    const [outermost, fn] = [this.path.find(isFunction), this.path.findLast(isFunction)];
    if (outermost === fn) return [];
    const names = [...walk([fn], () => true)].filter(isReference).map((path) => nameOf(path.at(-1)));
    const isInside = (id: Node): boolean => id?.start >= outermost.start && id.end <= outermost.end;
    return names.filter((name) => isInside(this.declared.get(name)?.id));
  }

  private privateFields(): Variable[] {
    const members: Node[] = this.path.findLast(({ type }) => type === "ClassBody")?.body ?? [];
    const fields = members.filter((each) => each.type === "ClassPrivateProperty" && !each.static);
    return fields.map(({ key }) => ({ name: `this.#${key.id.name}`, isOuter: true }));
  }

  /** The nearest first. */
  private usesOf(name: string): Node[] {
    const { id } = this.declared.get(name) ?? {};
    const [program] = this.path;
    const shadows = (node: Node): boolean =>
      !this.path.includes(node) && declaredBy(node).some((each) => each.name === name && each !== id);
    const paths = [...walk([program], (node) => node.type !== "ImportDeclaration" && !shadows(node))];
    const uses = paths.filter(
      (path) =>
        path.at(-1).name === name &&
        isReference(path) &&
        path.at(-1) !== id &&
        !path.at(-2).shorthand &&
        !/^Export/.test(path.at(-2).type),
    );
    return uses
      .map((path) => path.at(-1))
      .sort((one, other) => Math.abs(one.start - this.node.start) - Math.abs(other.start - this.node.start));
  }
}

/** The identifiers that a node declares for the code in it. */
function declaredBy(node: Node): Node[] {
  const direct: Node[] = [node.init, node.left, node.consequent, Array.isArray(node.body) ? node.body : []].flat();
  const declarations = direct.map((each) => each?.declaration ?? each).filter(Boolean);
  const hoisted =
    isFunction(node) || node.type === "Program"
      ? [...walk([node], (each) => !isFunction(each))].map((path) => path.at(-1)).filter(({ kind }) => kind === "var")
      : [];
  const patterns = [
    ...[node.params ?? [], node.param ?? []].flat(),
    ...[...declarations, ...hoisted].flatMap((each) =>
      /^(Function|Class|TSEnum)Declaration$/.test(each.type)
        ? each.id
        : (each.declarations?.map(({ id }: Node) => id) ?? []),
    ),
  ];
  const imported = declarations.flatMap((each) =>
    each.type === "ImportDeclaration" ? each.specifiers.map(({ local }: Node) => local) : [],
  );
  return [...patterns.flatMap(identifiersIn), ...imported];
}

/** The `b.c` of `a.b.c`, for the path to `a`. */
function propertiesAfter(path: Path): string {
  const keys: string[] = [];
  for (let index = path.length - 2; index >= 0; index--) {
    const { object, property, computed } = path[index];
    if (object !== path[index + 1] || computed || !property.name) break;
    keys.push(property.name);
  }
  return keys.join(".");
}
