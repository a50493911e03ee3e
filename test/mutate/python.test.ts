// mutate under pytest and unittest.
import { cpSync, existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, test } from "vitest";
import { emptyEnvironment, lendPytest, sitePackagesOf } from "../support/environments.ts";
import { connect, expectMentions, Project, runCli, source, startCli } from "../support/index.ts";
import { changed, EDGE_TEST, FEE, journal, mutate, NOTE, PYTEST, WEAK_TEST } from "../support/mutation.ts";
import { isRunning } from "../support/processes.ts";
import { isAtLeast } from "../support/toolchains.ts";

const BOUNDARY = ["2 < → <="];
const fee = (tests = WEAK_TEST, before = {}) => changed({ "shop.py": FEE, "test_shop.py": tests }, before);

test("only the tests that reach a mutant run on it, and what they noticed is not tried again", async () => {
  const tests = source`
    from shop import fee
    from notes import note
    def test_child():
        note("child")
        assert fee(5) == 0
    def test_adult():
        note("adult")
        assert fee(40) == 5
    def test_other():
        note("other")
  `;
  const project = changed({ "shop.py": FEE }, { "notes.py": NOTE, "test_shop.py": tests });
  const read = journal(project);
  expect((await mutate(project)).survived).toEqual(BOUNDARY);
  expect(read().filter((line) => line === "other")).toHaveLength(1);
  expect((await mutate(project)).survived).toEqual(BOUNDARY);
  expect(read()).toEqual([]);

  const edge = 'def test_edge():\n    note(f"edge {fee(18)}")\n    assert fee(18) == 5\n';
  project.write({ "test_shop.py": tests + edge });
  expect(await mutate(project)).toMatchObject({ status: "passed", noticed: 5 });
  // The mutant 5 → 6 was noticed before, and is not tried again.
  expect(new Set(read().filter((line) => line.startsWith("edge")))).toEqual(new Set(["edge 5", "edge 0"]));
});

test.for([
  ["its assertion is dropped", { "test_shop.py": `${WEAK_TEST}\ndef test_edge():\n    fee(18)\n` }],
  ["it is deleted", { "test_shop.py": WEAK_TEST }],
  ["a later one takes its name", { "test_shop.py": `${WEAK_TEST}${EDGE_TEST}\ndef test_edge(): fee(18)\n` }],
  ["the file gets a mark", { "test_shop.py": `${WEAK_TEST}${EDGE_TEST}import pytest\npytest.mark.xfail(test_edge)\n` }],
  ["a config leaves it out", { "pytest.ini": `${PYTEST["pytest.ini"]}addopts = -k "not edge"\n` }],
] as const)("what a test noticed is forgotten when %s", async ([, edit]) => {
  const project = fee(WEAK_TEST + EDGE_TEST);
  expect((await mutate(project)).status).toBe("passed");
  project.write(edit);
  expect((await mutate(project)).survived).toEqual(BOUNDARY);
});

test("a test that fails without the one before it has noticed nothing", async () => {
  const tests = source`
    from shop import fee
    cart = []
    def test_fill(): cart.append(18)
    def test_pay(): fee(cart[0])
    def test_child(): assert fee(5) == 0
  `;
  expect((await mutate(fee(tests))).survived).toEqual(["2 condition → True", "4 5 → 6"]);
});

test("what a mutant leaves behind does not count against the next ones", async () => {
  const tests = source`
    import os, shop
    def test_fee():
        lock = os.environ["LOCK"]
        open(lock, "x").close()
        assert shop.fee(5) == 0
        assert shop.fee(40) == 5
        shop.fee(18)
        os.remove(lock)
  `;
  const project = fee(tests);
  project.env.LOCK = "in-the-copy";
  expect((await mutate(project)).survived).toEqual(BOUNDARY);
  project.env.LOCK = project.path("../outside");
  const message = expect.stringContaining("now fails without a mutant");
  expect(await mutate(project)).toMatchObject({ status: "error", message });
});

test("a mutant that hangs is noticed, in a function and as the module loads", async () => {
  const count = "def count(n):\n    while n:\n        n -= 1\n    return n\n";
  const tests = "import shop\ndef test_count(): assert shop.count(3) == 0\n";
  for (const code of [count, `${count}ZERO = count(2)\n`]) {
    const project = changed({ "shop.py": code }, { "shop.py": code.replace("-= 1", "= 0"), "test_shop.py": tests });
    expect((await mutate(project)).fates).toContain("3 -= → +=: hung");
  }
});

