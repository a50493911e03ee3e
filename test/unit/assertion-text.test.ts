import fc from "fast-check";
import { expect, test } from "vitest";
import { assertionText } from "../../src/assertions/assertion-file.ts";
import { markedInteger } from "../../src/assertions/exact-integers.ts";
import { assertionShape } from "../../src/assertions/format/assertion.ts";
import { parseTree } from "../../src/assertions/format/yaml-tree.ts";
import { holdsForAll } from "../support/properties.ts";

const PIECES = [
  ...["2024-01-02", "2024-1-2 3:4:5", "010", "08", "0o7", "0X1f", "0b1", "1_000", "1e3", "1234567890123456789", "1"],
  ...["yes", "null", "~", "True", "{{x}}", "---", "...", "a", "é", "😀", "\ud800", "word ".repeat(30)],
  ..." \n\n\t\r\0\u0085\u00a0\u2028\ufeff-+.:#'\"\\|>&*!%@`[],?=",
];
const texts = fc.oneof(
  { weight: 4, arbitrary: fc.array(fc.constantFrom(...PIECES), { maxLength: 6 }).map((pieces) => pieces.join("")) },
  fc.string({ unit: "binary" }),
);
const longIntegers = fc
  .tuple(fc.constantFrom("", "-"), fc.bigInt(2n ** 53n, 2n ** 90n))
  .map(([sign, digits]) => markedInteger(`${sign}${digits}`));
const numbers = fc.oneof(fc.double({ noNaN: true, noDefaultInfinity: true }), fc.integer(), fc.constant(1e20));
const { values } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    texts,
    numbers,
    longIntegers,
    fc.constantFrom(null, true),
    tie("list"),
    tie("values"),
  ),
  list: fc.array(tie("value"), { maxLength: 3 }),
  values: fc.dictionary(fc.oneof(texts, fc.constant("__proto__")), tie("value"), { maxKeys: 3, noNullPrototype: true }),
}));

test("arguments and expected text are read back exactly as they were written", () => {
  holdsForAll(
    fc.tuple(values, texts),
    ([args, equals]) => {
      const assertion = { assert: { tool: "t", args, expect: { equals, in_order: [equals] } } };
      expect(assertionShape.read(parseTree(assertionText(assertion)), "")).toEqual(assertion);
    },
    500,
  );
});
