import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, test } from "vitest";
import { connect, expectMentions, type Files, Project, source } from "../support/index.ts";
import { isAtLeast } from "../support/toolchains.ts";

const byFunction = isAtLeast(inject("versions").python, "3.12");

/** Runs everything once. Each `after` then makes an edit, and gives the reply to `changed_only`. */
async function recorded(files: Files, args: Record<string, unknown> = {}) {
  const project = new Project({
    "pytest.ini": "[pytest]\npythonpath = .\n",
    "tests/test_apart.py": "def test_apart(): pass\n",
    ...files,
  });
  const server = await connect(project);
  expect((await server.call("execute_tests", args)).data.status).toBe("passed");
  function after(file?: string, from = "", to = "") {
    if (file) project.write({ [file]: from ? project.read(file).replace(from, to) : to });
    return server.call("execute_tests", { ...args, changed_only: true });
  }
  return { project, server, after };
}

const failed = ({ data }: { data: { failures?: { id: string }[] } }) =>
  data.failures?.map(({ id }) => id.split("::")[1]);

const SHOP = {
  "shop.py": "class Till:\n    def tax(self):\n        return 2\n\ndef postage():\n    '''Flat.'''\n    return 3\n",
  "tests/test_shop.py": source`
    from shop import Till, postage
    open("imports.log", "a").write("x")
    def test_tax(): assert Till().tax() == 2
    def test_postage(): assert postage() == 3
    def test_help(): assert postage.__doc__ == "Flat."
  `,
};

test("a comment selects nothing, and a docstring the tests that could read it", async () => {
  const { after } = await recorded(SHOP);
  const quiet = await after("shop.py", "class", "# A note.\n\nclass");
  expect(quiet.data).toMatchObject({ status: "passed", total: 0, unaffected: 4, exit_code: 0 });
  const reply = await after("shop.py", "Flat", "Steep");
  expect(reply.data).toMatchObject({ total: byFunction ? 1 : 3 });
  expect(failed(reply)).toEqual(["test_help"]);
});

test("with no edit, or one to prose or to JavaScript, Python does not start", async () => {
  const { project, after } = await recorded({ ...SHOP, "README.md": "", "web/app.js": "" });
  for (const file of [undefined, "README.md", "web/app.js", "web/new.ts"])
    expect((await after(file, "", "1")).data).toMatchObject({ status: "passed", total: 0, unaffected: 4 });
  expect(project.read("imports.log")).toBe("x");
});

test.runIf(byFunction).for([{}, { workers: 2 }])(
  "an edit to a function selects its tests alone, with %j",
  async (args) => {
    const { after } = await recorded(SHOP, args);
    expect((await after("shop.py", "return 2", "return 5")).data).toMatchObject({ failed: 1, total: 1, unaffected: 3 });
    expect((await after("shop.py", "return 5", "return 2")).data).toMatchObject({ passed: 1, total: 1, unaffected: 3 });
  },
);

const LOAD = "def load():\n    return 20\n";
test.for([
  ["a global", "_rate = None\ndef rate():\n    global _rate\n    _rate = _rate or load()\n    return _rate\n"],
  ["a dictionary", "_kept = {}\ndef rate():\n    if not _kept:\n        _kept[0] = load()\n    return _kept[0]\n"],
  [
    "an attribute",
    "class R:\n    _r = None\n    def get(self):\n        if self._r is None:\n            self._r = load()\n        return self._r\nrate = R().get\n",
  ],
  [
    "a closure",
    "def make():\n    r = None\n    def fill():\n        nonlocal r\n        r = load()\n    def get():\n        r or fill()\n        return r\n    return get\nrate = make()\n",
  ],
  ["a wrapper", "import functools\ndef _rate():\n    return load()\nrate = functools.lru_cache(_rate)\n"],
  ["import time", "RATE = load()\ndef rate():\n    return RATE\n"],
] as const)("a result kept in %s reaches the tests that only read it", async ([, rates]) => {
  const { after } = await recorded({
    "loader.py": LOAD,
    "rates.py": `from loader import load\n${rates}`,
    "tests/test_rates.py":
      "from rates import rate\ndef test_first(): assert rate() > 0\ndef test_exact(): assert rate() == 20\n",
  });
  expect(failed(await after("loader.py", "20", "21"))).toEqual(["test_exact"]);
});

