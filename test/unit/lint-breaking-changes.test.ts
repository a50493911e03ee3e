import type { Tool } from "@modelcontextprotocol/client";
import fc from "fast-check";
import { expect, test } from "vitest";
import { breakingChanges } from "../../src/assertions/lint/breaking-changes.ts";
import { validatorOf } from "../../src/assertions/validator.ts";

const TEXT = { type: "string" };
const INTEGER = { type: "integer" };
const NUMBER = { type: "number" };
const object = (properties: object, ...required: string[]) => ({ type: "object", properties, required });
const list = (items: object) => ({ type: "array", items });
const either = (...anyOf: object[]) => ({ anyOf });
const constants = (count: number) => Array.from({ length: count }, (_, index) => ({ const: index }));
const tool = (more: object) => ({ name: "brew", inputSchema: { type: "object" }, ...more }) as Tool;
const changes = (was: object, now: object) =>
  breakingChanges([tool(was)], [tool(now)]).map(({ code, field, detail }) => [code, field, detail].join(" ").trim());
const inInput = (was: object, now: object) =>
  changes({ inputSchema: object({ a: was }) }, { inputSchema: object({ a: now }) });
const inOutput = (was: object, now: object) =>
  changes({ outputSchema: object({ a: was }) }, { outputSchema: object({ a: now }) });

test.each<[string, object, object]>([
  ["E404 args.a no longer takes number", NUMBER, INTEGER],
  ["E404 args.a no longer takes null", either(TEXT, { type: "null" }), TEXT],
  ["E404 args.a no longer takes null", { ...TEXT, nullable: true }, TEXT],
  ["E404 args.a no longer takes number, boolean, null, array, object", {}, TEXT],
  ['E404 args.a no longer takes "l"', { enum: ["s", "l"] }, { const: "s" }],
  ["E404 args.a no longer takes 19", either(...constants(20)), either(...constants(19))],
  ['E404 args.a no longer takes string other than "s"', TEXT, { ...TEXT, enum: ["s"] }],
  [
    "E404 args.a maximum was 9, is 5",
    { ...INTEGER, maximum: 9 },
    { allOf: [{ maximum: 5 }, { ...INTEGER, maximum: 9 }] },
  ],
  ["E404 args.a exclusiveMinimum was absent, is 0", { ...NUMBER, minimum: 0 }, { ...NUMBER, exclusiveMinimum: 0 }],
  [
    'E404 args.a[].b pattern was absent, is "^x"',
    list(object({ b: TEXT })),
    list(object({ b: { ...TEXT, pattern: "^x" } })),
  ],
  ["E404 args.a.* no longer takes string", { additionalProperties: TEXT }, { additionalProperties: INTEGER }],
  ["E404 args.a no longer takes undeclared keys", { type: "object" }, { type: "object", additionalProperties: false }],
  ["E402 args.a.b", object({ b: TEXT }, "b"), object({})],
  ["E403 args.a.b", either(object({}), { type: "null" }), either({ type: "null" }, object({ b: TEXT }, "b"))],
])("a narrowed input gives %s, and the way back no E404", (wanted, was, now) => {
  expect(inInput(was, now)).toEqual([wanted]);
  if (!wanted.includes(".*")) expect(inInput(now, was).join()).not.toContain("E404");
});

test.each<[string, object, object]>([
  ["wording and defaults", { ...TEXT, description: "Old", default: "a" }, { ...TEXT, title: "New", default: "b" }],
  ["a new optional property", object({ b: TEXT }, "b"), object({ b: TEXT, c: TEXT })],
  [
    "another spelling of a choice",
    either(...constants(20)),
    { type: "integer", enum: [...Array(20).keys()].reverse() },
  ],
  ["another spelling of a bound", { ...INTEGER, exclusiveMinimum: 0 }, { ...INTEGER, minimum: 1 }],
  ["Zod's safe range", INTEGER, { ...INTEGER, minimum: Number.MIN_SAFE_INTEGER, maximum: Number.MAX_SAFE_INTEGER }],
  ["another spelling of a tuple", { items: [TEXT], additionalItems: false }, { prefixItems: [TEXT], items: false }],
  ["a pattern that every earlier value fits", { enum: ["ab"] }, { ...TEXT, pattern: "^a" }],
  ["a model that becomes a map", object({ b: TEXT }), { type: "object" }],
  ["closing a model to undeclared keys", object({ b: TEXT }), { ...object({ b: TEXT }), additionalProperties: false }],
])("an input may change by %s", (_, was, now) => {
  expect(inInput(was, now)).toEqual([]);
});

