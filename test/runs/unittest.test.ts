import { expect, test } from "vitest";
import { connect, expectMentions, expectOmits, type Files, Project, runCli, source } from "../support/index.ts";

const serve = (files: Files) => connect(new Project(files, ["django"]));
const inCase = (body: string) => `import os, sys, time, unittest\nclass A(unittest.TestCase):\n    ${body}\n`;
const PASSES = inCase("def test_a(self): pass");

const MIXED = {
  "tests/__init__.py": "",
  "tests/test_broken.py": "import nowhere\n",
  "tests/test_elsewhere.py": 'import unittest\nraise unittest.SkipTest("no database")\n',
  "tests/test_till.py": source`
    import unittest
    class Till(unittest.TestCase):
        def test_each(self):
            for size in (1, 2, 3):
                with self.subTest(size=size):
                    self.assertEqual(size, 2)
        def test_lookup(self):
            prices = {"OAT": 2}
            print("looking up")
            prices["oat"]
        def test_long(self):
            self.assertEqual(dict.fromkeys(range(200)), {**dict.fromkeys(range(200)), 150: "odd one"})
        @unittest.expectedFailure
        def test_fixed(self): pass
        def test_fine(self): print("all well")
    class Oven(unittest.TestCase):
        @classmethod
        def setUpClass(cls): raise OSError("no gas")
        def test_hot(self): pass
    class Grill(unittest.TestCase):
        @classmethod
        def setUpClass(cls): raise unittest.SkipTest("no grill")
        def test_hot(self): pass
  `,
};

test("counts as unittest does, and gives each failure its id, line, values and output", async () => {
  const server = await serve(MIXED);
  const reply = await server.call("execute_tests");
  // unittest: FAILED (failures=3, errors=3, skipped=2, unexpected successes=1)
  expect(reply.data, reply.text).toMatchObject({ status: "failed", passed: 1, failed: 4, errors: 3, skipped: 2 });
  expect(reply.data.failures).toEqual(
    expect.arrayContaining([
      expect.objectContaining({ id: "tests/test_broken.py", line: 1 }),
      expect.objectContaining({ id: "tests/test_till.py::Oven", line: 18 }),
      expect.objectContaining({ id: "tests/test_till.py::Till::test_lookup", line: 10, message: "KeyError: 'oat'" }),
    ]),
  );
  expectMentions(reply, "(size=3)", "{'OAT': 2}", "looking up", "150: 'odd one'", "Unexpected success", "no gas");
  expectOmits(reply, "all well", "maxDiff");
  const again = await server.call("execute_tests", { last_failed: true });
  expect(again.data, again.text).toMatchObject({ passed: 0, failed: 4, errors: 3, skipped: 0 });
});

test("selects by id, class, keyword and shard, and lists", async () => {
  const server = await serve(MIXED);
  const run = async (args: Record<string, unknown>) => server.call("execute_tests", args);
  const one = await run({ node_ids: ["tests/test_till.py::Till::test_fine"], show_capture: true });
  expect(one.data, one.text).toMatchObject({ status: "passed", total: 1 });
  expectMentions(one, "all well");
  expect((await run({ node_ids: ["tests/test_till.py::Grill"] })).data).toMatchObject({ total: 1, skipped: 1 });
  expect((await run({ path: "tests/test_till.py", keywords: "fine" })).data).toMatchObject({
    passed: 1,
    deselected: 6,
  });
  expect((await run({ path: "tests/test_till.py", maxfail: 2 })).data).toMatchObject({
    failed: 2,
    errors: 1,
    passed: 0,
  });
  const unknown = await run({ node_ids: ["tests/test_till.py::Till::test_fin"] });
  expect(unknown.data.status).toBe("error");
  expectMentions(unknown, "did you mean Till::test_fine");
  const shards = [
    await run({ path: "tests/test_till.py", shard: "1/2" }),
    await run({ path: "tests/test_till.py", shard: "2/2" }),
  ];
  expect(shards.reduce((sum, { data }) => sum + Number(data.total), 0)).toBe(8);
  expect((await server.call("discover_tests")).data).toMatchObject({ status: "error", total: 7, errors: 1 });
  expectMentions(await run({ workers: 2 }), "workers works with Django");
});