test("a module that registers itself, a dynamic import and a fixture's teardown reach their tests", async () => {
  const { after } = await recorded({
    "registry.py": "RATES = {}\n",
    "north.py": "import registry\nregistry.RATES['north'] = 7\n",
    "south.py": "RATE = 8\n",
    "closing.py": "def close():\n    return 0\n",
    "conftest.py":
      "import closing, pytest\n@pytest.fixture(scope='module')\ndef door():\n    yield\n    assert closing.close() == 0\n",
    "tests/test_a.py": "import north, south\ndef test_loads(): pass\n",
    "tests/test_b.py": "import registry\ndef test_north(): assert registry.RATES['north'] == 7\n",
    "tests/test_c.py": "import importlib\ndef test_south(): assert importlib.import_module('sou' + 'th').RATE == 8\n",
    "tests/test_d.py": "def test_door(door): pass\ndef test_last(): pass\n",
  });
  expect(failed(await after("south.py", "8", "9"))).toEqual(["test_south"]);
  expect(failed(await after("north.py", "7", "6"))).toEqual(["test_north", "test_south"]);
  expect((await after("closing.py", "0", "1")).data.errors).toBe(1);
});

test("in doubt it runs everything, and says why", async () => {
  const { project, after } = await recorded({
    "tests/test_gate.py": "import os\ndef test_gate(): assert not os.path.exists('closed')\n",
    "README.md": "",
  });
  expect((await after("README.md", "", "Words.")).data).toMatchObject({ total: 0, unaffected: 2 });
  const appeared = await after("closed", "", "");
  expect(appeared.data).toMatchObject({ failed: 1, total: 1 });
  expectMentions(await after("pytest.ini", "\n", "\n# changed\n"), "pytest.ini changed");

  const folder = join(project.cache, "assay/v1/records");
  for (const name of readdirSync(folder)) writeFileSync(join(folder, name), "{");
  expectMentions(await after(), "the record was damaged");
});

test("a pass is no evidence when the source was edited during the run", async () => {
  const { project, after } = await recorded({
    "size.py": "SIZE = 2\n",
    "tests/test_size.py":
      "def test_size():\n    open('size.py', 'w').write('SIZE = 1\\n')\n    import size\n    assert size.SIZE == 1\n",
  });
  project.write({ "size.py": "SIZE = 2\n" });
  expect((await after()).data).toMatchObject({ total: 2 });
});

test("a test file that is saved during a run is not taken for that run's output", async () => {
  const project = new Project({
    "tests/test_waits.py": source`
      import os, time
      def test_waits():
          os.makedirs("tests", exist_ok=True)
          open("../waiting", "w").close()
          while not os.path.exists("../go"):
              time.sleep(0.02)
    `,
  });
  const server = await connect(project);
  const first = server.call("execute_tests");
  await expect.poll(() => project.has("../waiting")).toBe(true);
  project.write({ "tests/test_late.py": "def test_late(): assert False\n", "../go": "" });
  expect((await first).data).toMatchObject({ status: "passed", total: 1 });
  expect(failed(await server.call("execute_tests", { changed_only: true }))).toEqual(["test_late"]);
});

test("a filtered run does not vouch for the rest of its file", async () => {
  const { project, server, after } = await recorded({ "tests/test_z.py": "def test_one(): pass\n" });
  project.write({ "tests/test_z.py": "def test_one(): pass\ndef test_two(): assert 0\n" });
  await server.call("execute_tests", { keywords: "one" });
  expect((await after()).data).toMatchObject({ failed: 1, total: byFunction ? 1 : 2, unaffected: byFunction ? 2 : 1 });
});

test("--no-record refuses changed_only", async () => {
  const server = await connect(new Project(SHOP), { args: ["--no-record"] });
  expectMentions(await server.call("execute_tests", { changed_only: true }), "--no-record");
});

test("a shared fixture's failing teardown is not forgotten, and a spawned process counts as a child", async () => {
  const { after } = await recorded({
    "work.py": "def square(n):\n    return n * n\n",
    "tests/test_a.py": source`
      import multiprocessing, pytest, work
      @pytest.fixture(scope="session")
      def door():
          yield
          assert True
      def test_pool(door):
          with multiprocessing.get_context("spawn").Pool(1) as pool:
              assert pool.apply(work.square, [3]) == 9
    `,
  });
  expect(failed(await after("work.py", "n * n", "n + n"))).toEqual(["test_pool"]);
  await after("work.py", "n + n", "n * n");
  await after("tests/test_a.py", "assert True", "assert False");
  expect((await after()).data.errors).toBe(1);
});

test("recording calls none of a test's mocks, and stands threads", async () => {
  await recorded({
    "late.py": "count = 0\ndef bump():\n    global count\n    count += 1\n",
    "tests/test_mocks.py": source`
      import sys, threading
      from concurrent.futures import ThreadPoolExecutor
      from unittest import mock
      def test_mocks():
          with mock.patch("os.path.abspath") as abspath, mock.patch("os.path.join") as join:
              open("pytest.ini").close()
          assert not abspath.called and not join.called
          with mock.patch("builtins.open") as opened:
              import late
          assert not opened.called
      def test_threads():
          import late
          sys.setswitchinterval(1e-5)
          with ThreadPoolExecutor(8) as pool:
              list(pool.map(lambda _: [late.bump() for _ in range(300)], range(64)))
    `,
  });
});