test.each<[string[], object, object]>([
  [["E405 output.a[].b"], list(object({ b: TEXT }, "b")), list(object({}))],
  [["E406 output.a.b"], object({ b: TEXT }, "b"), object({ b: TEXT })],
  [["E407 output.a may now be null"], TEXT, { type: ["string", "null"] }],
  [["E407 output.a may now be number"], INTEGER, NUMBER],
  [['E407 output.a may now be "l"'], { enum: ["s"] }, { enum: ["s", "l"] }],
  [[], either(NUMBER, TEXT), INTEGER],
  [[], { ...TEXT, maxLength: 5 }, TEXT],
  [[], { ...object({ b: TEXT }), additionalProperties: false }, object({ b: TEXT, c: TEXT }, "b", "c")],
  [[], { type: "object" }, object({ b: TEXT }, "b")],
])("a changed output gives %j", (wanted, was, now) => {
  expect(inOutput(was, now)).toEqual(wanted);
});

test("references are followed through recursion, whatever they are called", () => {
  const tree = (name: string, label: object) => {
    const node = { $ref: `#/$defs/${name}` };
    const $defs = { [name]: { allOf: [object({ label, kids: list(node) }), object({ kids: list(node) })] } };
    return { inputSchema: { ...object({ root: node }), $defs } };
  };
  expect(changes(tree("Node", TEXT), tree("Branch", TEXT))).toEqual([]);
  expect(changes(tree("Node", TEXT), tree("Node", INTEGER))[0]).toBe("E404 args.root.label no longer takes string");
});

test("a tool may gain, but not lose, itself, a parameter, an output schema or its read-only hint", () => {
  const full = { inputSchema: object({ a: TEXT }), outputSchema: object({}), annotations: { readOnlyHint: true } };
  expect(changes(full, {})).toEqual(["E402 args.a", "E408", "E409"]);
  expect(changes({}, full)).toEqual([]);
  expect(breakingChanges([tool({})], [tool({ name: "steep" })])).toEqual([{ tool: "brew", code: "E401" }]);
});

test("whenever a validator finds a value that is no longer taken, a break is reported", () => {
  const bound = fc.integer({ min: 0, max: 2 });
  const some = (type: string, keywords: Record<string, fc.Arbitrary<unknown>>) =>
    fc.record({ type: fc.constant(type), ...keywords }, { requiredKeys: ["type"], noNullPrototype: true });
  const numeric = { minimum: bound, exclusiveMaximum: bound, multipleOf: fc.constantFrom(0.5, 2) };
  const { schema } = fc.letrec<{ schema: object }>((tie) => ({
    schema: fc.oneof(
      { maxDepth: 2 },
      some("integer", numeric),
      some("number", numeric),
      some("string", { minLength: bound, maxLength: bound }),
      fc.subarray([0, 1.5, "a", null, true], { minLength: 1 }).map((values) => ({ enum: values })),
      some("array", { items: tie("schema"), maxItems: bound }),
      tie("schema").map((b) => object({ b }, "b")),
      fc.tuple(tie("schema"), tie("schema")).map((anyOf) => ({ anyOf })),
    ),
  }));
  const plain = [-1, 0, 0.25, 0.5, 1, 1.5, 2, 3, "", "a", "aa", "aaa", null, true];
  const values = [...plain, [], ...plain.flatMap((each) => [[each], [each, each, each], { b: each }])];
  fc.assert(
    fc.property(schema, schema, (was, now) => {
      expect(inInput(was, was)).toEqual([]);
      if (inInput(was, now).length > 0) return;
      expect(values.filter((value) => !validatorOf(was)(value) && validatorOf(now)(value))).toEqual([]);
    }),
    { numRuns: 1000, seed: 1 },
  );
});
