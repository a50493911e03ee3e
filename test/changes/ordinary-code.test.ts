// Edits whose effect reaches a test by a way that is easy to lose sight of. Each must fail the test.

import { expect, test } from "vitest";
import { connect, type Files, Project } from "../support/index.ts";

type Case = [about: string, files: Files, file: string, from: string, to: string];

async function expectFailure(project: Project, [, , file, from, to]: Case, options = {}) {
  const server = await connect(project);
  expect((await server.call("execute_tests", options)).data.status).toBe("passed");
  expect(project.read(file)).toContain(from);
  project.write({ [file]: project.read(file).replace(from, to) });
  const reply = await server.call("execute_tests", { ...options, changed_only: true });
  expect(reply.data.status, reply.text).toBe("failed");
}

/** A module, and a test file with one test that asserts something of it. */
const asserting = (module: string, claim: string, before = ""): Files => ({
  "m.py": `${module}\n`,
  "test_a.py": `import m, pytest\nfrom m import *\nfrom unittest import mock\n${before}\ndef test_a(request):\n    assert ${claim}\n`,
});

const SQUARE = "import functools\nclass Square:\n    @functools.cached_property\n    def area(self): return 1\n";
const LAZY = "def test_a():\n    from b import used\n    assert used()\n";

test.for<Case>([
  [
    "an annotation in a module that a test imports",
    { "b.py": "def used(): return 1\ndef other(p): pass\n", "test_a.py": LAZY },
    "b.py",
    "(p)",
    "(p: Path)",
  ],
  [
    "a name that such a module imports",
    {
      "a.py": "def old(): pass\n",
      "b.py": "from a import old\ndef used(): return 1\n",
      "test_a.py": `import a\n${LAZY}`,
    },
    "a.py",
    "old",
    "new",
  ],
  [
    "state in a base class from another test file",
    {
      "test_a.py": "class Base:\n    seen = []\n",
      "test_c.py":
        "from test_a import Base\nclass TestC(Base):\n    def test_1(self): self.seen.append(1)\n    def test_2(self): assert self.seen == [1]\n",
    },
    "test_c.py",
    "append(1)",
    "append(2)",
  ],
  [
    "the length of a deque",
    asserting("from collections import deque\nN = 2\nlast = deque(maxlen=N)", "last.maxlen == 2"),
    "m.py",
    "= 2",
    "= 3",
  ],
  [
    "a module that is looked up by name",
    {
      ...asserting(
        "import sys\ndef rate(name): return getattr(sys.modules[name], 'R' + 'ATE')",
        "rate('no' + 'rth') == 1",
      ),
      "conftest.py": "import north\n",
      "north.py": "RATE = 1\n",
    },
    "north.py",
    "1",
    "2",
  ],
  [
    "a module whose name is in no variable",
    {
      ...asserting("def rate(n): return vars(__import__('no' + n))['R' + 'ATE']", "rate('rth') == 1"),
      "conftest.py": "import north\n",
      "north.py": "RATE = 1\n",
    },
    "north.py",
    "1",
    "2",
  ],
  [
    "a module whose name is overwritten once it is looked up",
    {
      ...asserting(
        "import sys\ndef rate(name):\n    name = vars(sys.modules[name])['R' + 'ATE']\n    return name",
        "rate('no' + 'rth') == 1",
      ),
      "conftest.py": "import north\n",
      "north.py": "RATE = 1\n",
    },
    "north.py",
    "1",
    "2",
  ],
  [
    "a name that a decorator patches",
    {
      "m.py": "import time\n",
      "test_a.py": "from unittest import mock\n@mock.patch('m.time')\ndef test_a(time): pass\n",
    },
    "m.py",
    "time",
    "os",
  ],
  [
    "a package's name, imported in a function",
    {
      "pkg/__init__.py": "N = 1\n",
      "pkg/cli.py": "def n():\n    from . import N\n    return N\n",
      "test_a.py": "from pkg.cli import n\ndef test_a(): assert n() == 1\n",
    },
    "pkg/__init__.py",
    "1",
    "2",
  ],
  [
    "a module that a fixture hands over",
    {
      "m.py": "N = 1\n",
      "test_0.py": "import m\n",
      "test_a.py":
        "import pytest\n@pytest.fixture\ndef given():\n    import m\n    return m\ndef test_a(given): assert given.N == 1\n",
    },
    "m.py",
    "1",
    "2",
  ],
  [
    "a module that an outer function imports",
    {
      ...asserting(
        "def make():\n    import c\n    return lambda: inner(c)\ndef inner(c): return c.N",
        "make()() == 1",
        "import c as _",
      ),
      "c.py": "N = 1\n",
    },
    "c.py",
    "1",
    "2",
  ],
  [
    "a bound method of a table",
    asserting("TABLE = {'a': 1}\nlookup = TABLE.get", "lookup('a') == 1"),
    "m.py",
    ": 1",
    ": 2",
  ],
  [
    "a context variable's default",
    asserting("import contextvars\nN = 1\nv = contextvars.ContextVar('v', default=N)", "v.get() == 1"),
    "m.py",
    "= 1",
    "= 2",
  ],
  [
    "the base of a cached instance",
    asserting(
      "import functools\nclass A: n = 1\nclass B: n = 2\nclass S(A): pass\n@functools.cache\ndef get(): return S()",
      "get().n == 1",
      "def test_0(): get()",
    ),
    "m.py",
    "S(A)",
    "S(B)",
  ],
  [
    "a wrapped function in a registry",
    {
      "reg.py": "import functools\nR = {}\ndef command(f):\n    R[f.__name__] = functools.wraps(f)(lambda: f())\n",
      "conftest.py": "import plug\n",
      "plug.py": "import reg\n@reg.command\ndef hello(): return 1\n",
      "test_a.py": "import reg\ndef test_a(): assert reg.R['hello']() == 1\n",
    },
    "plug.py",
    "1",
    "2",
  ],
  [
    "a call that the signature refused",
    asserting("class A:\n    def f(self, x): pass", "pytest.raises(TypeError, lambda: A().f())"),
    "m.py",
    "x)",
    "x=1)",
  ],
  [
    "a fixture asked for by name",
    {
      ...asserting("N = 1", "request.getfixturevalue('n') == 1"),
      "conftest.py": "import pytest\n@pytest.fixture\ndef n(): return 1\n",
    },
    "test_a.py",
    "def test_a",
    "@pytest.fixture\ndef n(): return 2\ndef test_a",
  ],
  [
    "a module's docstring",
    asserting("'One.'\ndef about(): return __doc__.strip()", "about() == 'One.'"),
    "m.py",
    "One",
    "Two",
  ],
  [
    "a counter that an earlier test draws from",
    asserting("import itertools\nids = itertools.count()", "next(ids) == 1", "def test_0(): next(ids)"),
    "test_a.py",
    ": next(ids)",
    ": next(ids), next(ids)",
  ],
  [
    "a file that is gone after the run",
    asserting(
      "def save():\n    with open('out.txt', 'w') as file: file.write('1')",
      "open('out.txt').read() == '1' and not __import__('os').remove('out.txt')",
      "def test_0(): save()",
    ),
    "m.py",
    "'1'",
    "'2'",
  ],
  [
    "a branch that runs only on a reload",
    asserting(
      "import sys\nN = 1\nif 'again' in globals():\n    pass\nagain = 1",
      "sys.modules['importlib'].reload(m).N == 1",
    ),
    "m.py",
    "pass",
    "N = 2",
  ],
  [
    "a private method that is looked up by a name that is worked out",
    asserting("class A:\n    def run(self, name): return getattr(self, '_' + name, int)()", "A().run('x') == 0"),
    "m.py",
    "class A:",
    "class A:\n    def _x(self): return 1",
  ],
  [
    "a singleton that test files import by name",
    {
      "m.py": `${SQUARE}one = Square()\n`,
      "test_a.py": "from m import one\ndef test_a(): assert one.area\n",
      "test_b.py": "from m import one\nboth = [one]\ndef test_b(): assert both[0].area == 1\n",
    },
    "m.py",
    "return 1",
    "return 2",
  ],
  [
    "a reader of such a name, which needs its writer",
    {
      "m.py": "seen = []\n",
      "test_a.py": "from m import seen\ndef test_a(): seen.append(1)\n",
      "test_b.py": "from m import seen\ndef test_b(): assert seen is not None\n",
    },
    "test_b.py",
    "is not None",
    "== []",
  ],
  [
    "a parameter that two tests share",
    {
      "m.py": SQUARE,
      "test_a.py":
        "import m, pytest\nALL = [m.Square()]\n@pytest.mark.parametrize('s', ALL)\ndef test_a(s): assert s.area\n@pytest.mark.parametrize('s', ALL)\ndef test_b(s): assert s.area == 1\n",
    },
    "m.py",
    "return 1",
    "return 2",
  ],
  [
    "a memo on a member of an enum",
    asserting(
      "import enum, functools\nclass C(enum.Enum):\n    RED = 'r'\n    @functools.cached_property\n    def n(self): return 1",
      "C('r').n == 1",
      "def test_0(): C('r').n",
    ),
    "m.py",
    "return 1",
    "return 2",
  ],
  ...["Mode", "'list[Mode]'"].map(
    (annotation): Case => [
      `an alias in the annotation ${annotation} of a field with no default`,
      asserting(
        `${annotation === "Mode" ? "from __future__ import annotations\n" : ""}import typing\nMode = int\nclass A:\n    mode: ${annotation}`,
        "'int' in str(typing.get_type_hints(A))",
      ),
      "m.py",
      "= int",
      "= str",
    ],
  ),
  [
    "a function that exec made",
    asserting("N = 1\nmade = {}\nexec(f'def f(): return {N}', made)\nf = made['f']", "f() == 1"),
    "m.py",
    "= 1",
    "= 2",
  ],
  [
    "a global of such a function",
    asserting("N = 1\nmade = {'n': N}\nexec('def f(): return n', made)\nf = made['f']", "f() == 1"),
    "m.py",
    "= 1",
    "= 2",
  ],
  [
    "a constant in a doctest that a test runs",
    {
      ...asserting("N = 1", "not doctest.testfile('use.md').failed", "import doctest"),
      "use.md": ">>> import m\n>>> m.N\n1\n",
    },
    "m.py",
    "1",
    "2",
  ],
  [
    "a library's submodule that another module imported",
    {
      ...asserting("import wsgiref\ndef f(): return wsgiref.util", "f()", "import a"),
      "a.py": "import wsgiref.util\n",
    },
    "a.py",
    ".util",
    "",
  ],
  [
    "a library that must not be loaded",
    asserting("import os", "'wave' not in sys.modules", "import sys"),
    "m.py",
    "os",
    "os, wave",
  ],
  [
    "a module's first docstring",
    asserting("N = 1", "inspect.getdoc(m) is None", "import inspect"),
    "m.py",
    "N",
    "'One.'\nN",
  ],
  [
    "an object that stacked cases share",
    {
      "m.py": SQUARE,
      "test_a.py":
        "import m, pytest\n@pytest.mark.parametrize('most', [9, 1])\n@pytest.mark.parametrize('s', [m.Square()])\ndef test_a(s, most): assert s.area <= most\n",
    },
    "m.py",
    "return 1",
    "return 2",
  ],
  [
    "state that is cleared again, where looking at all of it takes long",
    {
      "m.py": "ITEMS = {}\ndef create(): ITEMS['a'] = 1\n",
      "data.py": [1, 2, 3, 4].map((n) => `T${n} = [{'tags': [n]} for n in range(5000)]\n`).join(""),
      "test_a.py": "import data, pytest\n@pytest.mark.parametrize('n', range(300))\ndef test_idle(n): pass\n",
      "test_b.py":
        "import m\ndef test_0(): pass\ndef test_create(): m.create()\ndef test_read(): assert m.ITEMS\ndef test_clear(): m.ITEMS.clear()\n",
    },
    "m.py",
    "ITEMS['a'] = 1",
    "pass",
  ],
])("in Python, %s", (row) =>
  expectFailure(new Project({ "pytest.ini": "[pytest]\npythonpath = .\n", ...row[1] }), row),
);

