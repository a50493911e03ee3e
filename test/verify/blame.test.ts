// blame names the hunks whose undoing was seen to mend a new failure.
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, test } from "vitest";
import { emptyEnvironment, lendPytest, sitePackagesOf } from "../support/environments.ts";
import { connect, expectMentions, expectOmits, type Files, Project, runCli, source } from "../support/index.ts";
import { projectFor, RUNNER_NAMES } from "../support/javascript-projects.ts";
import { committed } from "../support/repository.ts";
import { isAtLeast } from "../support/toolchains.ts";

const PYTEST = { "pytest.ini": "[pytest]\npythonpath = .\n" };
const SHOP = source`
  def net(count):
      return count * 10

  def tax(amount):
      return amount // 5

  def postage():
      return 3

  def due(count):
      return net(count) + tax(net(count)) + postage()
`;
const TESTS = "from shop import *\ndef test_due(): assert due(2) == 27\n";
const [HARMLESS, FAULT, OTHER_FAULT] = [
  ["count * 10", "10 * count"],
  ["// 5", "// 4"],
  ["return 3", "return 9"],
];

const shop = (files: Files = {}) =>
  committed(new Project({ ...PYTEST, "shop.py": SHOP, "test_shop.py": TESTS, ...files }));

function edit(project: Project, file: string, ...edits: string[][]): Project {
  const edited = edits.reduce((text, [from = "", to = ""]) => text.replaceAll(from, to), project.read(file));
  project.write({ [file]: edited });
  return project;
}

async function blame(project: Project, ...flags: string[]) {
  const result = JSON.parse((await runCli(project, "verify", "--json", "--blame", ...flags)).stdout);
  const culprits: { file: string; line: number; mends: number }[] = result.culprits ?? [];
  return { ...result, mends: culprits.map(({ file, line, mends }) => `${file}:${line} ${mends}`) };
}

test("a reply suggests blame, which shows the old and the new line and leaves no trace", async () => {
  const project = edit(shop(), "shop.py", HARMLESS, FAULT);
  project.env.TMPDIR = join(project.scratch, "tmp");
  mkdirSync(project.env.TMPDIR);
  const state = () => [project.run("git", "diff"), project.run("git", "status", "--short", "--ignored")];
  const server = await connect(project);
  expectMentions(await server.call("verify"), "Which edit broke it: verify {blame: true}.");
  const before = state();

  const reply = await server.call("verify", { blame: true });
  const culprit = { file: "shop.py", line: 5, mends: 1, old: "return amount // 5", new: "return amount // 4" };
  expect(reply.data).toMatchObject({ status: "failed", culprits: [culprit] });
  expect(reply.text).toContain(
    "Culprit shop.py:5: undoing it mends 1 test\n  - return amount // 5\n  + return amount // 4",
  );
  expectOmits(reply, "Which edit", "Values: inspect", "10 * count");
  expectMentions(await server.call("details", { id: "culprits" }), "mends test_shop.py::test_due");
  expect(state()).toEqual(before);
  expect(
    readdirSync(project.env.TMPDIR).flatMap((name) => readdirSync(join(project.env.TMPDIR ?? "", name))),
  ).not.toContain("project");
  // The test passed in the copy, and is still on record as failed.
  for (const rerun of [{ last_failed: true }, { changed_only: true }])
    expect((await server.call("execute_tests", rerun)).data).toMatchObject({ status: "failed", failed: 1 });
});

test("one hunk gets inspect suggested instead, and an error that is raised on a changed line needs no blame", async () => {
  const project = edit(shop(), "shop.py", FAULT);
  const server = await connect(project);
  const wrongValue = await server.call("verify");
  expectOmits(wrongValue, "Which edit");
  expectMentions(wrongValue, "Values: inspect");
  edit(project, "shop.py", HARMLESS, ["// 4", "// 0"]);
  expectOmits(await server.call("verify"), "Which edit");
});

test.each(RUNNER_NAMES)("%s: a wrong value, a failed hook and a file that does not load", async (runner) => {
  const tests = source`
    const shop = require("../shop.js"); const assert = require("node:assert");
    it("is due (in full)", () => assert.equal(shop.net() + shop.tax(), 24));
    it("is net", () => assert.equal(shop.net(), 20));
  `;
  const code = "exports.net = () => 2 * 10;\n\nexports.tax = () => 4;\n\nexports.open = () => true;\n";
  const project = committed(projectFor(runner, tests, { "shop.js": code }));
  const server = await connect(project);
  const culprits = async () => (await server.call("verify", { blame: true })).data.culprits;
  edit(project, "shop.js", ["2 * 10", "10 * 2"], ["=> 4", "=> 5"], ["true", "!false"]);
  expect(await culprits()).toMatchObject([{ file: "shop.js", line: 3, mends: 1 }]);

  const file = `test/${readdirSync(project.path("test"))[0]}`;
  edit(project, file, ['it("is net"', 'beforeEach(() => assert.ok(shop.open()));\nit("is net"']);
  committed(edit(project, "shop.js", ["=> 5", "=> 4"]));
  edit(project, "shop.js", ["10 * 2", "20"], ["!false", "false"]);
  expect(await culprits()).toMatchObject([{ file: "shop.js", line: 5 }]);
  edit(project, "shop.js", ["() => false", "nothing"]);
  expect(await culprits()).toMatchObject([{ file: "shop.js", line: 5, mends: 1 }]);
});

