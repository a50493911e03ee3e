// What a line of JavaScript or TypeScript holds for `inspect`. This is loaded only when one is named.

import { parseExpression } from "@babel/parser";
import type { Position, SourcePlace } from "../../../protocol/inspect.ts";
import { firstPartOf, firstStatementOf, isFunction, type Node, superCallIn } from "../../../protocol/syntax.ts";
import { parseSource } from "../../impact/javascript/parse.ts";
import { Refusal } from "../../model/refusal.ts";
import { attempt } from "../../system/files.ts";
import { endOf, type Path, Scope, STATEMENT, startOf, walk } from "./scope.ts";

const NEVER_RUNS = /^(BlockStatement|EmptyStatement|ImportDeclaration|ExportAllDeclaration|Program|ClassBody|JSXText)$/;
const HOLDS_A_DEFINITION = ["declaration", "declarations", "init", "expression", "right", "value"];

/** Nothing if the line has no code. */
export function sourcePlaceOf(
  file: string,
  text: string,
  line: number,
  expressions: string[],
): SourcePlace | undefined {
  const lines = text.split(/\r\n?|\n/);
  const wordAt = ([at, column]: Position): string => /^([\w$]+|.?)/.exec(lines[at - 1]?.slice(column) ?? "")?.[0] ?? "";
  const program = attempt(() => parseSource(file, text).program);
  if (!program) return unparsed(lines[line - 1] ?? "", line);

  const near = [...walk([program], ({ loc }) => loc.start.line <= line && line <= loc.end.line)];
  const onLine = near.filter((path) => path.at(-1).loc.start.line === line && !NEVER_RUNS.test(path.at(-1).type));
  const chosen = chooseAmong(onLine.filter((path) => !path.some(({ type }) => type === "ImportDeclaration")));
  if (!chosen) return undefined;
  const node = chosen.at(-1);
  if (chosen.some((each) => superCallIn(each)?.end > node.start && each.start < node.start))
    throw new Refusal(`at: Node cannot read values before super() has run, as at line ${line}. Name a line after it.`);
  const statement = chosen.findLast((each, index) => STATEMENT.test(each.type) || chosen[index - 1]?.body === each);
  const first = firstPartOf(node);
  const ranges: SourcePlace["ranges"] = [
    [startOf(first), node === statement ? endOf(node) : [line, lines[line - 1]?.length ?? 0]],
  ];
  if (statement && node !== statement) ranges.push([startOf(firstPartOf(statement)), endOf(statement)]);
  const scope = new Scope(chosen);
  const bindings = [...new Set(expressions.flatMap(namesUsedIn))].flatMap((name) => scope.binding(name) ?? []);
  return { ranges, word: wordAt(startOf(first)), variables: scope.variables(statement ?? node), bindings };
}

/** A component file, such as Vue's, has no scopes that Assay can read. Every word on the line may be a variable. */
function unparsed(text: string, line: number): SourcePlace {
  const column = text.search(/\S/);
  const words = [...new Set(text.match(/(?<![\w$.])[A-Za-z_$][\w$]*/g))];
  const isName = (word: string): boolean =>
    attempt(() => parseExpression(word, { strictMode: true }).type) === "Identifier" && word !== "await";
  const variables = words.filter(isName).map((name) => ({ name, isOuter: true }));
  return {
    ranges: [
      [
        [line, column],
        [line, text.length],
      ],
    ],
    word: text.charAt(column),
    variables,
    bindings: [],
  };
}

/** The statement that begins on the line. A line that only begins a function stands for that function's start. */
function chooseAmong(onLine: Path[]): Path | undefined {
  const statement = onLine.find((path) => STATEMENT.test(path.at(-1).type));
  const fn = onLine.find((path) => isFunction(path.at(-1)));
  const isDefinition = (holder: Node): boolean =>
    holder === fn?.at(-1) || HOLDS_A_DEFINITION.some((key) => [holder[key] ?? []].flat().some(isDefinition));
  const isInFunction = statement && fn && statement.includes(fn.at(-1));
  if (statement && !isInFunction && !isDefinition(statement.at(-1))) return statement;
  if (fn) return entryOf(fn);
  const [part = []] = onLine;
  const parameter = part.findLastIndex((each, index) => part[index - 1]?.params?.includes(each));
  return parameter > 0 ? entryOf(part.slice(0, parameter)) : onLine[0];
}

function entryOf(path: Path): Path | undefined {
  const fn = path.at(-1);
  const first = firstStatementOf(fn);
  if (first && isFunction(first)) return entryOf([...path, first]);
  return first && [...path, ...(first === fn.body ? [] : [fn.body]), first];
}

function namesUsedIn(expression: string): string[] {
  return expression.match(/[\p{ID_Start}_$][\p{ID_Continue}$]*/gu) ?? [];
}