test("under unittest, a class's teardown that begins to leak", () => {
  const head = "import m, unittest\nclass Test(unittest.TestCase):\n";
  const files = {
    "m.py": "SEEN = []\n",
    "test_a.py": `${head}    @classmethod\n    def tearDownClass(cls): m.SEEN.clear()\n    def test_a(self): pass\n`,
    "test_b.py": `${head}    def test_b(self): self.assertEqual(m.SEEN, [])\n`,
  };
  return expectFailure(new Project(files), ["", files, "test_a.py", "clear()", "append(1)"], { framework: "unittest" });
});

test("in Python, a new file in a folder that a plugin's fixture lists", async () => {
  const project = new Project({
    "pytest.ini": "[pytest]\npythonpath = vendor/site-packages\n",
    "vendor/site-packages/migrate.py":
      "import os, pytest\n@pytest.fixture(scope='session')\ndef steps(): return os.listdir('migrations')\n",
    "conftest.py": "pytest_plugins = ['migrate']\n",
    "migrations/first.py": "",
    "test_a.py": "def test_a(steps): assert len(steps) == 1\n",
  });
  const server = await connect(project);
  expect((await server.call("execute_tests")).data.status).toBe("passed");
  project.write({ "migrations/second.py": "" });
  expect((await server.call("execute_tests", { changed_only: true })).data.status).toBe("failed");
});