test("unittest, with no record: a subtest, and a class that cannot be set up", async () => {
  const tests = source`
    import unittest
    from shop import *
    class Tax(unittest.TestCase):
        def test_tax(self):
            for n in (20, 40):
                with self.subTest(n): self.assertEqual(tax(n), n / 5)
    class Postage(unittest.TestCase):
        @classmethod
        def setUpClass(cls): assert postage() == 3
        def test_it(self): pass
  `;
  const settings = { "pyproject.toml": '[tool.assay]\nframework = "unittest"\n' };
  const project = committed(new Project({ ...settings, "shop.py": SHOP, "test_shop.py": tests }));
  const result = await blame(edit(project, "shop.py", HARMLESS, FAULT, OTHER_FAULT), "--no-record");
  expect([result.tests.framework, ...result.mends.sort()]).toEqual(["unittest", "shop.py:5 1", "shop.py:8 1"]);
});

test("two faults: each mends its own test, and together the one that needs both", async () => {
  const more = "def test_tax(): assert tax(20) == 4\ndef test_postage(): assert postage() == 3\n";
  const project = edit(shop({ "test_shop.py": TESTS + more }), "shop.py", HARMLESS, FAULT, OTHER_FAULT);
  const { culprits } = await blame(project);
  expect(culprits).toHaveLength(4);
  for (const culprit of [
    { line: 5, tests: ["test_shop.py::test_tax"] },
    { line: 8, tests: ["test_shop.py::test_postage"] },
    { line: 5, with: "shop.py:8", tests: ["test_shop.py::test_due"] },
    { line: 8, with: "shop.py:5", tests: ["test_shop.py::test_due"] },
  ])
    expect(culprits).toContainEqual(expect.objectContaining(culprit));
  expect(culprits.map((each: { new?: string }) => Boolean(each.new))).toEqual([true, true, false, false]);
});

test("an import with its use, and a rename that the test follows, are not named beside the fault", async () => {
  const project = edit(shop(), "shop.py", ["def net", "import math\n\ndef net"], ["return 3", "return math.ceil(3)"]);
  edit(edit(project, "shop.py", FAULT, ["def due", "def owed"]), "test_shop.py", ["assert due", "assert owed"]);
  expect((await blame(project)).mends).toEqual(["shop.py:7 1"]);
});

test("a new test keeps its own hunk and the code that it needs, and may have no culprit", async () => {
  const project = shop({ "test_shop.py": "from shop import *\n" });
  project.write({ "shop.py": `${SHOP.replace("// 5", "// 4")}\ndef twice(n): return 2 * tax(n)\n` });
  edit(project, "test_shop.py", ["*\n", "*\ndef test_twice(): assert twice(20) == 8\n"]);
  project.write({ "test_new.py": "def test_wrong(): assert 1 == 2\n" });
  expect(await blame(project)).toMatchObject({
    mends: ["shop.py:5 1"],
    blame: "No culprit for test_new.py::test_wrong: no undoing that was tried made it pass.",
  });
});

test("a test's own edit is named only if no source hunk mends it, and never for a skip", async () => {
  const project = edit(edit(shop(), "shop.py", HARMLESS), "test_shop.py", ["27", "28"]);
  expect((await blame(project)).mends).toEqual(["test_shop.py:2 1"]);
  const skipped = shop({ "test_shop.py": "import pytest\n@pytest.mark.skip\ndef test_a(): assert 0\n" });
  edit(skipped, "test_shop.py", ["@pytest.mark.skip\n", ""]);
  expect(await blame(skipped)).toMatchObject({ mends: [], blame: expect.stringContaining("no undoing") });
});

