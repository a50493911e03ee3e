import type { Tool } from "@modelcontextprotocol/client";
import { expect, test, vi } from "vitest";
import { toolListFindings } from "../../src/assertions/lint/tool-rules.ts";
import { graded } from "../../src/model/lint-findings.ts";
import { lintText } from "../../src/render/lint-report.ts";

const TEXT = { type: "string" };
const READS = { readOnlyHint: true };
const tool = (more: object = {}) =>
  ({ name: "brew", description: "Brews the chosen blends.", inputSchema: { type: "object" }, ...more }) as Tool;
const taking = (properties: object, more: object = {}) =>
  tool({ inputSchema: { type: "object", properties, ...more } });
const cup = (schema: object, more?: object) => taking({ cup: { description: "The cup.", ...schema } }, more);
const many = (count: number, more: object = {}) =>
  Array.from({ length: count }, (_, index) => tool({ name: `t${index}`, description: `Tool ${index}.`, ...more }));
const nested = (levels: number): object => (levels ? { type: "object", properties: { a: nested(levels - 1) } } : TEXT);
const found = (tools: Tool | Tool[]) =>
  toolListFindings([tools].flat()).map(({ code, field }) => (field ? `${code} ${field}` : code));

test.each<[string, Tool | Tool[]]>([
  ["E101 description", tool({ description: " " })],
  ["E102 args.cup.type", taking({ cup: {} })],
  ["E103 args.cup", taking({ cup: TEXT }, { required: ["cup"] })],
  ["E112 args.accessToken", taking({ accessToken: { ...TEXT, description: "Yours." } })],
  ["E113 name", [tool(), tool()]],
  ["E120 args", cup({ $ref: "#/$defs/Gone" })],
  ["E120 output", tool({ outputSchema: { type: "object", properties: { a: { type: "float" } } } })],
  ["E121 args.mug", cup(TEXT, { required: ["mug"] })],
  ["E121 output.a[].b", tool({ outputSchema: { properties: { a: { items: { properties: {}, required: ["b"] } } } } })],
  ["E122 args.cup", cup({ anyOf: [{ type: "array" }, { type: "null" }] })],
  ["E122 args.cup.a", cup({ $ref: "#/$defs/A" }, { $defs: { A: { properties: { a: { type: ["array", "null"] } } } } })],
  ["E123 args.cup", cup({ $ref: "#/$defs/Size", default: "xl" }, { $defs: { Size: { enum: ["s"] } } })],
  ["E123 args.cup", cup({ type: "integer", minimum: 1, default: 0 })],
  ["E124 name", tool({ name: "brew tea" })],
  ["E125 annotations.readOnlyHint", tool({ name: "deleteOrder", annotations: READS })],
  ["W108 annotations.readOnlyHint", tool({ name: "shop_deleteOrder", annotations: READS })],
  ["E126 args", cup(TEXT, { anyOf: [{ required: ["cup"] }] })],
  ["E127", []],
  ["W101 description", tool({ description: "Get data" })],
  ["W102 args.cup", taking({ cup: { type: "boolean" } })],
  ["W104 args.data", taking({ data: TEXT })],
  ["W105 description", [tool(), tool({ name: "steep" })]],
  ["W106", many(10, { inputSchema: { type: "object", description: "x".repeat(3500) } })],
  ["W108 annotations.readOnlyHint", tool({ name: "send_mail", annotations: READS })],
  ["W108 annotations.destructiveHint", tool({ name: "purge", annotations: { destructiveHint: false } })],
  ["W111 description", tool({ description: "word ".repeat(401) })],
  ["W112", many(129)],
  ["W114 args", cup(nested(3))],
  ["W115", cup({ description: "x".repeat(4000) })],
  ["W120 annotations", tool({ annotations: { ...READS, destructiveHint: true } })],
])("raises %s and nothing else", (wanted, tools) => {
  expect(found(tools)).toEqual([wanted]);
});

const NODE = { type: "object", properties: { next: { $ref: "#/$defs/Node" } } };

test.each<[string, Tool | Tool[]]>([
  ["an optional string from Python", cup({ anyOf: [TEXT, { type: "null" }], default: null })],
  ["a null default on a string", cup({ ...TEXT, default: null })],
  ["a described parameter of any type", cup({})],
  ["a parameter that the description names", taking({ blend: TEXT }, { required: ["blend"] })],
  ["plain names", taking({ repo_path: TEXT, orderId: TEXT })],
  ["an enum behind a reference", taking({ cup: { $ref: "#/$defs/S" } }, { $defs: { S: { enum: ["s"] } } })],
  ["a recursive model", taking({ cup: { $ref: "#/$defs/Node" } }, { $defs: { Node: NODE } })],
  [
    "a recursive model that extends another",
    cup({ allOf: [NODE, NODE] }, { $defs: { Node: { allOf: [NODE, NODE] } } }),
  ],
  ["a tuple", cup({ type: "array", prefixItems: [TEXT] })],
  ["a key that allOf declares", cup({ allOf: [{ properties: { a: TEXT } }, { properties: {}, required: ["a"] }] })],
  ["a map's required key", cup({ properties: {}, additionalProperties: TEXT, required: ["a"] })],
  ["an output array without items", tool({ outputSchema: { properties: { a: { type: "array" } } } })],
  ["names near secrets", taking({ secret_name: TEXT, page_token: { ...TEXT, description: "Next." } })],
  ["a writeOnly secret", taking({ password: { ...TEXT, description: "Yours.", writeOnly: true } })],
  ...["get_settings", "list_deleted", "can_delete", "delete_preview", "remove_stopwords"].map(
    (name): [string, Tool] => [`the read-only ${name}`, tool({ name, annotations: READS })],
  ),
])("passes %s", (_, tools) => {
  expect(found(tools)).toEqual([]);
});

test("an unknown format is legal, and prints nothing", () => {
  const warn = vi.spyOn(console, "warn");
  expect(found(cup({ ...TEXT, format: "sku", default: "a" }))).toEqual([]);
  expect(warn).not.toHaveBeenCalled();
});

test("the report puts errors first, and tools with the same findings on one line", () => {
  const tools = [...many(12, { inputSchema: taking({ cup: TEXT }).inputSchema }), tool({ name: "a\nb" })];
  const findings = graded(toolListFindings(tools), [], false);
  expect(lintText({ server: "cafe", tools: tools.length, findings }).split("\n")).toEqual([
    expect.stringMatching(/^error E124 /),
    "  a b: name",
    expect.stringMatching(/^warning W102 /),
    "  t0, t1, t2, t3, t4, t5, t6, t7, t8, t9 and 2 more: args.cup",
    "cafe: 13 tools, 1 error, 12 warnings",
  ]);
});
