// Tells the code that an edit left as it was, apart from its types, comments and layout.

import { isFunction, type Node } from "../../../../protocol/syntax.ts";
import { parseSource } from "../../../impact/javascript/parse.ts";
import { Functions, hashOf, nameOf, Syntax } from "../../../impact/javascript/syntax.ts";
import { attempt } from "../../../system/files.ts";

/** Each statement of the file and each member of its classes, with the name of what holds it. */
const partsOf = (body: Node[], owner = ""): { node: Node; owner: string }[] =>
  body.flatMap((node) => {
    const inner = node.declaration ?? node;
    return inner.type === "ClassDeclaration" ? partsOf(inner.body.body, nameOf(inner.id)) : { node, owner };
  });

function keyOf({ node, owner }: { node: Node; owner: string }): string {
  const functions = new Functions();
  const syntax = new Syntax(functions, "");
  syntax.add(isFunction(node) ? node : (node.declaration ?? node));
  return hashOf([owner, syntax.result().hash, ...functions.found.map(({ hash }) => hash)]);
}

export function unchangedNodes(program: Node, path: string, before = ""): Set<Node> {
  const known = new Set(partsOf(attempt(() => parseSource(path, before).program.body) ?? []).map(keyOf));
  return new Set(
    partsOf(known.size > 0 ? program.body : []).flatMap((part) => (known.has(keyOf(part)) ? part.node : [])),
  );
}
