import { readdirSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { connect, expectMentions, type Files, Project, runCli, source } from "../support/index.ts";

const TESTS = { "test_a.py": "def test_a(): pass\n", "test_b.py": "def test_b(): pass\n" };

async function recorded(files: Files, args: Record<string, unknown> = {}) {
  const project = new Project(files);
  const server = await connect(project);
  const first = await server.call("execute_tests", args);
  function changed(edits: Files = {}) {
    project.write(edits);
    return server.call("execute_tests", { ...args, changed_only: true });
  }
  return { project, server, first, changed };
}

test("the record holds for another terminal, but not for another setting in the environment", async () => {
  const project = new Project(TESTS);
  await runCli(project, "test");
  Object.assign(project.env, { TERM: "other", CLAUDECODE: "1", SSH_AUTH_SOCK: "elsewhere" });
  expect((await runCli(project, "test", "--changed")).stdout).toContain("2 unaffected");
  project.env.SHOP_RATE = "7";
  expect((await runCli(project, "test", "--changed")).stdout).toContain("the variable SHOP_RATE changed");
});

const BULK = Object.fromEntries(Array.from({ length: 1200 }, (_, n) => [`data/${n}.txt`, "1"]));

test("a large ignored folder is not gone through, though a file that a test reads there counts", async () => {
  const reads = "def test_reads(): assert open('data/7.txt').read() == '1'\n";
  const { changed } = await recorded({ ...TESTS, ...BULK, ".gitignore": "data/\n", "test_reads.py": reads });
  expect((await changed({ "data/8.txt": "2" })).data).toMatchObject({ total: 0, unaffected: 3 });
  expect((await changed({ "data/7.txt": "2" })).data).toMatchObject({ failed: 1, unaffected: 2 });
});

test("a test that touches a file which others read does not make them run again", async () => {
  const project = new Project({
    "pytest.ini": "[pytest]\n",
    "page.html": "a",
    "test_a.py": "import os\ndef test_reads(): open('page.html').close()\ndef test_touches(): os.utime('page.html')\n",
  });
  const server = await connect(project);
  await server.call("execute_tests");
  expect((await server.call("execute_tests", { changed_only: true })).data).toMatchObject({ total: 0, unaffected: 2 });
});

test("classes that a fixture sets up alike stay apart, and costly state is named", async () => {
  const classes = Array.from(
    { length: 60 },
    (_, n) => `@pytest.mark.usefixtures("till")\nclass Test${n}:\n    def test_a(self): assert self.till\n`,
  );
  const { changed } = await recorded({
    "pytest.ini": "[pytest]\n",
    "conftest.py": "import pytest\n@pytest.fixture(scope='class')\ndef till(request): request.cls.till = [1]\n",
    "test_classes.py": `import pytest\n${classes.join("")}`,
    "test_count.py":
      "import pytest\nSEEN = []\n@pytest.mark.parametrize('n', range(60))\ndef test_adds(n): SEEN.append(n)\ndef test_last(): assert open('a.txt').read() and SEEN\n",
    "test_till.py": "import pytest\ndef test_till(): assert open('b.txt').read() and not hasattr(pytest, 'till')\n",
    ...{ "a.txt": "1", "b.txt": "1" },
  });
  expect((await changed({ "b.txt": "2" })).data).toMatchObject({ total: 1 });
  expectMentions(await changed({ "a.txt": "2" }), "such as SEEN in test_count.py.");
});

test("rerun_all names files that rerun everything", async () => {
  const settings = '[tool.assay]\nrerun_all = ["docs/*.md", "./schema/"]\n';
  const { changed } = await recorded({ ...TESTS, "pyproject.toml": settings, "docs/a.md": "", "README.md": "" });
  expect((await changed({ "README.md": "1" })).data).toMatchObject({ total: 0 });
  expectMentions(await changed({ "docs/a.md": "1" }), "Ran everything: docs/a.md changed.");
  expectMentions(await changed({ "schema/new/a.sql": "" }), "Ran everything: schema");
});

test("rerun_all reaches into a large ignored folder", async () => {
  const settings = '[tool.assay]\nrerun_all = ["data/8.*"]\n';
  const { changed } = await recorded({ ...TESTS, ...BULK, ".gitignore": "data/\n", "pyproject.toml": settings });
  expect((await changed({ "data/9.txt": "2" })).data).toMatchObject({ total: 0 });
  expectMentions(await changed({ "data/8.txt": "2" }), "Ran everything: data/8.txt changed.");
});

test("records that have long been unused are removed", async () => {
  const { project, server } = await recorded(TESTS);
  const folder = join(project.cache, "assay/v1/records");
  writeFileSync(join(folder, "old"), "");
  utimesSync(join(folder, "old"), new Date(2001, 1), new Date(2001, 1));
  await server.call("execute_tests");
  expect(readdirSync(folder)).toHaveLength(1);
});

test("a run of one folder starts from the whole suite's record, and its failures count for that", async () => {
  const flaky = "def test_c(): assert not open('../flag').read()\n";
  const { server, changed, project } = await recorded({ ...TESTS, "../flag": "", "part/test_c.py": flaky });
  const part = await server.call("execute_tests", { path: "part", changed_only: true });
  expect(part.data).toMatchObject({ status: "passed", total: 0, unaffected: 1 });
  // A temporary file is no input, so to Assay this test has turned flaky.
  project.write({ "../flag": "1" });
  await server.call("execute_tests", { node_ids: ["part/test_c.py::test_c"] });
  expect((await changed()).data).toMatchObject({ failed: 1, unaffected: 2 });
});

test("a skip holds as a skip until what decided it changes", async () => {
  const skips = "import pytest, flags\n@pytest.mark.skipif(not flags.ON, reason='off')\ndef test_c(): assert 0\n";
  const { changed } = await recorded({ ...TESTS, "flags.py": "ON = False\n", "test_c.py": skips });
  const idle = await changed();
  expect(idle.data).toMatchObject({ status: "passed", passed: 0, unaffected: 3 });
  expect((await changed({ "flags.py": "ON = True\n" })).data).toMatchObject({ failed: 1, unaffected: 2 });
});

test("a failure that only a library's state explains does not pass with no edit", async () => {
  const { first, changed } = await recorded({
    "test_a.py": "import string\ndef test_a(): string.digits = ''\n",
    "test_b.py": "import string\ndef test_b(): assert string.digits\n",
  });
  expect(first.data.status).toBe("failed");
  for (const _ of [1, 2]) expect((await changed()).data).toMatchObject({ status: "failed", failed: 1, passed: 1 });
});

test("a run that hung at exit does not pass with no edit", async () => {
  const hangs = "import threading, time\ndef test_c(): threading.Thread(target=time.sleep, args=[60]).start()\n";
  const { server, project } = await recorded(TESTS);
  const call = () => server.call("execute_tests", { changed_only: true, timeout: 4 });
  project.write({ "test_c.py": hangs });
  for (const _ of [1, 2]) expect((await call()).data.status).not.toBe("passed");
});

test("under a coverage floor everything runs or nothing does", async () => {
  const { changed } = await recorded({
    "pytest.ini": "[pytest]\naddopts = --cov=shop --cov-fail-under=100\n",
    "shop.py": "def tax():\n    return 2\n",
    "test_a.py": "import shop\ndef test_a(): shop.tax()\n",
    "test_b.py": TESTS["test_b.py"],
  });
  expect((await changed()).data).toMatchObject({ status: "passed", total: 0 });
  const missed = await changed({ "shop.py": "def tax():\n    return 2\ndef tip():\n    return 1\n" });
  expect(missed.data).toMatchObject({ status: "failed", passed: 2 });
  expect((await changed()).data.status).toBe("failed");
});

test("--lf leaves nothing out", async () => {
  const { changed } = await recorded(TESTS, { args: ["--lf"] });
  expectMentions(await changed(), "a run with --lf cannot be repeated");
});

test("a test that reads what another test writes runs when that changes", async () => {
  const writes = (text: string) => source`
    def test_a():
        with open("made.txt", "w") as file:
            file.write("${text}")
  `;
  const { changed } = await recorded({
    "made.txt": "1",
    "test_a.py": writes("1"),
    "test_b.py": "def test_b(): assert open('made.txt').read() == '1'\n",
    "test_c.py": "def test_c(): pass\n",
  });
  expect((await changed({ "test_a.py": writes("2") })).data).toMatchObject({ failed: 1, passed: 1, unaffected: 1 });
});

test("a file that did not load for a while is left out again afterwards", async () => {
  const { changed } = await recorded({ ...TESTS, "shop.py": "", "test_c.py": "import shop\ndef test_c(): pass\n" });
  expect((await changed({ "shop.py": "def" })).data.status).toBe("error");
  await changed({ "shop.py": "" });
  expect((await changed()).data).toMatchObject({ status: "passed", total: 0, unaffected: 3 });
});

test("a class that cannot be collected stays an error", async () => {
  const { changed } = await recorded(TESTS, { args: ["--continue-on-collection-errors"] });
  const broken = "import pytest\nclass TestB:\n    @pytest.mark.parametrize('x', [1])\n    def test_b(self): pass\n";
  await changed({ "test_a.py": TESTS["test_a.py"] + broken });
  expect((await changed()).data).toMatchObject({ status: "failed", errors: 1 });
});

test("a run of one folder sees an edit to a module that only another folder imports early", async () => {
  const { server, project } = await recorded({
    ...{ "config.py": "N = 1\n", "m.py": "from config import N\ndef n(): return N\n", "conftest.py": "" },
    ...{ "test_b.py": "import m\n", "part/test_a.py": "def test_a():\n    from m import n\n    assert n() == 1\n" },
  });
  project.write({ "config.py": "N = 2\n" });
  expect((await server.call("execute_tests", { path: "part", changed_only: true })).data.failed).toBe(1);
});
