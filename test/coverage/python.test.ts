import { expect, test } from "vitest";
import { emptyEnvironment, lendPytest } from "../support/environments.ts";
import { connect, expectMentions, expectOmits, Project, runCli, source } from "../support/index.ts";

const SHOP = {
  "pytest.ini": "[pytest]\npythonpath = src\n",
  "setup.py": "raise SystemExit\n",
  "src/shop/unused.py": "RATE = 3\n",
  "src/shop/till.py": source`
    def clamp(n):
        if n < 0:
            return 0
        return n

    def refund(n):
        n = -n

        return n
  `,
  "tests/test_till.py":
    "from shop.till import clamp\ndef test_keeps(): assert clamp(4) == 4\ndef test_wrong(): assert clamp(5) == 6\n",
};
const FILES = [
  { file: "src/shop/till.py", percent: 57.1, uncovered: "3,7-9", unentered: "refund" },
  { file: "src/shop/unused.py", percent: 0, uncovered: "1" },
];

test("gives uncovered lines beside the failures, with and without xdist, and leaves no data file", async () => {
  const project = new Project(SHOP);
  const server = await connect(project);
  for (const args of [[], ["-n", "2"]]) {
    const { data } = await server.call("coverage", { args });
    expect(data).toMatchObject({ status: "failed", failed: 1, percent: 50, files: FILES });
  }
  expect(project.has(".coverage")).toBe(false);
  expectMentions(await server.call("details", { id: "src/shop/till.py" }), "3:         return 0", "7:     n = -n");
});

test("reads pytest-cov's measurement where the project turns it on, and leaves its reports", async () => {
  const project = new Project({
    ...SHOP,
    "src/other/b.py": "B = 1\n",
    "pytest.ini": "[pytest]\npythonpath = src\naddopts = --cov=src/shop --cov-report=xml -n 2\n",
  });
  const { data } = await (await connect(project)).call("coverage", { branch: true });
  expect(data).toMatchObject({ percent: 50, branches: 50, files: FILES });
  expect(project.read("coverage.xml")).toContain("till.py");
  expect(project.has(".coverage")).toBe(true);
});

test("holds the run to the project's floor and to failUnder, with both numbers", async () => {
  const project = new Project({ ...SHOP, ".coveragerc": "[run]\nsource = src/shop\n[report]\nfail_under = 80\n" });
  const server = await connect(project, { args: ["--tools", "pare"] });
  const own = await server.call("coverage", { filter: "keeps" });
  expect(own.data).toMatchObject({ status: "failed", failed: 0, summary: { lines: 50 }, totalFiles: 2 });
  expectMentions(own, "50.0%", "80%");

  project.write({ ".coveragerc": "" });
  const asked = await server.call("coverage", { filter: "keeps", exclude: ["unused.py"], failUnder: 60 });
  expect(asked.data).toMatchObject({ status: "failed", files: [{ lines: 57.1, uncoveredLines: [3, 7, 9] }] });
  expectMentions(asked, "57.1%", "60%");
  expectOmits(await server.call("coverage", { all: false }), "unused.py");
  expect((await server.call("coverage", { source: ["src/shop/unused.py"] })).data.percent).toBe(0);
  expect((await server.call("run", { coverage: true })).data).toMatchObject({ percent: 50, summary: { failed: 1 } });
});

test("changed lines are counted from a base, untracked and oddly named files included", async () => {
  const project = new Project({ ...SHOP, ".gitignore": ".venv\n__pycache__\n", "src/shop/café menu.py": "A = 1\n" });
  project.run("git", "init", "-q");
  project.run("git", "add", "-A");
  project.run("git", "commit", "-qm", "start");
  project.write({ "src/shop/café menu.py": "A = 1\nB = 2\n" });
  project.run("git", "commit", "-qam", "more");
  project.write({ "src/shop/new.py": "C = 3\n" });
  const { stdout } = await runCli(
    project,
    "coverage",
    "--base",
    "HEAD~1",
    "--json",
    "--html",
    "site",
    "--lcov",
    "out/l.info",
  );
  expect(JSON.parse(stdout).files).toEqual([
    { file: "src/shop/café menu.py", percent: 0, uncovered: "2" },
    { file: "src/shop/new.py", percent: 0, uncovered: "1" },
  ]);
  expect(project.read("site/index.html")).toContain("till.py");
  expect(project.read("out/l.info")).toContain("DA:3,0");
  expectMentions(await (await connect(project)).call("coverage", { base: "nowhere" }), 'no commit "nowhere"');
});

test("a missing engine gives the install command", async () => {
  const project = new Project(
    { ...SHOP, "hidden/coverage.py": "raise ModuleNotFoundError(\"No module named 'coverage'\")\n" },
    [],
  );
  lendPytest(emptyEnvironment(project, ".venv"));
  project.env.PYTHONPATH = project.path("hidden");
  const reply = await (await connect(project)).call("coverage");
  expect(reply.data.status).toBe("error");
  expectMentions(reply, "pip install coverage");
});

test("an edit inside a statement of several lines counts, and an unmeasured file is named", async () => {
  const call = (n: number) => `def make():\n    return dict(\n        a=${n},\n    )\n`;
  const project = new Project({ ...SHOP, ".gitignore": ".venv\n__pycache__\n", "src/shop/make.py": call(1) });
  project.run("git", "init", "-q");
  project.run("git", "add", "-A");
  project.run("git", "commit", "-qm", "start");
  project.write({ "src/shop/make.py": call(2), "src/shop/broken.py": "def f(:\n" });
  const reply = await (await connect(project)).call("coverage", { changed_only: true });
  expect(reply.data.files).toMatchObject([{ file: "src/shop/make.py", uncovered: "2" }]);
  expectMentions(reply, "not measured by the engine: src/shop/broken.py");
});
