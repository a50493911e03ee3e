import type { Tool } from "@modelcontextprotocol/client";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { boundaryInputs } from "../../src/assertions/inputs/boundaries.ts";
import { misfitOf } from "../../src/assertions/inputs/fit.ts";
import { randomArguments } from "../../src/assertions/inputs/random.ts";
import { sampleArguments } from "../../src/assertions/inputs/sample.ts";
import { shrink } from "../../src/assertions/inputs/shrink.ts";
import { stringsIn } from "../../src/assertions/json-values.ts";
import { holdsForAll } from "../support/properties.ts";

const FILE = "{{fixture}}/a.txt";
const toolWith = (properties: Record<string, unknown>, more = {}): Tool =>
  ({
    name: "t",
    annotations: { readOnlyHint: true },
    inputSchema: { type: "object", properties, required: Object.keys(properties), ...more },
  }) as Tool;

test.for([
  [{ type: "integer", minimum: Number.MIN_SAFE_INTEGER, maximum: Number.MAX_SAFE_INTEGER }, 1],
  [{ type: "integer", exclusiveMinimum: 10, multipleOf: 5 }, 15],
  [{ type: "number", exclusiveMaximum: 0 }, -0.001],
  [{ type: "integer", default: 20 }, 20],
  [{ anyOf: [{ type: "null" }, { type: "boolean" }], default: null }, false],
  [{ type: ["null", "string"], format: "date" }, "2024-01-02"],
  [{ type: "string", maxLength: 2 }, "TO"],
  [{ type: "string", examples: ["DROP TABLE a", "EUR"] }, "EUR"],
  [{ $ref: "#/$defs/size" }, "S"],
  [{ type: "array", items: { type: "integer" }, minItems: 2, uniqueItems: true }, [1, 2]],
  [{ allOf: [{ $ref: "#/$defs/point" }, { required: ["y"], properties: { y: { const: 7 } } }] }, { x: 1, y: 7 }],
])("the sample for %j is %j", ([schema, wanted]) => {
  const $defs = { size: { enum: ["S", "M"] }, point: { properties: { x: { type: "number" } }, required: ["x"] } };
  expect(sampleArguments(toolWith({ value: schema }, { $defs }))).toEqual({ value: wanted });
});

const leaf = fc.oneof(
  fc
    .tuple(fc.constantFrom("integer", "number"), fc.integer({ min: -50, max: 50 }), fc.integer({ min: 2, max: 99 }))
    .chain(([type, least, span]) =>
      fc.constantFrom({ type }, { type, minimum: least, maximum: least + span }, { type, exclusiveMinimum: least }),
    ),
  fc.constantFrom(
    ...[{ type: "boolean" }, {}, { enum: ["a", "b"] }, { type: "string" }, { type: "string", examples: ["rm -rf /"] }],
    ...[
      { type: "string", default: "/etc/hosts" },
      { type: "string", format: "uri" },
    ],
  ),
);
const NAMES = ["a", "query", "path", "filePath", "dir", "url", "host", "command", "timeout"];
const { schema: anySchema } = fc.letrec<{ schema: unknown }>((tie) => ({
  schema: fc.oneof(
    { maxDepth: 3 },
    leaf,
    fc.record({ type: fc.constant("array"), items: tie("schema") }),
    tie("schema").map((schema) => ({ anyOf: [schema, { type: "null" }] })),
    fc
      .dictionary(fc.constantFrom(...NAMES), tie("schema"), { maxKeys: 3 })
      .map((properties) => ({ type: "object", properties, required: Object.keys(properties).slice(1) })),
  ),
}));
const anyTool = fc.dictionary(fc.constantFrom(...NAMES), anySchema, { maxKeys: 3 }).map((each) => toolWith(each));

test("a sample fits its schema", () => {
  holdsForAll(
    anyTool,
    (tool) => {
      for (const withOptional of [false, true])
        expect(misfitOf(tool, sampleArguments(tool, undefined, withOptional))).toBeUndefined();
    },
    300,
  );
});

const everyInput = (tool: Tool, seed = 0) => [
  ...boundaryInputs(tool, FILE, 500).map(({ args }) => args),
  ...Array.from({ length: 10 }, (_, run) => randomArguments(tool, seed + run, FILE)),
];

test("no string holds punctuation, but for a path in the fixture or a host that cannot exist", () => {
  holdsForAll(
    fc.tuple(anyTool, fc.nat(1000)),
    ([tool, seed]) => {
      for (const text of new Set(stringsIn(everyInput(tool, seed))))
        expect(text).toMatch(
          /^(\{\{fixture\}\}(\/a\.txt|\/[\wé漢😀]+)?|(https:\/\/)?assay\.invalid(\/sample)?|[\w é漢😀\n]*)$/u,
        );
    },
    200,
  );
});

