import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Project, runCli } from "../support/index.ts";

const SERVER = `node ${join(import.meta.dirname, "listed-server.mjs")}`;
const READS = { annotations: { readOnlyHint: true } };
const tool = (name: string, more: object = {}) => ({
  name,
  description: `Runs the ${name} job.`,
  inputSchema: { type: "object" },
  ...more,
});
const listing = (...tools: object[]) => ({ "tools.json": JSON.stringify(tools) });
const lint = (project: Project, ...flags: string[]) => runCli(project, "assert", "lint", "--server", SERVER, ...flags);
const codes = (stdout: string) =>
  JSON.parse(stdout).findings.map(({ tool, code }: Record<string, string>) => `${code} ${tool}`);

test("warnings fail only with --strict or over the threshold, and nothing is called", async () => {
  const inputSchema = { type: "object", properties: { cup: { type: "string" }, size: { type: "string" } } };
  const project = new Project(listing(tool("brew", { inputSchema, ...READS })), []);
  expect((await lint(project, "--threshold", "2")).code).toBe(0);
  expect(await lint(project, "--threshold", "1")).toMatchObject({ code: 1, stderr: expect.stringContaining("of 1") });
  const strict = await lint(project, "--strict", "--json");
  expect([strict.code, JSON.parse(strict.stdout).errors]).toEqual([1, 2]);
  const skipped = await lint(project, "--strict", "--json", "--skip-rules", "W102,E105,w1");
  expect([skipped.code, skipped.stderr]).toEqual([0, "--skip-rules: there is no code w1\n"]);
  expect(JSON.parse(skipped.stdout)).toEqual({ server: "listed", tools: 1, findings: null, errors: 0, warnings: 0 });
  expect(existsSync(join(project.root, "calls.txt"))).toBe(false);
});

test("--fix suggests only what it knows, and fails on errors", async () => {
  const project = new Project(listing(tool("delete_all", { description: "", ...READS }), tool("a b")), []);
  const { code, stdout } = await lint(project, "--fix", "--json");
  expect(code).toBe(1);
  expect(JSON.parse(stdout)).toMatchObject({
    findings: 3,
    fixable: 2,
    fixes: [
      { tool: "delete_all", code: "E101", field: "description", action: "set_description", value: null },
      { code: "E125", field: "annotations.readOnlyHint", action: "set_annotation", value: false },
    ],
    other_findings: [{ tool: "a b", code: "E124" }],
  });
});

test("the calling flags call only what they may, and report each failure", async () => {
  const readers = ["die", "large", "count", "refuse"].map((name) => tool(name, READS));
  const project = new Project(listing(...readers, tool("refund"), tool("restock")), []);
  const flags = ["--call-tools", "--max-response-kb", "2", "--detect-nondeterminism", "--json", "--include-tools"];
  expect((await lint(project, ...flags, "restok")).stderr).toContain('no tool "restok"');
  const { code, stdout, stderr } = await lint(project, ...flags, "restock");
  expect([code, ...codes(stdout)]).toEqual([1, "E302 die", "E301 large", "W107 count", "W301 refuse"]);
  expect(JSON.parse(stdout).not_called).toEqual(["refund"]);
  expect(stderr).toContain("not marked readOnlyHint: refund.");
  expect(project.read("calls.txt")).toBe("die large large large count count count refuse restock restock restock ");
});

test("a baseline takes compatible changes, and is never replaced by a break or by no tools", async () => {
  const project = new Project(listing(tool("steep")), []);
  const both = ["--baseline", "base.json", "--save-baseline", "./base.json"];
  expect((await lint(project, ...both)).code).toBe(0);
  project.write(listing(tool("steep"), tool("brew")));
  expect((await lint(project, ...both)).code).toBe(0);
  const saved = project.read("base.json");
  expect(JSON.parse(saved)).toMatchObject({ version: 1, tools: [{ name: "brew" }, { name: "steep" }] });

  project.write(listing(tool("steep")));
  const broken = await lint(project, ...both, "--json");
  expect([broken.code, ...codes(broken.stdout)]).toEqual([1, "E401 brew"]);
  expect(broken.stderr).toContain("kept as it was");
  project.write(listing());
  const empty = await lint(project, "--save-baseline", "base.json", "--json");
  expect([empty.code, ...codes(empty.stdout)]).toEqual([1, "E127 (server)"]);
  expect(project.read("base.json")).toBe(saved);
});

test.each([
  ['{"version": 1, "tools": [', "base.json is not a tool list"],
  ['{"entries": [{"name": "a", "status": "PASS"}]}', "base.json is a baseline of assertions"],
  ['{"version": 1, "tools": [{"name": "a", "inputSchema": {"type": "OBJECT"}}]}', "base.json is not a tool list"],
  ['{"version": 2, "tools": []}', "base.json has version 2"],
])("the file %s is refused and kept", async (content, message) => {
  const project = new Project({ ...listing(tool("brew")), "base.json": content }, []);
  for (const flag of ["--baseline", "--save-baseline"])
    expect(await lint(project, flag, "base.json")).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
  expect(project.read("base.json")).toBe(content);
});
