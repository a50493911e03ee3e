import { readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/client/validators/ajv";
import { expect, inject, test } from "vitest";
import { parse } from "yaml";
import { loadCase } from "../../src/assertions/suite.ts";
import { Project, runCli } from "../support/index.ts";

const WRITTEN = join(import.meta.dirname, "written");

test("the written cases get their known statuses from the reference servers", async () => {
  const project = new Project({}, []);
  project.env.PATH = join(inject("toolchains").servers, ".bin") + delimiter + project.env.PATH;
  const expected = readFileSync(join(WRITTEN, "expected.tsv"), "utf8")
    .trim()
    .split("\n")
    .map((row) => row.split("\t"));
  project.env.MEMORY_FILE_PATH = project.path("memory.jsonl");
  const { stdout } = await runCli(
    project,
    "assert",
    "run",
    "-suite",
    WRITTEN,
    `--fixture=${join(WRITTEN, "fixtures")}`,
    "-json",
    "--jobs",
    "2",
  );
  const results: { status: string; detail?: string }[] = JSON.parse(stdout);
  expect(results.map(({ status }, index) => [expected[index]?.[0], status])).toEqual(expected);
  // A FAIL must come from the file, not from a server that did not start.
  expect(results.filter(({ detail }) => /could not be started|server ended/.test(detail ?? ""))).toEqual([]);
}, 300_000);

function load(text: string | Buffer) {
  const project = new Project({ "a.yaml": text as string }, []);
  const { fault, assertion } = loadCase(project.path("a.yaml"));
  return { assertion, fault: fault?.replace(project.path("a.yaml"), "") };
}

test.for([
  [
    "assert:\n  tool: a\n  expect:\n    contians: [x]",
    ':4: unknown key "contians" in expect. Did you mean "contains"?',
  ],
  [
    "assert:\n  tool: a\n  contains: &c [x]",
    ':3: unknown key "contains" in assert. It belongs under a block\'s expect',
  ],
  [
    "assert: {tool: a}\nexpect: {}",
    ':2: unknown key "expect" at the top level. It belongs under a block such as assert',
  ],
  ["assert: {tool: a, expect: {json_path: {$.a.*: 1}}}", ':1: json_path has the path "$.a.*"'],
  ["assert_prompts: {list: {}, expect: {min_progress: 1}}", "It belongs under the expect of a tool call"],
  ["assert_resources:\n  list:\n", ":2: assert_resources needs list: {}"],
  ["assert:\n  tool: a\n  expect:\n    equals: #ff0000", ":4: equals has no value"],
  ["name: only", "nothing is asserted"],
  ["assert: {tool: a, args: {p: {{fixture}}}}", "Put quotes around"],
  ["server: {env: [hunter22}\nassert: {tool: a}", ":1: "],
  [
    `a0: &a0 [x, x]\n${Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]\n`).join("")}`,
    "over 100000 values",
  ],
  [`# ${"x".repeat(1 << 20)}`, "1 MiB"],
] as const)("refuses a faulty file, case %#", ([text, message]) => {
  const { fault } = load(text);
  expect(fault).toContain(message);
  expect(fault).not.toContain("hunter22");
});

test("reads notes, anchors and Go's scalars, however the file was saved", () => {
  const text = `---
description: a note
x-owner: me
base: &base {not_error: yes}
assert:
  tool: a
  args: {word: yes, octal: 010, big: 1_000, day: 2024-01-02, text: "010", none: ~, café: 1.50}
  expect: {<<: *base, contains: [1.50]}
`;
  const args = { word: "yes", octal: 8, big: 1000, day: "2024-01-02T00:00:00Z", text: "010", none: null, café: 1.5 };
  const assertion = { assert: { tool: "a", args, expect: { not_error: true, contains: ["1.50"] } } };
  for (const saved of [text, `\uFEFF${text.replaceAll("\n", "\r\n")}`, Buffer.from(`\uFEFF${text}`, "utf16le")]) {
    expect(load(saved)).toEqual({ assertion });
  }
});

test("the published schema accepts a real file and rejects a misspelt key", () => {
  const schema = JSON.parse(readFileSync(join(import.meta.dirname, "../../dist/assertion.schema.json"), "utf8"));
  const validate = new AjvJsonSchemaValidator().getValidator(schema);
  expect(validate(parse(readFileSync(join(WRITTEN, "pass-capture.yaml"), "utf8"))).errorMessage).toBeUndefined();
  expect(validate({ assert: { tool: "a", expect: { contians: [] } } }).valid).toBe(false);
});