test("a new file, a deleted one, a binary one, and an edit in a renamed one", async () => {
  const tests = source`
    import os, shop
    def test_new(): assert not os.path.exists("extra")
    def test_deleted(): assert os.path.exists("rates.txt")
    def test_binary(): assert open("logo.bin", "rb").read() == b"\0a"
    def test_renamed(): assert shop.due(2) == 27
  `;
  const files = { "rates.txt": "5\n", "logo.bin": "\0a", "shop.py": "from old import *\n", "old.py": SHOP };
  const project = shop({ ...files, "test_shop.py": tests });
  rmSync(project.path("rates.txt"));
  renameSync(project.path("old.py"), project.path("till.py"));
  project.write({ "extra/a.cfg": "a\nb\n", "logo.bin": "\0b", "shop.py": "from till import *\n" });
  const { culprits } = await blame(edit(project, "till.py", FAULT));
  expect(culprits.sort((a: { file: string }, b: { file: string }) => a.file.localeCompare(b.file))).toMatchObject([
    { file: "extra/a.cfg", line: 1, end: 2, what: "new file" },
    { file: "logo.bin", line: 1, what: "binary file" },
    { file: "rates.txt", line: 1, what: "deleted file", old: "5" },
    { file: "till.py", line: 5, new: "    return amount // 4" },
  ]);
});

test("a deletion in a Latin-1 file with CRLF is at the line that follows it, and its secret is masked", async () => {
  const project = new Project({
    ...PYTEST,
    "test_a.py": 'import a\ndef test_a(): assert a.password != a.name == "\\xe9"\n',
  });
  const write = (...lines: string[]) => writeFileSync(project.path("a.py"), `${lines.join("\r\n")}\r\n`, "latin1");
  write("# coding: latin-1", 'name = password = "é"', "size = 1", 'password = "hunter2-old"', "last = 1");
  committed(project);
  write("# coding: latin-1", "# Noted.", 'name = password = "é"', "size = 1", "last = 1");
  expect((await blame(project)).culprits).toMatchObject([{ file: "a.py", line: 5, old: 'password = "***"' }]);
});

test("a test that is flaky, or that fails only after another, gets no culprit", async () => {
  const project = new Project({ ...PYTEST, "shop.py": SHOP, "test_shop.py": "seen = []\n" });
  const counter = JSON.stringify(join(project.scratch, "runs"));
  committed(project).write({
    "test_a.py": source`
      seen = []
      def test_first(): seen.append(1)
      def test_second(): assert not seen
      def test_flaky():
          with open(${counter}, "a") as file:
              file.write(".")
              assert file.tell() > 2
    `,
  });
  const result = await blame(edit(project, "shop.py", HARMLESS, FAULT), "--no-record");
  expect(result.mends).toEqual([]);
  expect(result.blame).toMatch(/test_second: did not fail in that way when rerun.*\n.*test_flaky: flaky/);
});

test("a try that hangs is stopped, and the search goes on", async () => {
  const code = "import time\ndef wait():\n    time.sleep(600)\n\ndef size():\n    return 1\n";
  const tests = "import a\ndef test_a():\n    a.wait()\n    assert a.size() == 1\n";
  const project = committed(new Project({ ...PYTEST, "a.py": code }));
  edit(project, "a.py", ["(600)", "(0)"], ["return 1", "return 2"]).write({ "test_a.py": tests });
  expect((await blame(project, "--no-record", "--timeout", "70")).mends).toEqual(["a.py:6 1"]);
});

test("when time runs out, the verdict stands and the suspects are listed", async () => {
  const hangs = "import os, time\nif 'ASSAY_COPY' in os.environ: time.sleep(600)\n";
  const project = shop({ "conftest.py": hangs });
  await runCli(project, "verify");
  const result = await blame(edit(project, "shop.py", HARMLESS, FAULT), "--timeout", "8");
  expect(result).toMatchObject({ status: "failed", new: 1, mends: [] });
  expect(result.blame).toBe(
    "No culprit for test_shop.py::test_due: time ran out. Still suspect: shop.py:2, shop.py:5.",
  );
});

test("of many failures, the reply counts only those that were tried", async () => {
  const tests =
    "import pytest, shop\n@pytest.mark.parametrize('n', range(1, 71))\ndef test_n(n): assert shop.tax(20 * n) == 4 * n\n";
  const project = edit(shop({ "test_shop.py": tests }), "shop.py", HARMLESS, FAULT);
  expect(await blame(project)).toMatchObject({
    mends: ["shop.py:5 50"],
    blame: "Blame reran a sample: 50 of the 70 failing tests.",
  });
});

// Before Python 3.12 the record knows only whole modules.
const byFunction = isAtLeast(inject("versions").python, "3.12");

test.runIf(byFunction)("the record spares the hunks that the test never reached their tries", async () => {
  const idle = (value: number) =>
    Array.from({ length: 30 }, (_, n) => `def idle${n}():\n    return ${value}\n`).join("");
  const project = new Project({ ...PYTEST, "shop.py": idle(1) + SHOP, "test_shop.py": TESTS });
  const log = join(project.scratch, "runs");
  project.write({ "conftest.py": `with open(${JSON.stringify(log)}, "a") as f: f.write(".")\n` });
  await runCli(committed(project), "verify");
  project.write({ "shop.py": idle(2) + SHOP.replace("// 5", "// 4") });
  rmSync(log);
  expect((await blame(project)).mends).toEqual(["shop.py:65 1"]);
  // The work tree, the whole change in the copy, one try, and six repeats.
  expect(readFileSync(log, "utf8")).toHaveLength(9);
});

