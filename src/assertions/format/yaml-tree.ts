import { isAlias, isMap, isScalar, isSeq, LineCounter, type Node, parseAllDocuments } from "yaml";
import { markedInteger } from "../exact-integers.ts";

/** YAML with its aliases and merge keys resolved, where every value knows its line and every scalar its spelling. */
export type Tree = { line: number; anchored?: boolean } & (
  | { kind: "scalar"; spelling: string; value: unknown }
  | { kind: "list"; items: Tree[] }
  | { kind: "map"; entries: Map<string, { line: number; tree: Tree }> }
);

export class FormatError extends Error {
  constructor(
    readonly line: number,
    message: string,
  ) {
    super(message);
  }
}

const MOST_VALUES = 100_000;
const DEEPEST = 100;

export function parseTree(text: string): Tree {
  const lineCounter = new LineCounter();
  const lineAt = (offset = 0): number => lineCounter.linePos(offset).line;
  // Without pretty errors, no message quotes a line, which might hold a secret.
  const documents = parseAllDocuments(text, {
    schema: "failsafe",
    lineCounter,
    prettyErrors: false,
    logLevel: "silent",
  });
  const error = documents.flatMap(({ errors }) => errors)[0];
  if (error) throw new FormatError(lineAt(error.pos[0]), error.message);
  const [document, second] = documents.filter(
    ({ contents }) => contents && !(isScalar(contents) && contents.value === ""),
  );
  if (!document) throw new FormatError(1, "the file is empty");
  if (second)
    throw new FormatError(
      lineAt(second.range[0]),
      "a file holds one assertion. Move this second document to a file of its own",
    );

  let values = 0;
  function convert(node: Node | null, depth: number, nearLine: number): Tree {
    const line = node?.range ? lineAt(node.range[0]) : nearLine;
    if (++values > MOST_VALUES || depth > DEEPEST) {
      throw new FormatError(
        line,
        `with its aliases expanded, the file has over ${MOST_VALUES} values or ${DEEPEST} levels`,
      );
    }
    if (isAlias(node)) {
      const target = document && node.resolve(document);
      if (!target) throw new FormatError(line, `the alias *${node.source} has no anchor before it`);
      return { ...convert(target, depth + 1, line), anchored: false };
    }
    const common = { line, anchored: Boolean(node?.anchor) };
    if (isSeq(node))
      return { ...common, kind: "list", items: node.items.map((item) => convert(item as Node, depth + 1, line)) };
    if (isMap(node)) {
      const entries = new Map<string, { line: number; tree: Tree }>();
      for (const pair of node.items) {
        const key = convert(pair.key as Node, depth + 1, line);
        if (key.kind !== "scalar")
          throw new FormatError(key.line, 'a key must be text. Put quotes around a value that starts with "{{"');
        const tree = convert(pair.value as Node, depth + 1, key.line);
        if (key.spelling === "<<") merge(tree, entries);
        else entries.set(key.spelling, { line: key.line, tree });
      }
      return { ...common, kind: "map", entries };
    }
    const spelling = isScalar(node) ? String(node.value ?? "") : "";
    const isText = isScalar(node) && (node.type !== "PLAIN" || node.tag === "tag:yaml.org,2002:str");
    return { ...common, kind: "scalar", spelling, value: isText ? spelling : plainValue(spelling) };
  }
  return convert(document.contents, 0, 1);
}

function merge(source: Tree, entries: Map<string, { line: number; tree: Tree }>): void {
  for (const each of source.kind === "list" ? source.items : [source]) {
    if (each.kind !== "map") throw new FormatError(each.line, "<< merges a mapping, or a list of them");
    for (const [key, entry] of each.entries) if (!entries.has(key)) entries.set(key, entry);
  }
}

const TIMESTAMP = /^(\d{4})-(\d\d?)-(\d\d?)(?:[Tt ](\d\d?):(\d\d?):(\d\d?)(\.\d+)?(Z|[-+]\d\d:\d\d)?)?$/;

/** An unquoted scalar as Go's YAML library reads it, since existing files were written against that. */
function plainValue(text: string): unknown {
  if (/^(~|null|Null|NULL|)$/.test(text)) return null;
  if (/^(true|True|TRUE|false|False|FALSE)$/.test(text)) return /^t/i.test(text);
  const [, year, month, day, hour, minute, second, fraction = "", zone = "Z"] = TIMESTAMP.exec(text) ?? [];
  const two = (part = ""): string => part.padStart(2, "0");
  if (year)
    return `${year}-${two(month)}-${two(day)}T${two(hour)}:${two(minute)}:${two(second)}${fraction.replace(/\.?0*$/, "")}${zone}`;
  const digits = text.replace(/^[-+]/, "").replace(/(?<=^\d.*)_/g, "");
  if (!/^(0[xX][\da-fA-F]+|0o[0-7]+|0b[01]+|(\.\d+|\d+(\.\d*)?)([eE][-+]?\d+)?)$/.test(digits)) return text;
  if (/^[1-9]\d*$/.test(digits) && !Number.isSafeInteger(Number(digits)))
    return markedInteger(text.replace(/[+_]/g, ""));
  return (text.startsWith("-") ? -1 : 1) * Number(digits.replace(/^0(?=[0-7]+$)/, "0o"));
}
