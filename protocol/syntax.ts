// The little of Babel's syntax trees that both Assay and a reporter need, to agree on where a run stops.

// biome-ignore lint/suspicious/noExplicitAny: one walk goes over every kind of node by its keys.
export type Node = any;

const FUNCTION = /^(Function(Declaration|Expression)|ArrowFunctionExpression|(Object|Class|ClassPrivate)Method)$/;
const ONLY_A_TYPE =
  /^(TS(InterfaceDeclaration|TypeAliasDeclaration|DeclareFunction|DeclareMethod|IndexSignature)|TypeAlias|OpaqueType|InterfaceDeclaration|Declare\w+)$/;

export const isFunction = (node: Node): boolean => FUNCTION.test(node.type);

export const isOnlyAType = (node: Node): boolean =>
  ONLY_A_TYPE.test(node.type) ||
  node.declare ||
  (node.abstract && node.key) ||
  /^type/.test(node.importKind ?? node.exportKind ?? "");

export const childrenOf = (node: Node): Node[] =>
  Object.values(node)
    .flat()
    .filter((each: Node) => typeof each?.type === "string");

/** The identifiers that a parameter or a declaration binds. */
export const identifiersIn = (pattern: Node): Node[] =>
  pattern?.type === "Identifier"
    ? [pattern]
    : [pattern?.properties, pattern?.elements, pattern?.value, pattern?.left, pattern?.argument, pattern?.parameter]
        .flat()
        .flatMap((each) => (each ? identifiersIn(each) : []));

/** The part of a statement that runs first. Its variables come earlier in the text, and are set later. */
export function firstPartOf(statement: Node): Node {
  if (/^For(In|Of)Statement$/.test(statement.type)) return statement.right;
  if (statement.type === "ForStatement" && statement.init) return firstPartOf(statement.init);
  if (statement.type === "TryStatement" && statement.block.body[0]) return firstPartOf(statement.block.body[0]);
  return (
    (statement.type === "VariableDeclaration" && statement.declarations.find(({ init }: Node) => init)?.init) ||
    statement
  );
}

const callsSuper = (node: Node): boolean =>
  node.callee?.type === "Super" || (!/^Class/.test(node.type) && childrenOf(node).some(callsSuper));

/** A constructor's statement that calls `super`. To read values before that, V8 sets `this`, and the call then throws. */
export const superCallIn = (fn: Node): Node =>
  fn.kind === "constructor" ? fn.body.body.findLast(callsSuper) : undefined;

/** The first statement of a function at which values can be read, or its body if that is an expression. */
export function firstStatementOf(fn: Node): Node {
  if (fn.body.type !== "BlockStatement") return fn.body;
  const statements: Node[] = fn.body.body;
  return statements.slice(statements.indexOf(superCallIn(fn)) + 1).find(runs);
}

const runs = (statement: Node): boolean =>
  !/^(FunctionDeclaration|EmptyStatement)$/.test(statement.type) &&
  !isOnlyAType(statement) &&
  !statement.declarations?.every(({ init }: Node) => !init);

export function entryOf(fn: Node): Node {
  const statement = firstStatementOf(fn);
  return statement && firstPartOf(statement);
}
