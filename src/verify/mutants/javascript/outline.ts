// Hashes the parts of a test file.

import { TEST_KEY, type TestOutline } from "../../../../protocol/mutants.ts";
import { nameOf } from "../../../../protocol/selection.ts";
import { identifiersIn, isFunction, type Node } from "../../../../protocol/syntax.ts";
import { parseSource } from "../../../impact/javascript/parse.ts";
import { digest } from "../../../system/cache.ts";
import { isCall, pathOf } from "./arid.ts";

const SUITE = /^[xf]?(describe|suite|context)\b|^test\.describe\b/;
const TEST = /^[xf]?(it|test|specify)\b(?!\.(before|after|use|extend|scoped))/;

/** It throws if the text does not parse. */
export function outlineJavaScript(path: string, text: string): TestOutline {
  const parts = new Map<string, string>();
  const add = (key: string, ...nodes: Node[]): void =>
    void parts.set(key, `${parts.get(key) ?? ""}\n${nodes.map(({ start, end }) => text.slice(start, end))}`);

  function addBlock(body: Node[], titles: string[]): void {
    const scope = nameOf(titles) ?? "";
    add(`rest ${scope}`);
    for (const node of body) {
      const call = node.expression?.type === "AwaitExpression" ? node.expression.argument : node.expression;
      const callee = call && isCall(call) ? pathOf(call.callee) : "";
      const last = call?.arguments?.at(-1);
      const title = titleOf(call);
      if (SUITE.test(callee) && title !== undefined && isFunction(last) && last.body.type === "BlockStatement") {
        add(`rest ${nameOf([...titles, title])}`, call.callee, ...call.arguments.slice(0, -1));
        addBlock(last.body.body, [...titles, title]);
      } else if (SUITE.test(callee) || TEST.test(callee)) {
        // Tests whose names are worked out go by their text.
        add(TEST_KEY + nameOf([...titles, title ?? `\0${digest(text.slice(node.start, node.end))}`]), node);
      } else if (node.specifiers?.length > 0 && node.type === "ImportDeclaration")
        for (const each of node.specifiers) add(`name ${each.local.name}`, each, node.source);
      else if (node.type === "FunctionDeclaration") add(`name ${scope} ${node.id.name}`, node);
      else if (node.type === "VariableDeclaration")
        for (const { id, init } of node.declarations)
          for (const each of identifiersIn(id)) add(`name ${scope} ${each.name}`, init ?? each);
      else add(`rest ${scope}`, node);
    }
  }

  addBlock(parseSource(path, text).program.body, []);
  return Object.fromEntries([...parts].map(([key, code]) => [key, digest(code)]));
}

function titleOf(call: Node): string | undefined {
  const first = call?.arguments?.[0];
  if (!first || isCall(call.callee)) return undefined;
  if (first.type === "StringLiteral") return first.value;
  return first.type === "TemplateLiteral" && first.expressions.length === 0 ? first.quasis[0].value.cooked : undefined;
}
