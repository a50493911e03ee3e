import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { connect, Project } from "../support/index.ts";

const RECORDS_A_START = 'import pathlib\npathlib.Path(__file__).with_name("started").touch()\n';
const FILES = {
  "pytest.ini": "[pytest]\n",
  "conftest.py": RECORDS_A_START,
  "test_a.py": "def test_a(): pass\n",
  "../outside/pytest.ini": "[pytest]\n",
  "../outside/conftest.py": RECORDS_A_START,
  "../outside/test_far.py": "def test_far(): pass\n",
};

/** A tool, its arguments, and what the refusal must name. */
const REFUSALS: [string, Record<string, unknown>, ...string[]][] = [
  ["execute_tests", { keyword: "a" }, "keyword", "keywords"],
  ["execute_tests", { timeout: "soon" }, "timeout"],
  ["execute_tests", { timeout: 0 }, "timeout"],
  ["execute_tests", { timeout: 1e12 }, "timeout"],
  ["execute_tests", { failfast: "perhaps" }, "failfast"],
  ["execute_tests", { failfast: true, maxfail: 2 }, "failfast", "maxfail"],
  ["execute_tests", { maxfail: 0 }, "maxfail"],
  ["execute_tests", { verbosity: 3 }, "verbosity"],
  ["execute_tests", { workers: -1 }, "workers"],
  ["execute_tests", { framework: "nose" }, "framework", "pytest"],
  ["execute_tests", { node_ids: [{}] }, "node_ids"],
  ["execute_tests", { node_ids: ["--collect-only"] }, "--collect-only"],
  ["execute_tests", { node_ids: ["test_absent.py::test_a"] }, "test_absent.py"],
  ["execute_tests", { node_ids: ["../outside/test_far.py::test_far"] }, "outside"],
  ["execute_tests", { node_ids: Array(200_000).fill("test_a.py") }, "node_ids"],
  ["execute_tests", { keywords: "a".repeat(1_000_000) }, "keywords"],
  ["execute_tests", { keywords: "a\0b" }, "keywords"],
  ["execute_tests", { path: "absent" }, "absent"],
  ["execute_tests", { path: "../outside" }, "outside", "--allow"],
  ["execute_tests", { path: "link" }, "outside"],
  ["execute_tests", { ["x".repeat(50_000)]: 1 }, "xxx"],
  ["discover_tests", { path: "../outside" }, "outside"],
  ["discover_tests", { patern: "*.py" }, "patern", "pattern"],
  ["details", { view: "fastest" }, "view", "slowest"],
  ["details", { page: 0 }, "page"],
  ["details", { run: "../../outside" }, "run"],
];

test("bad input is refused by name, and nothing runs", async () => {
  const project = new Project(FILES);
  symlinkSync(join(project.scratch, "outside"), project.path("link"), "junction");
  const server = await connect(project);
  for (const [tool, args, ...names] of REFUSALS) {
    const label = `${tool} ${JSON.stringify(args).slice(0, 80)}`;
    const { data, forms } = await server.call(tool, args);
    expect.soft(data.status, label).toBe("error");
    for (const name of names) for (const form of Object.values(forms)) expect.soft(form, label).toContain(name);
    expect(project.has("started") || project.has("../outside/started"), `${label} ran pytest`).toBe(false);
  }
});

test("--allow admits a folder outside the root", async () => {
  const project = new Project(FILES);
  symlinkSync(project.path(".venv"), project.path("../outside/.venv"), "junction");
  const server = await connect(project, { args: ["--allow", project.path("../outside")] });
  expect((await server.call("execute_tests", { path: "../outside" })).data).toMatchObject({
    status: "passed",
    total: 1,
  });
  expect(project.has("../outside/started")).toBe(true);
});

test("a linked work tree of the root's repository is admitted", async () => {
  const project = new Project({ "pytest.ini": "[pytest]\n", "test_a.py": "def test_a(): pass\n" });
  project.run("bash", "-c", "git init -q && git add . && git commit -qm start && git worktree add -q ../tree");
  project.write({ "../tree/test_b.py": "def test_b(): pass\n" });
  const server = await connect(project);
  expect((await server.call("execute_tests", { path: "../tree" })).data).toMatchObject({ status: "passed", total: 2 });
});
