// inspect on pytest and unittest, through sys.monitoring and through sys.settrace.
import { describe, expect, test } from "vitest";
import { type Files, Project, source } from "../support/index.ts";
import { inspected, treeOf, valuesOf } from "../support/inspection.ts";

const SHOP = source`
  import asyncio, threading
  def net(lines):
      total = 0
      for count, price in lines:
          total += cost(
              count,
              price,
          )
      return total
  def cost(count, price):
      return count * price
  def check(n):
      if n < 0:
          raise ValueError(f"negative: {n}")
  def safe(n):
      try:
          check(n)
      except ValueError:
          return 0
  def evens(n):
      yield from range(0, n, 2)
  async def fetch(n):
      await asyncio.sleep(0.01 * n)
      return cost(n, 100)
  async def fetch_all():
      return await asyncio.gather(fetch(1), fetch(2))
  def threaded():
      found = []
      thread = threading.Thread(target=lambda: found.append(cost(5, 5)))
      thread.start(); thread.join()
      return found
  def hot(n):
      total = 0
      for i in range(n):
          total += i
      return total
`;
const TESTS = source`
  import asyncio, unittest
  from shop import *
  class Shop(unittest.TestCase):
      def test_all(self):
          safe(-1)
          list(evens(5))
          asyncio.run(fetch_all())
          threaded()
          self.assertEqual(net([(2, 350), (3, 117)]), 1)
      def test_hot(self):
          hot(1_000_000)
`;
const ALL = "test_shop.py::Shop::test_all";
const TREE = [
  "line 5: safe(n=-1) → 0",
  " check(n=-1) raised ValueError: negative: -1",
  "line 6: evens(n=5) yields 0, 2, 4",
  "line 7: fetch_all() → [100, 200]",
  " fetch(n=1) → 100",
  "  cost(count=1, price=100) → 100",
  " fetch(n=2) → 200",
  "  cost(count=2, price=100) → 200",
  "line 8: threaded() → [25]",
  " cost(count=5, price=5) → 25",
  "line 9: net(lines=[(2, 350), (3, 117)]) → 1051",
  " cost(count=2, price=350) → 700",
  " cost(count=3, price=117) → 351",
];
const FILES = { "shop.py": SHOP, "test_shop.py": TESTS };
const pytest = (options = "", files: Files = {}) =>
  new Project({ "pytest.ini": `[pytest]\naddopts = ${options}\n`, ...FILES, ...files });

/** With no tool id left, Assay must use `sys.settrace`, as it does before Python 3.12. */
function traced(project: Project): Project {
  const takesIds =
    'import sys\nfor n in (3, 4) if hasattr(sys, "monitoring") else (): sys.monitoring.use_tool_id(n, "x")\n';
  project.write({ "../site/sitecustomize.py": takesIds });
  project.env.PYTHONPATH = project.path("../site");
  return project;
}

const SETUPS = {
  pytest: () => pytest(),
  "pytest with settrace": () => traced(pytest()),
  "pytest with xdist and coverage": () => pytest("-n 2 --cov=shop"),
  unittest: () => new Project(FILES, ["django"]),
};

describe.for(Object.entries(SETUPS))("%s", ([, setUp]) => {
  test("each run of a statement is one hit, in tasks and threads too", async () => {
    const { status, stops } = await inspected(setUp(), ALL, ["shop.py:5", "shop.py:10", "shop.py:35"], ["count * 2"]);
    expect(status).toBe("failed");
    expect(stops.map(({ hits }) => hits)).toEqual([2, 5, 0]);
    expect(valuesOf(stops[0], "total")).toEqual(["0", "700"]);
    expect(valuesOf(stops[1], "count * 2")).toEqual(["2", "4", "10", "4", "6"]);
  });

  test("the tree has each call under the one that led to it", async () => {
    expect(treeOf(await inspected(setUp(), ALL))).toEqual(TREE);
  });
});

test("a million hits are counted, and the first and the last are read", async () => {
  const { stops } = await inspected(pytest(), "test_shop.py::Shop::test_hot", ["shop.py:35"]);
  expect(stops[0]?.hits).toBe(1_000_000);
  const read = valuesOf(stops[0], "i") ?? [];
  expect([read.length, read[0], read.at(-1)]).toEqual([103, "0", "999999"]);
});

const TOUCHY = source`
  import time, weakref
  touched = []
  class Lazy:
      def __init__(self): self.kept = 7
      @property
      def rows(self): touched.append("property")
      def __getattr__(self, name): touched.append(name); raise AttributeError(name)
      def __len__(self): touched.append("len"); return 0
      def __iter__(self): touched.append("iter"); return iter([])
      def __repr__(self): touched.append("repr"); return "Lazy"
  class Hangs:
      def __repr__(self):
          while True: time.sleep(1)
  class Throws:
      def __repr__(self): raise SystemExit(3)
  class Plain:
      def __init__(self): self.size = 3
      def __repr__(self): return f"<Plain of {self.size}>"
  def use(lazy, numbers, hangs, throws, plain, huge, loop):
      gone = Plain()
      left = weakref.ref(gone)
      first = next(numbers) if lazy is not None else lazy.rows
      del gone
      return first, left()
`;
const USES = source`
  from touchy import *
  def test_use():
      loop = []
      loop.append(loop)
      assert use(Lazy(), (n for n in [1, 2]), Hangs(), Throws(), Plain(), "x" * 10**7, loop) == (1, None)
      assert touched == []
`;