test("an editable install and a workspace link lead into the copy", async () => {
  const python = new Project({ "pytest.ini": "[pytest]\n", "src/shop.py": SHOP, "tests/test_shop.py": TESTS }, []);
  const packages = sitePackagesOf(lendPytest(emptyEnvironment(python, ".venv")));
  writeFileSync(join(packages, "shop.pth"), python.path("src"));
  expect((await blame(edit(committed(python), "src/shop.py", HARMLESS, FAULT))).mends).toEqual(["src/shop.py:5 1"]);

  const tests = 'require("node:test")("a", () => require("node:assert").equal(require("lib").b, 2));\n';
  const manifest = JSON.stringify({ scripts: { test: "node --test" } });
  const lib = "exports.a = 1;\n\nexports.b = 2;\n";
  const node = new Project({ "package.json": manifest, "a.test.js": tests, "lib/index.js": lib }, []);
  mkdirSync(node.path("node_modules"));
  symlinkSync(node.path("lib"), node.path("node_modules/lib"), "junction");
  expect((await blame(edit(committed(node), "lib/index.js", ["1", "3"], ["2", "4"]))).mends).toEqual([
    "lib/index.js:3 1",
  ]);
});

test("it says so if the tests load an ignored build, which undoing does not change", async () => {
  const project = new Project({ ...PYTEST, "source.py": SHOP, "shop.py": SHOP, "test_shop.py": TESTS });
  await runCli(committed(project, "shop.py"), "verify");
  edit(edit(project, "source.py", HARMLESS, FAULT), "shop.py", HARMLESS, FAULT);
  expect(await blame(project)).toMatchObject({
    mends: [],
    blame: expect.stringContaining("shop.py, which git ignores"),
  });
});

test("it is refused without tests, says what it lacks, and adds nothing to a pass", async () => {
  const project = shop();
  expect(await blame(project, "--only", "lint")).toMatchObject({
    status: "error",
    message: expect.stringMatching(/^blame/),
  });
  const passed = await blame(edit(project, "shop.py", HARMLESS));
  expect([passed.status, passed.culprits, passed.blame]).toEqual(["passed", undefined, undefined]);
  rmSync(edit(project, "shop.py", FAULT).path(".git"), { recursive: true });
  expect(await blame(project)).toMatchObject({ status: "failed", blame: "No blame: this is not a git repository." });
});

test("blame takes the failures of the call before it, once, and only on the same files", async () => {
  const counts = 'import os\nif os.path.exists("../cache"): open("../runs", "a").write("x")\n';
  const project = edit(shop({ "conftest.py": counts }), "shop.py", HARMLESS, FAULT);
  const server = await connect(project);
  const runs = () => project.read("../runs").length;
  const first = await server.call("verify");
  const before = runs();
  const second = await server.call("verify", { blame: true });
  expect([second.data.status, runs()]).toEqual(["failed", before]);
  expectMentions(second, "shop.py", "// 4", "The test results are those of run");
  expect(second.text).toContain(`run ${first.data.run}, on the same files`);

  expectOmits(await server.call("verify", { blame: true }), "those of run");
  expect(runs()).toBeGreaterThan(before);
  await server.call("verify");
  edit(project, "shop.py", FAULT?.toReversed() ?? []);
  expect((await server.call("verify", { blame: true })).data.status).toBe("passed");
});

test("what a generator writes to the installed packages is left as today's files give it", async () => {
  const generator = source`
    const fs = require("node:fs");
    fs.writeFileSync("node_modules/client/index.js", "exports.rate = " + fs.readFileSync("rate.txt"));
    fs.writeFileSync("built.txt", "done");
  `;
  const project = committed(
    new Project(
      {
        ".gitignore": "node_modules\nbuilt.txt\n",
        "package.json": JSON.stringify({ scripts: { pretest: "node generate.js", test: "node --test" } }),
        "generate.js": generator,
        "node_modules/client/index.js": "",
        "rate.txt": "5\n",
        "a.test.js": 'require("node:test")("rate", () => require("node:assert").equal(require("client").rate, 5));\n',
      },
      [],
    ),
  );
  project.write({ "rate.txt": "6\n", "notes.txt": "More.\n" });
  expect((await blame(project)).mends).toEqual(["rate.txt:1 1"]);
  expect(project.read("node_modules/client/index.js")).toBe("exports.rate = 6\n");
});