test.runIf(byFunction)("only the files with affected tests are collected, and the others stay on record", async () => {
  const { project, after } = await recorded({
    ...SHOP,
    "conftest.py":
      "def pytest_generate_tests(metafunc):\n    open('made.log', 'a').write(metafunc.function.__name__)\n",
  });
  const made = project.read("made.log");
  expect((await after("shop.py", "return 2", "return 5")).data).toMatchObject({ failed: 1, total: 1, unaffected: 3 });
  expect(project.read("made.log")).toBe(`${made}test_taxtest_postagetest_help`);
  expect(failed(await after("shop.py", "return 3", "return 4"))).toEqual(["test_tax", "test_postage"]);
});

test.runIf(byFunction)("the system's cat depends on the files that it is given; another cat, on all", async () => {
  const { after } = await recorded({
    ...SHOP,
    "note.md": "one",
    "tests/test_cat.py": source`
      import subprocess, sys
      def test_system(): assert subprocess.check_output(["cat", "note.md"]) == b"one"
      def test_own(tmp_path):
          (tmp_path / "cat").write_text(f"#!/bin/sh\n{sys.executable} -c 'import shop; print(shop.postage())'")
          (tmp_path / "cat").chmod(0o755)
          assert subprocess.check_output(["cat"], env={"PATH": f"{tmp_path}:/bin"}).strip() == b"3"
    `,
  });
  const reply = await after("shop.py", "return 3", "return 4");
  expect(reply.data).toMatchObject({ total: 2, unaffected: 4 });
  expect(failed(reply)).toEqual(["test_own", "test_postage"]);
  expect(failed(await after("note.md", "one", "two"))).toContain("test_system");
});

const WORKER = {
  "worker.js":
    'require("readline").createInterface({ input: process.stdin }).on("line", (n) => console.log({ 1: "a", 2: "b" }[n]));',
  "tests/asking.py": source`
    import sys
    from subprocess import PIPE, Popen

    def ask(n):
        if not hasattr(sys, "worker"):
            sys.worker = Popen(["node", "worker.js"], stdin=PIPE, stdout=PIPE, text=True)
        print(n, file=sys.worker.stdin, flush=True)
        return sys.worker.stdout.readline().strip()
  `,
};

test.runIf(byFunction).for([
  ["one test", 'def test_first(): assert ask(1) == "a"'],
  ["a shared fixture", '@pytest.fixture(scope="module")\ndef warm(): ask(1)\ndef test_first(warm): pass'],
])("a child that %s leaves running is a dependency of the tests that follow", async ([, first]) => {
  const { after } = await recorded({
    ...WORKER,
    "tests/test_worker.py": `import pytest\nfrom asking import ask\ndef test_before(): pass\n${first}\ndef test_second(): assert ask(2) == "b"\n`,
  });
  const reply = await after("worker.js", '"b"', '"c"');
  expect([failed(reply), reply.data.unaffected]).toEqual([["test_second"], 2]);
});

test.runIf(byFunction && process.platform === "linux")("an unreaped dead child selects no later test", async () => {
  const { after } = await recorded({
    ...WORKER,
    "tests/test_worker.py": source`
      import os, sys
      from asking import ask

      def test_first():
          assert ask(1) == "a"
          sys.worker.kill()
          os.waitid(os.P_PID, sys.worker.pid, os.WEXITED | os.WNOWAIT)

      def test_second(): pass
    `,
  });
  expect((await after("worker.js", '"b"', '"c"')).data).toMatchObject({ passed: 1, unaffected: 2 });
});

test.runIf(byFunction)("a method's docstring and a new private method leave the users of its class out", async () => {
  const { after } = await recorded(SHOP);
  const described = await after("shop.py", "(self):\n", "(self):\n        'In cents.'\n");
  expect(described.data).toMatchObject({ total: 0, unaffected: 4 });
  const helped = await after("shop.py", "Till:\n", "Till:\n    def _round(self): pass\n");
  expect(helped.data).toMatchObject({ total: 0, unaffected: 4 });
});

test("a run that gives up watching shared state leaves no record, so every test runs next time", async () => {
  const impatient = "import assay_trace.watch as watch\nwatch._HOPELESS_SECONDS = watch._HOPELESS_SHARE = 0\n";
  const { after } = await recorded({ ...SHOP, "conftest.py": impatient });
  const reply = await after("shop.py", "return 3", "return 4");
  expect([reply.data.total, failed(reply)]).toEqual([4, ["test_postage"]]);
  expectMentions(reply, "kept no record of this run");
});
