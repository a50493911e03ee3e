import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { expect, test } from "vitest";
import { connect, Project, runCli } from "../support/index.ts";
import { missingFrom, outlineSchema, type Schema } from "./outline.ts";

const CHECKS = ["ruff_check", "ruff_format", "ty_check"];
const DEFAULT = ["discover_tests", "execute_tests", "coverage", ...CHECKS, "verify", "details"];

const toolsOf = async (...args: string[]) => (await connect(new Project({}, []), { args })).tools;

test.for([
  ["", DEFAULT],
  ["serve --tools all", [...DEFAULT, "run", "playwright"]],
  ["--tools pare", ["run", "coverage", "playwright"]],
  ["--tools pytest-runner", ["discover_tests", "execute_tests"]],
  ["--tools python", CHECKS],
  ["--tools verify,details run", ["verify", "details", "run"]],
] as const)("`assay %s` offers its tools, with their arguments and results", async ([flags, names]) => {
  const tools = await toolsOf(...flags.split(" ").filter(Boolean));
  expect(tools.map(({ name }) => name)).toEqual(expect.arrayContaining([...names]));
  for (const { name, inputSchema, outputSchema } of tools.filter((tool) => names.some((each) => each === tool.name))) {
    const today = [
      ...outlineSchema(inputSchema as Schema, "arguments"),
      ...outlineSchema(outputSchema as Schema, "result"),
    ];
    const listed = name === "coverage" && flags.endsWith("pare") ? "coverage of pare" : name;
    expect(missingFrom(today, "schemas", listed), listed).toEqual([]);
    expect(inputSchema.required ?? [], `what ${listed} requires`).toEqual([]);
  }
});

test("an assertion file keeps its keys, in the exported schema and in the printed one", async () => {
  const file = createRequire(import.meta.url).resolve("assay-mcp/assertion.schema.json");
  const schema = JSON.parse(readFileSync(file, "utf8"));
  expect(missingFrom(outlineSchema(schema, "file"), "schemas", "assertion")).toEqual([]);
  expect(JSON.parse((await runCli(new Project({}, []), "assert", "schema")).stdout)).toEqual(schema);
});