const HEAD = 'import test from "node:test";\nimport assert from "node:assert";\n';
const PARTS = {
  "a.js": "export function a() { return 1; }\n",
  "b.js": "export function b() { return 2; }\n",
  "c.js": "export function b() { return 3; }\n",
  "a.test.js": `${HEAD}import { a } from "./index.js";\ntest("a", () => assert.equal(a(), 1));\n`,
  "b.test.js": `${HEAD}import { b } from "./index.js";\ntest("b", () => assert.equal(b(), 2));\ntest("c", () => {});\n`,
};

test.for<Case>([
  [
    "a barrel's export from another module",
    { ...PARTS, "index.js": 'export * from "./a.js";\nexport * from "./b.js";\n' },
    "index.js",
    "./b.js",
    "./c.js",
  ],
  [
    "an export that only an idle import needs",
    {
      ...PARTS,
      "index.js": 'export * from "./a.js";\nexport * from "./b.js";\n',
      "b.js": `${PARTS["b.js"]}export const idle = 1;\n`,
      "b.test.js": `import { idle } from "./b.js";\n${PARTS["b.test.js"]}`,
    },
    "b.js",
    "idle",
    "other",
  ],
  [
    "a constant that loads in only some files",
    {
      ...PARTS,
      "index.js": 'export * from "./a.js";\nexport * from "./b.js";\n',
      "page.js": "globalThis.page = {};",
      "a.test.js": `import "./page.js";\n${PARTS["a.test.js"]}`,
    },
    "a.js",
    "export",
    "const TITLE = page.title;\nexport",
  ],
  [
    "a CommonJS name that a literal hides from an import",
    {
      "m.cjs": "const one = 1, two = 2;\nmodule.exports = { one, two };\n",
      "a.test.js": `${HEAD}import { one } from "./m.cjs";\ntest("a", () => assert.ok(one));\n`,
      "b.test.js": `${HEAD}import { two } from "./m.cjs";\ntest("b", () => assert.ok(two));\ntest("c", () => {});\n`,
    },
    "m.cjs",
    "{ one,",
    "{ one, VERSION: 1,",
  ],
])("in JavaScript, %s", (row) => {
  const manifest = '{ "type": "module", "scripts": { "test": "node --test" } }';
  return expectFailure(new Project({ "package.json": manifest, ...row[1] }, ["node"]), row);
});

test("in JavaScript, a new file that a glob library finds", async () => {
  const lists = `${HEAD}import { globSync } from "tinyglobby";\ntest("a", () => assert.equal(globSync("cases/*").length, 1));\n`;
  const project = new Project({ "package.json": '{ "type": "module" }', "cases/a.txt": "", "a.test.js": lists }, [
    "node",
  ]);
  const server = await connect(project);
  expect((await server.call("execute_tests")).data.status).toBe("passed");
  project.write({ "cases/b.txt": "" });
  expect((await server.call("execute_tests", { changed_only: true })).data.status).toBe("failed");
});