const EDGES = {
  "edges.py": source`
    def step(rows): return 1
    def spin(rows):
        for _ in range(100_000):
            step(rows)
    def closing(n, log):
        try:
            1 / n
        finally:
            log.append(
                n,
            )
    def made():
        exec("extra = 1")
        return eval("extra") if __import__("sys").version_info < (3, 13) else 1
  `,
  "test_edges.py": source`
    import signal, pytest
    from edges import *
    def test_deadline():
        def late(*_): raise TimeoutError("late")
        signal.signal(signal.SIGALRM, late)
        signal.setitimer(signal.ITIMER_REAL, 0.002)
        spin([list(range(50))] * 50)
    def test_rest():
        closing(1, [])
        with pytest.raises(ZeroDivisionError): closing(0, [])
        assert made() == 1
  `,
};

describe.for(["monitoring", "settrace"])("with %s, looking changes nothing", (hooks) => {
  const setUp = () => {
    const project = pytest("", { "touchy.py": TOUCHY, "test_touchy.py": USES, ...EDGES });
    return hooks === "settrace" ? traced(project) : project;
  };

  test("at a line", async () => {
    const { status, stops } = await inspected(setUp(), "test_touchy.py", ["touchy.py:22"], ["1 / 0", "exit(2)", "1 +"]);
    expect(status).toBe("passed");
    expect(stops[0]?.values?.[0]).toMatchObject({
      variables: {
        ...{ lazy: "Lazy(kept=7)", numbers: "<generator <genexpr>>", hangs: "<Hangs>", throws: "<Throws>" },
        ...{ plain: "<Plain of 3>", loop: "[<cycle>]", huge: expect.stringMatching(/^'x+… \(10000000 long\)$/) },
      },
      expressions: {
        "1 / 0": "ZeroDivisionError: division by zero",
        "exit(2)": "SystemExit: 2",
        "1 +": expect.stringMatching(/^SyntaxError/),
      },
    });
  });

  test.for([[["edges.py:4"]], [[]]])("a signal's exception reaches the test, at %j", async ([at]) => {
    const result = await inspected(setUp(), "test_edges.py::test_deadline", at);
    expect(result).toMatchObject({ status: "failed", failures: [{ message: "TimeoutError: late" }] });
  });

  test("a finally block counts however it is entered, and names made by exec last", async () => {
    const { status, stops } = await inspected(setUp(), "test_edges.py::test_rest", ["edges.py:9", "edges.py:14"]);
    expect([status, ...stops.map(({ hits }) => hits)]).toEqual(["passed", 2, 1]);
  });

  test("in a tree", async () => {
    const result = await inspected(setUp(), "test_touchy.py");
    expect(result.status).toBe("passed");
    expect(result.calls.join("\n")).toMatch(/line 5: use\(lazy=Lazy\(kept=7\), .*→ \(1, None\)/);
  });
});

test("what the runner calls to explain a failure is left out, and a method of a Token is no secret", async () => {
  const project = pytest("", {
    "lexer.py": source`
      class Token:
          def text(self): return "db.schema.tbl"
          def __repr__(self): return self.text()
    `,
    "test_lexer.py": "from lexer import Token\ndef test_it():\n    token = Token()\n    assert token.text() == token\n",
  });
  expect(treeOf(await inspected(project, "test_lexer.py"))).toEqual([
    expect.stringMatching(/^line 4: (Token\.)?text\(self=<Token>\) → 'db.schema.tbl'$/),
  ]);
});

test("the failing line is reached after more calls than there is time for", async () => {
  const tests =
    "from shop import *\ndef test_it():\n    for n in range(200_000): cost(n, 2)\n    assert net([(1, 2)]) == 1\n";
  const tree = treeOf(await inspected(pytest("", { "test_it.py": tests }), "test_it.py"));
  expect(tree.slice(-3, -1)).toEqual(["line 4: net(lines=[(1, 2)]) → 2", " cost(count=1, price=2) → 2"]);
});

test("a forked worker is followed, and a new interpreter is said not to be", async () => {
  const project = pytest("", {
    "far.py": "print(1)\n",
    "test_far.py": source`
      import multiprocessing, subprocess, sys, shop
      def test_far():
          child = multiprocessing.get_context("fork").Process(target=shop.cost, args=(6, 7))
          child.start(); child.join()
          subprocess.run([sys.executable, "far.py"], check=True)
    `,
  });
  const { stops } = await inspected(project, "test_far.py", ["shop.py:11", "far.py:1"]);
  expect(valuesOf(stops[0], "price")).toEqual(["7"]);
  expect(stops[1]).toMatchObject({ hits: 0, note: expect.stringContaining("child process") });
});

test.for(["", "--parallel 2"])("Django runs no query to show a queryset %s", async (flags) => {
  const tests = (name: string) => source`
    class ${name}(TestCase):
        def test_lazy(self):
            with self.assertNumQueries(0):
                self.assertEqual(describe(ContentType.objects.all()), "ContentType")
  `;
  const project = new Project(
    {
      "manage.py": source`
        import os, sys
        os.environ.setdefault("DJANGO_SETTINGS_MODULE", "settings")
        from django.core.management import execute_from_command_line
        if __name__ == "__main__": execute_from_command_line(sys.argv + "${flags}".split())
      `,
      "settings.py": source`
        SECRET_KEY = "x"
        INSTALLED_APPS = ["django.contrib.contenttypes"]
        DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}}
      `,
      "views.py": "def describe(rows):\n    return rows.model.__name__\n",
      "tests.py": `from django.test import TestCase\nfrom django.contrib.contenttypes.models import ContentType\nfrom views import describe\n${tests("A")}${tests("B")}`,
    },
    ["django"],
  );
  const result = await inspected(project, "tests.py", ["views.py:2"]);
  expect(result, result.message).toMatchObject({ status: "passed", stops: [{ hits: 2 }] });
  expect(valuesOf(result.stops[0], "rows")).toEqual(Array(2).fill(expect.stringMatching(/^QuerySet\(model=/)));
});