test.for<[string, Files, string, string]>([
  ["an exit in a test", { "test_a.py": inCase("def test_a(self): os._exit(0)") }, "crashed", "test_a.py::A::test_a"],
  ["an async test", { "test_a.py": inCase("async def test_a(self): assert 0") }, "failed", "never awaits"],
  ["a generator", { "test_a.py": inCase("def test_a(self): yield; assert 0") }, "failed", "never runs its body"],
  [
    "a folder that is no package",
    { "tests/test_a.py": inCase("def test_a(self): self.fail('seen')") },
    "failed",
    "seen",
  ],
  ["a hang", { "test_a.py": inCase("def test_a(self): time.sleep(60)") }, "timeout", "test_a.py:3"],
  [
    "a folder that is not there",
    { "test_a.py": PASSES, Makefile: "test:\n\tpython -m unittest discover gone\n" },
    "error",
    "could not start: ImportError",
  ],
  ["an exit on import", { "test_a.py": PASSES, "test_b.py": `${PASSES}sys.exit(0)\n` }, "failed", "SystemExit"],
  ["a module's set-up", { "test_a.py": `${PASSES}def setUpModule(): 1 / 0\n` }, "failed", "ZeroDivisionError"],
  [
    "a script that runs nothing",
    { "setup.py": "", "runtests.py": "import unittest\n", Makefile: "test:\n\tpython runtests.py\n" },
    "error",
    "exited 0",
  ],
])("%s is not green", async ([, files, status, words]) => {
  const reply = await (await serve(files)).call("execute_tests", { timeout: status === "timeout" ? 3 : 60 });
  expect(reply.data.status, reply.text).toBe(status);
  expectMentions(reply, words);
});

test("a test's own suites, doctests and awaited tests are told apart, and the reporter leaves no trace", async () => {
  const project = new Project(
    {
      "till.py": 'def one():\n    """\n    >>> one()\n    1\n    """\n    return 1\n',
      "test_a.py": source`
        import asyncio, doctest, os, unittest, warnings, till
        def load_tests(loader, tests, pattern):
            tests.addTests(doctest.DocTestSuite(till))
            return tests
        class A(unittest.IsolatedAsyncioTestCase):
            async def test_waits(self): await asyncio.sleep(0)
            def test_inner(self):
                class Inner(unittest.TestCase):
                    def test_fails(self): self.fail()
                result = unittest.TestResult()
                unittest.defaultTestLoader.loadTestsFromTestCase(Inner).run(result)
                self.assertEqual(len(result.failures), 1)
            def test_alone(self):
                warnings.warn("soon gone")
                self.assertFalse({"ASSAY_SETTINGS", "PYTHONPATH"} & set(os.environ))
      `,
    },
    ["django"],
  );
  const server = await connect(project);
  expect((await server.call("execute_tests")).data).toMatchObject({ status: "passed", total: 4 });
  expectMentions(await server.call("details", { view: "warnings" }), "soon gone");
  expect((await server.call("execute_tests", { node_ids: ["test_a.py::till.one"] })).data).toMatchObject({ passed: 1 });
});

test("a doctest's failure has its line, and what it got", async () => {
  const server = await serve({
    "till.py": 'def one():\n    """\n    >>> one()\n    2\n    """\n    return 1\n',
    "test_a.py": `${PASSES}import doctest\ndef load_tests(*_): return doctest.DocTestSuite("till")\n`,
  });
  expectMentions(await server.call("execute_tests"), "till.py:3", "Expected: 2", "Got: 1");
});

