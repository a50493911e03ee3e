import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { type Files, Project, runCli, source } from "../support/index.ts";

/** Runs each shard into a file, and gives the results and the files' names. */
async function runShards(project: Project, count: number, ...flags: string[]) {
  const files = Array.from({ length: count }, (_, index) => `../${index + 1}.json`);
  const results = await Promise.all(
    files.map(async (file, index) => {
      const { stdout } = await runCli(project, "test", "--json", "--shard", `${index + 1}/${count}`, ...flags);
      project.write({ [file]: stdout });
      return JSON.parse(stdout);
    }),
  );
  return { files, results };
}

const json = async (project: Project, ...args: string[]) =>
  JSON.parse((await runCli(project, args[0] ?? "", "--json", ...args.slice(1))).stdout);
const idsOf = (result: { tests: { id: string }[] }) => result.tests.map(({ id }) => id).sort();

function twoFiles(script: string, head = ""): Files {
  const body = `${head}it("one", () => {});\nit("two", () => {});\n`;
  return { "package.json": JSON.stringify({ scripts: { test: script } }), "a.test.js": body, "b.test.js": body };
}

test.for([
  ["vitest --globals", ""],
  ["jest", ""],
  ["mocha *.test.js", ""],
  ["mocha --parallel --jobs 2 *.test.js", ""],
  ["node --test", 'const { it } = require("node:test");\n'],
] as const)("more shards than files run each test once, under %s", async ([script, head]) => {
  const project = new Project(twoFiles(script, head), ["node"]);
  const { files, results } = await runShards(project, 3);
  expect(results.map(({ status }) => status).sort()).toEqual(["no_tests", "passed", "passed"]);
  expect(new Set(results.flatMap(idsOf)).size).toBe(4);
  const merged = await runCli(project, "merge", ...files);
  expect(merged).toMatchObject({ code: 0, stdout: expect.stringMatching(/^passed: 4 passed \(.*\)\n$/) });
});

test("a Vitest file that has lost its tests still fails in a shard", async () => {
  const project = new Project({ ...twoFiles("vitest --globals"), "a.test.js": "", "b.test.js": "" }, ["node"]);
  expect(await json(project, "test", "--shard", "1/3")).toMatchObject({ status: "failed", errors: 1 });
});

test("Playwright's empty shard has no tests", async () => {
  const project = new Project(
    {
      "package.json": JSON.stringify({ scripts: { test: "playwright test" } }),
      "a.spec.js": 'require("@playwright/test").test("one", () => {});',
    },
    ["node"],
  );
  const { files, results } = await runShards(project, 2);
  expect(results.map(({ status }) => status).sort()).toEqual(["no_tests", "passed"]);
  expect(await json(project, "merge", ...files)).toMatchObject({ status: "passed", total: 1 });
});

test("each suite of a repository is sharded, and Mocha's root hooks serve every shard", async () => {
  const project = new Project(
    {
      "web/package.json": JSON.stringify({ scripts: { test: "mocha" } }),
      "web/test/a.js": 'before(() => { global.ready = true; });\nit("a", () => {});',
      "web/test/b.js": 'it("b", () => require("node:assert")(global.ready));',
      "api/pytest.ini": "[pytest]\n",
      "api/test_a.py": "import pytest\n@pytest.mark.parametrize('n', range(4))\ndef test_n(n): pass\n",
    },
    ["node", "python"],
  );
  const { files, results } = await runShards(project, 2);
  expect(results).toMatchObject([{ passed: 3 }, { passed: 3 }]);
  expect(await json(project, "merge", ...files)).toMatchObject({
    status: "passed",
    suites: [
      { path: "api", passed: 4 },
      { path: "web", passed: 2 },
    ],
  });
});

const PYTHON = {
  "pytest.ini": "[pytest]\n",
  "test_skipped.py": "import pytest\npytest.skip('no', allow_module_level=True)\n",
  "test_many.py": source`
    import pytest
    @pytest.mark.parametrize("name", {f"n{n}" for n in range(12)})
    def test_name(name): pass
    def test_wrong():
        total = 7
        assert total == 8
  `,
};

