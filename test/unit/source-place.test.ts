import { expect, test } from "vitest";
import { sourcePlaceOf } from "../../src/runners/javascript/source-place.ts";

const LINES = [
  'import rates, { vat as tax } from "./rates";',
  "interface Line { count: number }",
  "// A comment.",
  "export function net(",
  "  { count }: Line,",
  "): number {",
  "  const before = count;",
  "  { const hidden = 1; }",
  "  const total = tax(",
  "    before * rates.base,",
  "  );",
  "  const after = total;",
  "  return after;",
  "}",
];
const placeAt = (line: number, ending = "\n", expressions: string[] = []) =>
  sourcePlaceOf("a.ts", LINES.join(ending), line, expressions);

test.for([1, 2, 3, 14])("line %d has no code", (line) => expect(placeAt(line)).toBeUndefined());

test.for([4, 5])("line %d stands for the function's first statement", (line) => {
  expect(placeAt(line)?.ranges[0]?.[0]).toEqual([7, 17]);
});

test.for(["\n", "\r\n"])("a line has the variables that are set by then, with those that it uses first", (ending) => {
  expect(placeAt(9, ending)?.variables.map(({ name }) => name)).toEqual(["tax", "before", "rates", "count", "this"]);
});

test("an import is known by the name that its module gave it", () => {
  expect(placeAt(13, "\n", ["tax(rates.base)"])?.bindings).toEqual([
    { name: "tax", at: [9, 16], key: "vat" },
    { name: "rates", at: [10, 13], key: "default" },
  ]);
});