test("a constant, a default, a decorator's closure, a cached function, a wide fixture and a child process", async () => {
  const code = source`
    import functools
    LIMIT = 10
    def rate(scale=2):
        return scale
    def twice(function):
        def inner():
            return function() * 2
        return inner
    @twice
    def three():
        return 3
    @functools.cache
    def four():
        return 4
    def five():
        return 5
    def six():
        return 6
  `;
  const tests = source`
    import subprocess, sys, pytest, shop
    @pytest.fixture(scope="session")
    def five(): return shop.five()
    def test_first(five): shop.four()
    def test_limit(): assert shop.LIMIT == 10
    def test_rate(): assert shop.rate() == 2
    def test_three(): assert shop.three() == 6
    def test_four(): assert shop.four() == 4
    def test_five(five): assert five == 5
    def test_six(): subprocess.run([sys.executable, "-c", "import shop; assert shop.six() == 6"], check=True)
  `;
  const result = await mutate(changed({ "shop.py": code }, { "test_shop.py": tests }));
  expect(result).toMatchObject({ status: "passed", survived: [] });
  for (const change of ["2 10 → 11", "3 2 → 3", "7 * → /", "11 3 → 4", "14 4 → 5", "16 5 → 6", "18 6 → 7"])
    expect(result.fates).toContain(`${change}: noticed`);
});

test("a project that starts a thread as it loads gets a new process for each mutant", async () => {
  const worker = source`
    import queue, threading
    asked, answered = queue.Queue(), queue.Queue()
    def serve():
        while True: answered.put(asked.get()())
    threading.Thread(target=serve, daemon=True).start()
  `;
  const tests = `${WEAK_TEST}import worker\ndef test_a():\n    worker.asked.put(lambda: fee(18))\n    worker.answered.get()\n`;
  expect((await mutate(fee(tests, { "worker.py": worker }))).survived).toEqual(BOUNDARY);
});

test("failing tests stop it, unless they fail at the base too and do not run the change", async () => {
  const project = fee(WEAK_TEST, { "test_old.py": "def test_old(): assert False\n" });
  expect(await mutate(project)).toMatchObject({ survived: BOUNDARY, message: expect.stringContaining("test_old") });
  project.write({ "test_shop.py": WEAK_TEST.replace("== 5", "== 6") });
  const reply = await (await connect(project)).call("mutate");
  expect(reply.data).toMatchObject({ status: "error", tried: 0 });
  expectMentions(reply, "do not pass without a mutant", "assert 5 == 6");
  expect((await runCli(project, "test", "--last-failed")).stdout).not.toContain("1 failed");
});

test("a test that reads the source's text notices nothing, and one that only the probes upset still counts", async () => {
  const reads = "def test_text(): assert max(map(len, open('shop.py'))) < 80\n";
  const upset = "import shop\ndef test_edge(): assert (shop.fee.__code__.co_names, shop.fee(18)) == ((), 5)\n";
  const project = fee(WEAK_TEST, { "test_text.py": reads });
  expect((await mutate(project)).survived).toEqual(BOUNDARY);
  project.write({ "test_upset.py": upset.replace("co_names", "co_names[1:]") });
  expect((await mutate(project)).status).toBe("passed");
});

test("an editable install is mutated, and one that is not editable is an error", async () => {
  const project = new Project({ "pytest.ini": "[pytest]\n" }, []);
  const packages = sitePackagesOf(lendPytest(emptyEnvironment(project, ".venv")));
  changed({ "src/shop/__init__.py": FEE, "tests/test_shop.py": WEAK_TEST }, {}, project);
  cpSync(project.path("src/shop"), join(packages, "shop"), { recursive: true });
  expect(await mutate(project)).toMatchObject({ status: "error", message: expect.stringContaining("not as editable") });
  writeFileSync(join(packages, "shop.pth"), `import sys; sys.path.insert(0, ${JSON.stringify(project.path("src"))})`);
  expect((await mutate(project)).survived).toEqual(BOUNDARY);
});

test("a comment excuses a line, and verify lists it", async () => {
  const project = changed({ "shop.py": FEE.replace("return 5", "return 5  # pragma: no mutate"), "test_shop.py": "" });
  project.write({ "test_shop.py": "from shop import fee\ndef test_fee(): assert fee(5) == 0 != fee(18)\n" });
  expect(await mutate(project)).toMatchObject({ status: "passed", excused: 1 });
  const { suppressions } = JSON.parse((await runCli(project, "verify", "--json")).stdout);
  expect(suppressions).toMatchObject([{ file: "shop.py", line: 4 }]);
});