test("tests that the runner leaves uncollected are named", async () => {
  const narrow = { "a/test_a.py": PASSES, "b/test_b.py": PASSES, "test_c.py": "def test_c(): pass\n" };
  const unittest = await serve({ ...narrow, Makefile: "test:\n\tpython -m unittest discover a\n" });
  expectMentions(await unittest.call("execute_tests"), "the tests in b/test_b.py", "classes in test_c.py. Only pytest");
  expectMentions(await unittest.call("execute_tests", { node_ids: ["a", "test_c.py"] }), "classes in test_c.py");

  const project = new Project({ "pytest.ini": "", "test_a.py": PASSES, "shop/tests.py": PASSES });
  expect((await runCli(project, "test")).stdout).toContain("Not collected, so not run: the tests in shop/tests.py");
  project.write({ "pytest.ini": "[pytest]\npython_files = test*.py\n" });
  expect((await runCli(project, "test")).stdout).toMatch(/^passed: 2 passed .*\n$/);
});

test("plain tests beside a tests.py still run, under pytest", async () => {
  const project = new Project({ "tests.py": PASSES, "test_a.py": "def test_a(): assert 0\n" });
  const { data } = await (await connect(project)).call("execute_tests");
  expect(data).toMatchObject({ status: "failed", framework: "pytest, unittest", passed: 1, failed: 1 });
});

test("folders that are no packages may share file names, and import their neighbours either way", async () => {
  const server = await serve({
    "tests/unit/test_a.py": `from . import near\n${PASSES}`,
    "tests/unit/near.py": "",
    "tests/slow/test_a.py": `import beside, utils\nassert utils.IS_OURS\n${PASSES}`,
    "tests/slow/beside.py": "",
    "tests/slow/utils.py": "",
    "utils.py": "IS_OURS = True\n",
    "test/test_mixed.py": "import unittest\nfrom mixin import Mixin\nclass A(Mixin, unittest.TestCase): pass\n",
    "test/mixin.py": "class Mixin:\n    def test_a(self): pass\n",
    "src/shop/__init__.py": "",
    "src/shop/tests.py": `assert __name__ == "shop.tests"\n${PASSES}`,
  });
  const reply = await server.call("execute_tests");
  expect(reply.data, reply.text).toMatchObject({ status: "passed", passed: 4 });
  expectOmits(reply, "Not");
});

test("each of a task's commands is a suite, and its other checks are named", async () => {
  const server = await serve({
    Makefile:
      "test:\n\tM=a python -m unittest discover a\n\tM=b python -m unittest discover b\n\tcoverage report --fail-under=90\n",
    "a/test_a.py": PASSES,
    "b/test_b.py": inCase('def test_b(self): self.assertEqual(os.environ["M"], "a")'),
  });
  const reply = await server.call("execute_tests");
  expect(reply.data, reply.text).toMatchObject({ status: "failed", passed: 1, failed: 1 });
  expectMentions(reply, "M=b unittest discover b", "Not run from Makefile: coverage report --fail-under=90");
  expectOmits(reply, "Not collected");
  expect((await server.call("execute_tests", { last_failed: true })).data).toMatchObject({ failed: 1, total: 1 });
  const one = await server.call("execute_tests", { node_ids: ["a/test_a.py::A::test_a"] });
  expect(one.data, one.text).toMatchObject({ status: "passed", total: 1 });
  expect((await server.call("execute_tests", { node_ids: ["a/test_a.py::A::test_gone"] })).data.status).toBe("error");
});

test("a retry does not pass a script that stopped after its first suite", async () => {
  const server = await serve({
    Makefile: "test:\n\tpython runtests.py\n",
    "runtests.py": source`
      import sys, unittest
      for name in ("test_a", "test_b"):
          if not unittest.main(name, exit=False).result.wasSuccessful():
              sys.exit(1)
    `,
    "test_a.py": inCase('def test_a(self): self.assertTrue(os.path.exists("tried") or os.mkdir("tried"))'),
    "test_b.py": inCase("def test_b(self): self.fail()"),
  });
  const reply = await server.call("execute_tests", { retries: 1 });
  expect(reply.data, reply.text).toMatchObject({ status: "failed", flaky: 1 });
  expectMentions(reply, "the tests in test_b.py");
});