test("pytest's split is the same in another folder, in another order and under xdist", async () => {
  const here = await runShards(new Project(PYTHON), 2);
  const shuffled = { ...PYTHON, "conftest.py": "def pytest_collection_modifyitems(items): items.reverse()\n" };
  const other = new Project(shuffled);
  // xdist needs its workers to agree on the order of the set.
  other.env.PYTHONHASHSEED = "1";
  expect(idsOf(await json(other, "test", "--shard", "2/2", "-n", "2"))).toEqual(idsOf(here.results[1]));
  expect(new Set(here.results.flatMap(idsOf)).size).toBe(14);
});

test("a shard has a record of its own, and leaves its failures to last_failed", async () => {
  const project = new Project(PYTHON);
  await runCli(project, "test", "--shard", "1/2");
  const again = await json(project, "test", "--shard", "1/2", "--changed");
  expect(again).toMatchObject({ passed: 0, unaffected: 7 - again.failed });
  // A pass among half of the tests says nothing of a run with the others.
  expect(await json(project, "test", "--changed")).toMatchObject({ passed: 12, failed: 1 });
  await runCli(project, "test", "--shard", again.failed ? "2/2" : "1/2");
  expect(await json(project, "test", "--last-failed")).toMatchObject({ failed: 1, total: 1 });
  expect((await json(project, "test", "--last-failed", "--shard", "1/2")).message).toContain("last_failed");
});

test("merge gives one reply, one JUnit file and a stored run, and is never green with a gap", async () => {
  const project = new Project(PYTHON);
  const { files, results } = await runShards(project, 2);
  const merged = await runCli(project, "merge", ...files, "--junit", "all.xml");
  expect(merged.code).toBe(1);
  expect(merged.stdout).toMatch(/^failed: 1 failed, 12 passed, 1 skipped .*test_many.py:6 assert total == 8/s);
  expect(project.read("all.xml").match(/<testcase /g)).toHaveLength(14);
  expect((await runCli(project, "details", "test_many.py::test_wrong")).stdout).toContain("total == 8");

  const green = results.find(({ status }) => status === "passed");
  const write = (name: string, changes: object) => project.write({ [name]: JSON.stringify({ ...green, ...changes }) });
  const text = (shard: string) => `\uFEFF${JSON.stringify({ ...green, shard }, null, 1).replaceAll("\n", "\r\n")}`;
  writeFileSync(project.path("one"), text("1/2"), "utf16le");
  writeFileSync(project.path("two"), text("2/2"));
  expect((await runCli(project, "merge", "one", "two")).code).toBe(0);

  write("third", { shard: "2/3" });
  write("late", { shard: "2/2", status: "timeout" });
  write("whole", { shard: undefined });
  write("odd", { shard: "2/2", tests: 3 });
  write("other", { shard: "2/2", for_merge: { ...green.for_merge, selection: '{"path":"x"}' } });
  project.write({ cut: '{"status":"passed"' });
  const gaps = {
    one: "Missing 1 shard: 2/2",
    "one two two": "2/2 is given twice",
    "one two third": "third is shard 2/3",
    "one late": "Shard 2/2 ended as timeout",
    "one two whole": "whole is not a shard",
    "one odd": "odd is damaged",
    "one other": "other selected other tests",
    "one two cut": "cut cannot be read",
    absent: "absent cannot be read",
  };
  for (const [names, reason] of Object.entries(gaps)) {
    const { code, stdout } = await runCli(project, "merge", ...names.split(" "), "--junit", "gap.xml");
    expect({ code, stdout }).toEqual({ code: 2, stdout: expect.stringContaining(reason) });
    expect(project.read("gap.xml")).toContain(reason);
  }
});

test("numbered cases stay in one shard, and shards with other filters make no whole", async () => {
  const project = new Project({
    "test_rows.py": "import pytest\n@pytest.mark.parametrize('row', {(n,) for n in 'abcd'})\ndef test_row(row): pass\n",
  });
  const { files, results } = await runShards(project, 2);
  expect(results.map(({ total }) => total).sort()).toEqual([0, 4]);
  project.write({ "../2.json": (await runCli(project, "test", "--json", "--shard", "2/2", "--", "-k", "row")).stdout });
  expect(await runCli(project, "merge", ...files)).toMatchObject({
    code: 2,
    stdout: expect.stringContaining("selected other tests"),
  });
});