test("a Latin-1 file with CRLF, a project with xdist and a coverage floor, and copies side by side", async () => {
  const settings = {
    "pytest.ini": `${PYTEST["pytest.ini"]}addopts = -n 2 --cov=. --cov-fail-under=100\n`,
    "pyproject.toml": "[tool.assay]\nmutate_workers = 2\n",
    "conftest.py": `${NOTE}note(os.getcwd())\n`,
  };
  const project = fee(WEAK_TEST, settings);
  const code = `# coding: latin-1\n${FEE.replace("if age", 'if len("é") * age')}`;
  writeFileSync(project.path("shop.py"), code.replaceAll("\n", "\r\n"), "latin1");
  const read = journal(project);
  expect((await mutate(project)).survived).toEqual(["3 < → <="]);
  expect(new Set(read()).size).toBe(2);
});

test.for(["unittest", "django"] as const)("%s", async (kind) => {
  const isDjango = kind === "django";
  const tests = source`
    from ${isDjango ? "django.test" : "unittest"} import TestCase
    from shop import fee
    class Fees(TestCase):
        def test_fee(self):
            for age, due in [(5, 0), (40, 5)]:
                with self.subTest(age): self.assertEqual(fee(age), due)
  `;
  const manage = source`
    import os, sys
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "settings")
    from django.core.management import execute_from_command_line
    execute_from_command_line(sys.argv)
  `;
  const settings = 'SECRET_KEY = "x"\nDATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3"}}\n';
  const project = new Project(isDjango ? { "manage.py": manage, "settings.py": settings } : {}, ["django"]);
  changed({ "shop.py": FEE }, { "test_shop.py": tests }, project);
  expect(await mutate(project)).toMatchObject({ survived: BOUNDARY, noticed: 2 });
});

// Before Python 3.12 the record knows only whole modules.
test.runIf(isAtLeast(inject("versions").python, "3.12"))("after a run, the record spares other tests", async () => {
  const project = fee(WEAK_TEST, { "test_other.py": `${NOTE}def test_other(): note("other")\n` });
  const read = journal(project);
  await runCli(project, "test");
  expect(read()).toEqual(["other"]);
  expect((await mutate(project)).survived).toEqual(BOUNDARY);
  expect(read()).toEqual([]);
});

test("when time runs out it is not passed, and the next call goes on", async () => {
  const code = Array.from({ length: 12 }, (_, n) => `def f${n}():\n    return ${n}\n`).join("");
  const tests = source`
    import time, pytest, shop
    @pytest.mark.parametrize("n", range(12))
    def test_f(n):
        value = getattr(shop, f"f{n}")()
        time.sleep(value != n and 0.9)
        assert value == n
  `;
  const project = changed({ "shop.py": code }, { "test_shop.py": tests });
  const first = await mutate(project, "--timeout", "9");
  expect([first.status, first.tried + first.untried]).toEqual(["timeout", 12]);
  expect(await mutate(project)).toMatchObject({ status: "passed", noticed: 12 });
});

test("a kill while a mutant runs leaves no process and no copy", async () => {
  const tests = `${NOTE}import time, shop\ndef test_fee():\n    if shop.fee(5): note(os.getpid()); time.sleep(600)\n`;
  const project = fee(tests);
  const read = journal(project);
  const temporary = join(project.scratch, "tmp");
  mkdirSync(temporary);
  project.env.TMPDIR = temporary;
  const assay = startCli(project, "mutate");
  await expect.poll(() => project.read("../journal")).not.toBe("");
  assay.kill("SIGKILL");
  await expect.poll(() => readdirSync(temporary)).toEqual([]);
  expect(read().map(Number).filter(isRunning)).toEqual([]);
  expect([project.read("shop.py"), existsSync(project.path("__pycache__"))]).toEqual([FEE, false]);
});

test("no change, no code, no test, no commit, and a file that does not parse", async () => {
  const project = changed({}, { "shop.py": FEE });
  expect(await mutate(project)).toMatchObject({ status: "passed", message: expect.stringContaining("pass base") });
  project.write({ "shop.py": FEE.replace("(age)", "(age: int) -> int").replace("18:", "18:  # A child.") });
  expect(await mutate(project)).toMatchObject({ status: "passed", tried: 0 });
  project.write({ "shop.py": FEE.replace("18", "21") });
  expect((await mutate(project)).status).toBe("no_tests");
  project.write({ "shop.py": FEE.replace("18:", "18") });
  expect(await mutate(project)).toMatchObject({ status: "error", message: expect.stringMatching(/shop.py.*line 2/) });
  expect((await mutate(new Project({ "shop.py": FEE }))).message).toContain("not a git repository");
});