const SITE = {
  "manage.py": source`
    import os, sys
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "conf")
    from django.core.management import execute_from_command_line
    if __name__ == "__main__":
        execute_from_command_line(sys.argv)
  `,
  "conf.py": source`
    SECRET_KEY = "x"
    INSTALLED_APPS = ["menu"]
    DEFAULT_AUTO_FIELD = "django.db.models.AutoField"
    TEST_RUNNER = "runner.Runner"
    DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}}
  `,
  "runner.py": source`
    import os
    from django.test.runner import DiscoverRunner
    class Runner(DiscoverRunner):
        def setup_test_environment(self, **options):
            os.environ["OWN_RUNNER"] = "1"
            super().setup_test_environment(**options)
        def run_suite(self, suite, **options):
            return super().run_suite(self.test_suite([suite]), **options)
  `,
  "menu/__init__.py": "",
  "menu/models.py": source`
    from django.db import models
    class Dish(models.Model):
        price = models.IntegerField()
        def doubled(self):
            return 2 * self.price
  `,
  "menu/tests.py": source`
    import os
    from django.test import TestCase, tag
    from menu.models import Dish
    class Menu(TestCase):
        def test_runner(self): self.assertIn("OWN_RUNNER", os.environ)
        async def test_waits(self): self.assertEqual(await Dish.objects.acount(), 0)
    @tag("slow")
    class Prices(TestCase):
        def test_price(self):
            dish = Dish.objects.create(price=9)
            with self.subTest("first"):
                self.assertEqual(dish.price, 4)
  `,
};

test("Django runs with the project's own runner, and in parallel without tblib", async () => {
  const server = await serve(SITE);
  for (const args of [{}, { workers: 2 }, { args: ["--parallel", "2"] }]) {
    const reply = await server.call("execute_tests", args);
    expect(reply.data, reply.text).toMatchObject({
      status: "failed",
      framework: "unittest",
      passed: 2,
      failed: 1,
      total: 3,
    });
    expect(reply.data.failures).toMatchObject([{ id: "menu/tests.py::Prices::test_price", line: 12 }]);
    expectMentions(reply, "9 != 4", "dish.price");
  }
});

test("Django does not ask about a leftover database", async () => {
  const conf = `${SITE["conf.py"]}DATABASES["default"]["TEST"] = {"NAME": "test_db"}\n`;
  const server = await serve({ ...SITE, "conf.py": conf, test_db: "" });
  expect((await server.call("execute_tests")).data).toMatchObject({ passed: 2, failed: 1 });
});

test("Django's tags, shuffle, listing and coverage", async () => {
  const server = await serve(SITE);
  expect((await server.call("execute_tests", { markers: "not slow" })).data).toMatchObject({
    status: "passed",
    passed: 2,
    deselected: 1,
  });
  expectMentions(await server.call("execute_tests", { args: ["--shuffle=77"] }), "77");
  expect((await server.call("discover_tests")).data).toMatchObject({ status: "ok", total: 3 });
  const { data } = await server.call("coverage", { source: ["menu"] });
  expect(data).toMatchObject({ failed: 1, files: [{ file: "menu/models.py", uncovered: "5" }] });
});

test.for<[string, Files, string]>([
  ["a model that does not parse", { "menu/models.py": "class Dish(:\n" }, "menu/models.py:1"],
  [
    "a failed system check",
    { "menu/models.py": SITE["menu/models.py"].replace("IntegerField", "DecimalField") },
    "fields.E130",
  ],
])("Django with %s is an error that says so", async ([, files, words]) => {
  const reply = await (await serve({ ...SITE, ...files })).call("execute_tests");
  expect(reply.data.status, reply.text).toBe("error");
  expectMentions(reply, words);
});

test("an error in a Django template names the template's line", async () => {
  const server = await serve({
    ...SITE,
    "conf.py": `${SITE["conf.py"]}TEMPLATES = [{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True}]\n`,
    "menu/templates/page.html": '{% include "part.html" %}',
    "menu/templates/part.html": '<p>\n{% include "gone.html" %}',
    "menu/tests.py": `from django.template.loader import render_to_string\n${inCase('def test_a(self): render_to_string("page.html")')}`,
  });
  expect((await server.call("execute_tests")).data.failures).toMatchObject([{ origin: "menu/templates/part.html:2" }]);
});