test("every path is in the fixture, whatever a pattern, an example or a default suggests", () => {
  const tool = toolWith({
    path: { type: "string", default: "/etc", examples: ["home"] },
    files: { type: "array", items: { type: "string" } },
    file_name: { type: "string" },
    workdir: { type: "string", pattern: "^[\\w./-]+$" },
    where: { type: "string", description: "Absolute path to read", pattern: "^/" },
    output_dir: { anyOf: [{ type: "string" }, { type: "null" }] },
  });
  expect(
    stringsIn(everyInput(tool)).filter((text) => !text.startsWith("{{fixture}}") && text !== "TODO_OTHER"),
  ).toEqual([]);
  const patterned = toolWith({
    path: { type: "string", pattern: "^/etc/[a-z]+$" },
    code: { type: "string", pattern: "^[;|&]{3}$" },
  });
  expect(stringsIn(everyInput(patterned)).filter((text) => /^\/|[;|&]/.test(text))).toEqual([]);
});

test("a tool that may write gets no blank string, no example and no process that exists", () => {
  const tool = {
    ...toolWith({ pid: { type: "integer" }, name: { type: "string", examples: ["reboot"] } }),
    annotations: {},
  };
  const inputs = everyInput(tool);
  expect(stringsIn(inputs).filter((text) => /^( |0||reboot)$/.test(text))).toEqual([]);
  expect(new Set(inputs.map((args) => args?.pid).filter(Number.isFinite))).toEqual(new Set([4_194_305]));
});

test("a recursive union ends, and a pattern that backtracks is given up", () => {
  const node = (op: string) =>
    toolWith({ op: { const: op }, a: { $ref: "#/$defs/e" }, b: { $ref: "#/$defs/e" } }).inputSchema;
  const $defs = { e: { anyOf: [...["+", "-", "*", "/"].map(node), { type: "number" }] } };
  const tool = toolWith({ e: { $ref: "#/$defs/e" } }, { $defs });
  expect(sampleArguments(tool)).toEqual({ e: 1 });
  expect(boundaryInputs(tool, undefined, 200)).toHaveLength(200);
  const slow = toolWith({ s: { type: "string", pattern: "^(\\w+)+!$" } });
  expect(misfitOf(slow, { s: "x".repeat(99) })).toBeUndefined();
});

test("boundary values come first, for each parameter in turn, and a wait stays short", () => {
  const tool = toolWith({
    n: { type: "integer", minimum: 2, maximum: 9 },
    delayMs: { type: "integer" },
    tags: { type: "array" },
  });
  const labels = boundaryInputs(tool, undefined, 500).map(({ label }) => label);
  expect(labels.slice(0, 4)).toEqual(["the required arguments", "n: 0", "delayMs: 0", "tags: []"]);
  expect(labels).toEqual(expect.arrayContaining(["n: 1", "n: 9", "n: 10", "n: null", "missing required: n"]));
  expect(Math.max(...everyInput(tool).map((args) => Number(args?.delayMs) || 0))).toBe(1);
});

test("a seed gives the same arguments again, and a recursive or broken schema gives some", () => {
  const tool = toolWith({ n: { type: "integer" }, s: { type: "string" } });
  expect(randomArguments(tool, 5)).toEqual(randomArguments(tool, 5));
  expect(randomArguments(tool, 5)).not.toEqual(randomArguments(tool, 6));
  const odd = toolWith({
    tree: { $ref: "#" },
    lost: { $ref: "#/$defs/none" },
    far: { $ref: "https://assay.invalid/s" },
    no: 3,
  });
  expect(boundaryInputs(odd, undefined, 500).length).toBeGreaterThan(10);
});

test("a known format is checked, and an unknown one passes without a word", () => {
  const warn = vi.spyOn(console, "warn");
  const tool = toolWith({ n: { type: "integer", format: "uint16" }, day: { type: "string", format: "date" } });
  expect(misfitOf(tool, { n: 1, day: "soon" })).toBe('data/day must match format "date"');
  expect(warn).not.toHaveBeenCalled();
});

test("shrinking keeps only what the failure needs", async () => {
  const fails = async ({ n, rows }: { n?: number; rows: string[] }) =>
    (n ?? 0) < -41 && rows.some((row) => row.length > 6);
  const found = { n: -90_000, rows: ["x", "xxxxxxxxxxxxxxxx", "x"], extra: true };
  expect(await shrink(found, { rows: ["a"] }, fails)).toEqual({ n: -42, rows: ["xxxxxxx"] });
});
