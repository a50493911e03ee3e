// Output schemas name only the main fields, so the others are looked for in real replies.
import { expect, test } from "vitest";
import { connect, Project, runCli, source } from "../support/index.ts";
import { committed } from "../support/repository.ts";
import { missingFrom, outlineValue } from "./outline.ts";
import { SHOP } from "./shop.ts";

function expectFields(name: string, data: { status?: unknown }, status: string): void {
  expect.soft(data.status, name).toBe(status);
  expect.soft(missingFrom(outlineValue(data), "fields", name), name).toEqual([]);
}

async function caller(project: Project, ...args: string[]) {
  const server = await connect(project, { args: ["--no-standby", ...args] });
  return async (name: string, given: Record<string, unknown>, status: string) =>
    expectFields(name, (await server.call(name.replace(/,.*/, ""), given)).data, status);
}

test("the tools' replies keep their fields", async () => {
  const project = committed(new Project(SHOP));
  const call = await caller(project);
  await call("discover_tests", {}, "ok");
  await call("execute_tests", { verbosity: 2, keywords: "not known or unknown" }, "failed");
  await call("details", { id: "test_till.py::test_unknown" }, "ok");
  await call("execute_tests, refused", { path: "missing" }, "error");
  await call("coverage", {}, "failed");
  for (const check of ["ruff_check", "ruff_format", "ty_check"]) await call(check, {}, "failed");
  project.write({ "test_new.py": "import sys\n\n\ndef test_new():\n    assert 1 == 2\n" });
  await call("verify", {}, "failed");
});

test("replies about many, flaky and unaffected tests keep their fields", async () => {
  const many = source`
    import pytest

    @pytest.mark.parametrize("n", range(150))
    def test_many(n):
        raise ValueError("no")
  `;
  const flaky = source`
    import os

    def test_flaky():
        if not os.path.exists("../tried"):
            os.mkdir("../tried")
            assert False
  `;
  const files = { "test_a.py": many, "test_b.py": many, "test_flaky.py": flaky, "test_ok.py": "def test_ok(): pass\n" };
  const call = await caller(new Project(files));
  await call("discover_tests, many", {}, "ok");
  await call("details, paged", {}, "ok");
  await call("execute_tests, grouped", { keywords: "many and 11", args: ["--tb=short"] }, "failed");
  await call("execute_tests, flaky", { path: "test_flaky.py", retries: 1 }, "passed");
  await call("execute_tests, passed", { path: "test_ok.py" }, "passed");
  await call("execute_tests, unaffected", { path: "test_ok.py", changed_only: true }, "passed");
});

test("replies about several suites, and about a run that goes on, keep their fields", async () => {
  const project = new Project({
    "a/pyproject.toml": "[tool.pytest.ini_options]\n",
    "a/test_a.py": "def test_a(): pass\n",
    "b/package.json": '{ "scripts": { "test": "node --test" } }',
    "b/b.test.js": 'require("node:test")("b", () => {});\n',
  });
  const call = await caller(project, "--max-wait", "0.01");
  await call("execute_tests, running", {}, "running");
  expectFields("assay test, suites", JSON.parse((await runCli(project, "test", "--json")).stdout), "passed");
});

test("Pare's tools keep their fields", async () => {
  const spec = 'const { test, expect } = require("@playwright/test");\ntest("sum", () => expect(1).toBe(2));\n';
  const web = { "web/package.json": "{}", "web/playwright.config.js": "module.exports = {};", "web/a.spec.js": spec };
  const call = await caller(new Project({ ...SHOP, ...web }, ["python", "node"]), "--tools", "pare");
  await call("run", { framework: "pytest", compact: false }, "failed");
  await call("coverage, of pare", { framework: "pytest" }, "failed");
  await call("playwright", { path: "web" }, "failed");
});

test("coverage keeps its figure for branches", async () => {
  const project = new Project({
    "pyproject.toml": "[tool.coverage.run]\nbranch = true\n",
    "sign.py": "def sign(n):\n    if n < 0:\n        return -1\n    return 1\n",
    "test_sign.py": "from sign import sign\ndef test_sign(): assert sign(2) == 1\n",
  });
  const call = await caller(project);
  await call("coverage, with branches", {}, "passed");
});

test("a failure keeps its runner's project and its attachments", async () => {
  const project = new Project(
    {
      "package.json": "{}",
      "playwright.config.js": 'module.exports = { projects: [{ name: "wide" }, { name: "narrow" }] };',
      "a.spec.js": source`
        const { test, expect } = require("@playwright/test");
        test("sum", async () => {
          await test.info().attach("spec", { path: __filename });
          expect(1).toBe(2);
        });
      `,
    },
    ["node"],
  );
  const call = await caller(project);
  await call("execute_tests, projects", {}, "failed");
  expectFields("assay test, projects", JSON.parse((await runCli(project, "test", "--json")).stdout), "failed");
});

test.for([
  ["discover", "ok", 0],
  ["test", "failed", 1],
  ["test --shard 1/1", "failed", 1],
  ["test -k nothing", "no_tests", 5],
  ["test --no-such-flag", "error", 2],
  ["test --timeout 0.01", "timeout", 2],
  ["test test_till.py::TestTotal", "passed", 0],
  ["coverage", "failed", 1],
  ["lint", "failed", 1],
  ["format", "failed", 1],
  ["types", "failed", 1],
  ["verify", "failed", 1],
  ["verify --only lint --new-only", "failed", 0],
  ["doctor", "ok", 0],
] as const)("`assay %s --json` is %s, exits %i and keeps its fields", async ([command, status, code]) => {
  const ended = await runCli(committed(new Project(SHOP)), ...command.split(" "), "--json");
  expect(ended.code).toBe(code);
  const { for_merge: _private, ...data } = JSON.parse(ended.stdout);
  expectFields(`assay ${command}`, data, status);
});
