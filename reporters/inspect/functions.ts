// The functions of a script that a call tree shows.
import { parse } from "@babel/parser";
import type { Position } from "../../protocol/inspect.ts";
import { childrenOf, entryOf, identifiersIn, isFunction, type Node } from "../../protocol/syntax.ts";
import type { Script } from "./script.ts";

export interface Shape {
  name: string;
  file: string;
  span: [number, number];
  /** In the compiled code: a position in the function itself, and one that each call passes first. */
  inside: Position;
  entry: Position;
  /** The entry is in a loop, so one call may pass it many times. */
  loopsFirst: boolean;
  parameters: string[];
  kind: "plain" | "constructor" | "async" | "generator";
}

const OPTIONS = {
  sourceType: "unambiguous",
  allowReturnOutsideFunction: true,
  errorRecovery: true,
  attachComment: false,
} as const;

export function functionsIn(script: Script): Shape[] {
  const [startLine, startColumn] = script.start;
  const positionOf = ({ line, column }: Node): Position => [
    line + startLine - 1,
    line === 1 ? column + startColumn : column,
  ];
  const shapes: Shape[] = [];
  const visit = (node: Node, outer: Node[]): void => {
    const name = isFunction(node) && !isFunction(node.body) && nameOf(node, outer);
    const entry = name && entryOf(node);
    // What a compiler added has no place in the source.
    const start =
      entry && (script.originalOf(positionOf(node.loc.start)) ?? script.originalOf(positionOf(entry.loc.start)));
    if (start && isFromSource(script, positionOf(node.loc.start), positionOf(entry.loc.start))) {
      const [line, column] = positionOf(node.loc.end);
      const end = script.originalOf([line, column - 1])?.position[0] ?? 0;
      const usesThis = /Method$/.test(node.type) && node.kind !== "constructor";
      shapes.push({
        ...{ name, file: start.file, span: [start.position[0], Math.max(start.position[0], end)] },
        inside: positionOf(node.body.loc.start),
        entry: positionOf(entry.loc.start),
        loopsFirst: /^(While|DoWhile|For|Labeled)Statement$/.test(entry.type),
        parameters: [
          ...(usesThis ? ["this"] : []),
          ...node.params.flatMap(identifiersIn).map((each: Node) => each.name),
        ],
        kind: node.generator ? "generator" : node.async ? "async" : node.kind === "constructor" ? node.kind : "plain",
      });
    }
    outer.push(node);
    for (const child of childrenOf(node)) visit(child, outer);
    outer.pop();
  };
  const program = parsed(script.text);
  if (program) visit(program, []);
  return shapes;
}

function parsed(text: string): Node {
  try {
    return parse(text, OPTIONS).program;
  } catch {
    return undefined; // syntax that is newer than the parser
  }
}

/** Added code on a line of the source's takes the position of whatever precedes it. */
const isFromSource = (script: Script, start: Position, entry: Position): boolean =>
  String(script.originalOf(start)?.position) !== String(script.originalOf(entry)?.position);

const keyOf = (key: Node): string | undefined => key?.name ?? key?.value ?? (key?.id && `#${key.id.name}`);

/** Nothing for a callback, whose calls count as those of the function that it works for. */
function nameOf(node: Node, outer: Node[]): string | undefined {
  const [parent, above] = [outer.at(-1), outer.at(-2)];
  const member = node.key ? node : parent.value === node ? parent : undefined;
  if (member) {
    const owner = /^Class/.test(member.type)
      ? outer.findLast(({ type }) => /^Class(Declaration|Expression)$/.test(type))
      : undefined;
    const className =
      owner?.id?.name.replace(/^_(?=[A-Z])/, "") ?? (owner && targetOf(outer[outer.indexOf(owner) - 1]));
    const key = keyOf(member.key);
    if (key === "Object.<anonymous>") return undefined; // Jest's wrapper
    return node.kind === "constructor" ? `new ${className ?? "class"}` : [className, key].filter(Boolean).join(".");
  }
  // As in `const Button = memo(() => …)`, where the result stands for the function.
  if (/^(Call|New)Expression$/.test(parent.type)) {
    const { callee } = parent;
    const isPlainCall =
      parent.type === "CallExpression" && (!callee.property || callee.property.name === "useCallback");
    const isWrapped = callee !== node && (isPlainCall || outer.filter(isFunction).length <= 1);
    return node.id?.name ?? (isWrapped ? targetOf(above) : undefined);
  }
  return node.id?.name ?? targetOf(parent) ?? (parent.type === "ExpressionStatement" ? undefined : "(anonymous)");
}

function targetOf(holder: Node): string | undefined {
  if (holder?.type === "VariableDeclarator") return holder.id.name?.replace(/^__vite_ssr_export_(default)__$/, "$1");
  return holder?.type === "AssignmentExpression" && !holder.left.computed
    ? (holder.left.name ?? keyOf(holder.left.property))
    : undefined;
}
