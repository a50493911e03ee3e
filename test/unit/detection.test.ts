// Which runner starts in which folder, for a project's files.

import fc from "fast-check";
import { stringify } from "smol-toml";
import { expect, test } from "vitest";
import { findSuites } from "../../src/engine/suites.ts";
import { tasksIn } from "../../src/project/scripts/task-files.ts";
import { holdsPlainTests } from "../../src/runners/unittest/detect.ts";
import { testTaskOf } from "../../src/runners/unittest/entry.ts";
import { limitsOf } from "../../src/system/capture.ts";
import { Tree } from "../../src/trees/tree.ts";
import { folderWith } from "../support/in-process.ts";
import type { Files } from "../support/project.ts";
import { holdsForAll } from "../support/properties.ts";

async function suitesIn(files: Files, path = "."): Promise<string[]> {
  const top = folderWith(files);
  const search = { tree: new Tree(top.project), limits: limitsOf(30, new AbortController().signal) };
  const suites = await findSuites([{ path: top.at(path).path }], search);
  return suites.map(({ runner, folder, targets }) =>
    [runner.name, folder.shown, ...targets.map((target) => top.project.relative(target.path))].join(" "),
  );
}

const manifest = (fields: object) => JSON.stringify(fields);
const script = (test: string) => manifest({ scripts: { test } });

/** An interpreter that is not executable can import nothing. */
const NO_PYTEST = { ".venv/bin/python": "" };
const PYTEST = { ...NO_PYTEST, ".venv/lib/python3.12/site-packages/pytest/__init__.py": "" };
const CASE = "import unittest\nclass A(unittest.TestCase):\n    def test_a(self): pass\n";
const PLAIN = "def test_a(): pass\n";
const MAKE = { Makefile: "test:\n\tpython -m unittest\n" };
const workflow = (run: string) => ({ ".github/workflows/ci.yml": `jobs: { a: { steps: [{ run: ${run} }] } }` });
const MANAGE = "from django.core.management import execute_from_command_line\n";

test.for<[string, Files, string[]]>([
  ["a test script", { "package.json": script("cross-env A=1 jest --ci") }, ["jest ."]],
  ["a script over a config", { "package.json": script("mocha"), "jest.config.js": "" }, ["mocha ."]],
  [
    "a config over a dependency",
    { "package.json": manifest({ devDependencies: { jest: "*" } }), "vitest.config.ts": "" },
    ["vitest ."],
  ],
  ["a Vite config with tests", { "package.json": "{}", "vite.config.ts": "export default { test: {} }" }, ["vitest ."]],
  ["files that import node:test", { "package.json": "{}", "a.test.js": 'require("node:test")' }, ["node:test ."]],
  ["Playwright beside another runner", { "package.json": script("jest"), "playwright.config.ts": "" }, ["jest ."]],
  ["Playwright alone", { "package.json": "{}", "playwright.config.ts": "" }, ["playwright ."]],
  ["two runners in one script", { "package.json": script("jest && mocha") }, ["jest .", "mocha ."]],
  [
    "a pnpm workspace, as a flow sequence",
    {
      "package.json": script("pnpm -r test"),
      "pnpm-workspace.yaml": "packages: [examples/a, 'examples/b']",
      "examples/a/package.json": script("jest"),
      "examples/b/package.json": script("mocha"),
      "examples/c/package.json": script("vitest"),
    },
    ["jest examples/a", "mocha examples/b"],
  ],
  [
    "an example's own package",
    { "package.json": script("jest"), "examples/a/package.json": script("mocha") },
    ["jest ."],
  ],
  [
    "two languages",
    { ...PYTEST, "api/pytest.ini": "", "web/package.json": script("vitest") },
    ["pytest api", "vitest web"],
  ],
  [
    "packages with the names of other folders",
    { "packages/out/package.json": script("jest"), "packages/bench/package.json": script("jest") },
    ["jest packages/bench", "jest packages/out"],
  ],
  ["assertion files alone", { "evals/a.yaml": "assert:\n  tool: x\n" }, ["assertions ."]],

  ["pytest's own kind of test", { ...NO_PYTEST, "test_a.py": PLAIN, "test_b.py": CASE }, ["pytest ."]],
  ["TestCases that pytest finds", { ...PYTEST, "tests/test_a.py": CASE }, ["pytest ."]],
  ["TestCases, and no pytest", { ...NO_PYTEST, "tests/test_a.py": CASE }, ["unittest ."]],
  [
    "TestCases, and a config for the pytest that is missing",
    { ...NO_PYTEST, "pytest.ini": "", "test_a.py": CASE },
    ["pytest ."],
  ],
  ["a tests.py", { ...PYTEST, "shop/tests.py": CASE }, ["unittest ."]],
  [
    "a tests.py beside plain tests",
    { ...PYTEST, "tests.py": CASE, "test_a.py": PLAIN },
    ["pytest .", "unittest . tests.py"],
  ],
  ["a tests.py under a pytest config", { ...PYTEST, "tests.py": CASE, "pytest.ini": "" }, ["pytest ."]],
  [
    "a tests.py that is source",
    { ...PYTEST, "setup.py": "", "shop/tests.py": "def test_odd(n): return n % 2\n" },
    ["pytest ."],
  ],
  ["a testing.py with an example", { ...PYTEST, "setup.py": "", "shop/testing.py": `"""\n${CASE}"""` }, ["pytest ."]],
  ["a setting", { ...PYTEST, "tests.py": CASE, "pyproject.toml": '[tool.assay]\nframework = "pytest"' }, ["pytest ."]],
  [
    "the project's command",
    { ...PYTEST, "test_a.py": CASE, Makefile: "test:\n\tpython -m unittest\n" },
    ["unittest ."],
  ],
  [
    "a tests.py beside a conftest",
    { ...PYTEST, "tests.py": CASE, "test_a.py": CASE, "conftest.py": "import pytest" },
    ["pytest .", "unittest . tests.py"],
  ],
  [
    "a tests.py beside an inner package's plain tests",
    { ...PYTEST, "tests.py": CASE, "lib/setup.py": "", "lib/test_a.py": PLAIN },
    ["pytest .", "unittest . tests.py"],
  ],
  [
    "both kinds in one file",
    { ...PYTEST, ...MAKE, "test_a.py": CASE + PLAIN, "test_b.py": CASE },
    ["unittest .", "pytest . test_a.py"],
  ],
  [
    "a plain class with a base",
    { ...PYTEST, ...MAKE, "test_a.py": `class TestA(Base):\n    ${PLAIN}` },
    ["unittest .", "pytest . test_a.py"],
  ],
  [
    "a helper beside TestCases",
    { ...PYTEST, ...MAKE, "test_a.py": `${CASE}def test_view(request): pass\ndef test_suite(): pass\n` },
    ["unittest ."],
  ],
  [
    "two commands",
    { ...PYTEST, "test_a.py": CASE, Makefile: "test:\n\tA=1 python -m unittest\n\tA=2 python -m unittest\n" },
    ["unittest .", "unittest ."],
  ],
  [
    "CI alone, against a pytest config",
    { ...PYTEST, "pytest.ini": "", ...workflow("python -m unittest") },
    ["pytest ."],
  ],
  ["a smoke test in CI", { ...PYTEST, "test_a.py": CASE, ...workflow("python -m unittest test_a") }, ["pytest ."]],
  [
    "pytest-django in the project's command",
    {
      ...PYTEST,
      ".venv/lib/python3.12/site-packages/pytest_django/a": "",
      "manage.py": MANAGE,
      Makefile: "test:\n\tpytest --ds=s\n",
    },
    ["pytest ."],
  ],
  ["Django", { ...PYTEST, "manage.py": MANAGE, "pytest.ini": "" }, ["unittest ."]],
  [
    "Django in a folder",
    { ...PYTEST, "backend/manage.py": MANAGE, "backend/shop/tests.py": CASE },
    ["unittest backend"],
  ],
  [
    "pytest-django",
    { ...PYTEST, "manage.py": MANAGE, "pytest.ini": "[pytest]\nDJANGO_SETTINGS_MODULE = s" },
    ["pytest ."],
  ],
  [
    "a conftest that sets Django up",
    { ...PYTEST, "manage.py": MANAGE, "tests/conftest.py": "django.setup()" },
    ["pytest ."],
  ],
  ["a manage.py that is not Django's", { ...PYTEST, "manage.py": "import flask\n", "test_a.py": CASE }, ["pytest ."]],
])("%s", async ([, files, expected]) => expect(await suitesIn(files)).toEqual(expected));

test("a file goes to the one runner that has its tests", async () => {
  const files = { ...PYTEST, "tests.py": CASE, "test_a.py": PLAIN };
  expect(await suitesIn(files, "tests.py")).toEqual(["unittest . tests.py"]);
  expect(await suitesIn(files, "test_a.py")).toEqual(["pytest . test_a.py"]);
});

const tox = (lines: string) => ({
  "tox.ini": `[tox]\nenvlist = py3\n[testenv]\ndeps =\n    pytest\n${lines}\n[testenv:docs]\ncommands = pytest docs\n`,
});

test.for<[Files, string | undefined]>([
  [
    tox("commands = coverage run --source=shop -m unittest discover {toxinidir}/tests"),
    "-m unittest discover <root>/tests",
  ],
  [
    tox(
      "commands =\n    python \\\n      -W error -m coverage run -m django test --settings=t.s {posargs:shop}\n    coverage report",
    ),
    "-W error -m django test --settings=t.s shop",
  ],
  [
    tox("setenv =\n    PYTHONPATH = {toxinidir}{:}lib\n    DJANGO_SETTINGS_MODULE=s\ncommands = django-admin test"),
    "PYTHONPATH=<root>:lib DJANGO_SETTINGS_MODULE=s -m django test",
  ],
  [
    { ...tox("changedir = demo\ncommands = {envpython} manage.py test"), "demo/manage.py": MANAGE },
    "cd <root>/demo manage.py test",
  ],
  [
    { ...tox("commands =\n    a: ./runtests.py\n    b: ./runtests.py --database=pg"), "runtests.py": MANAGE },
    "./runtests.py",
  ],
  [
    tox("commands =\n    python -m unittest discover a\n    python -m unittest discover b"),
    "-m unittest discover a; -m unittest discover b",
  ],
  [tox("commands =\n    python -m unittest\n    pytest"), undefined],
  [{ ...tox("commands = python runtests.py"), "runtests.py": "import pytest, django" }, undefined],
  [
    {
      Makefile: "RUN = A=1 $(PYTHON) -m unittest\nlint:\n\tpytest --flake8\ntest: unit\nunit:\n\t@$(RUN) $${ARGS:-t}\n",
    },
    "A=1 -m unittest t",
  ],
  [{ Makefile: "test:\n\tuv run pytest\n", ...tox("commands = python -m unittest") }, undefined],
  [{ ...tox("commands = python -bb -m shop.test"), "shop/test/__main__.py": "import unittest" }, "-bb -m shop.test"],
  [
    {
      ".github/workflows/ci.yml":
        "env: { DJANGO_SETTINGS_MODULE: s }\njobs: { a: { steps: [{ run: ./manage.py test }] } }",
      "manage.py": MANAGE,
    },
    "DJANGO_SETTINGS_MODULE=s ./manage.py test",
  ],
  [{ Makefile: "serve:\n\tpython manage.py runserver\n", "manage.py": MANAGE }, undefined],
  [{ justfile: "test *args:\n    uv run --frozen python -Im unittest -b {{ args }}\n" }, "-m unittest -b"],
  [
    {
      "pyproject.toml":
        '[tool.tox.env_run_base]\ncommands = [["python", "-m", "unittest", { replace = "posargs", default = ["t", { replace = "env" }] }]]',
    },
    "-m unittest t",
  ],
  [{ "pyproject.toml": '[tool.hatch.envs.default.scripts]\ntest = "python -m unittest {args:t}"' }, "-m unittest t"],
  [
    { "noxfile.py": 'session.install("pytest")\nsession.run(\n  "python", "-m", "unittest", *session.posargs)' },
    "-m unittest",
  ],
  [
    {
      ".github/workflows/ci.yml":
        "jobs:\n  a:\n    steps:\n      - run: |\n          pip install pytest\n          python3 -m unittest -v\n",
    },
    "-m unittest -v",
  ],
])("the project's own command in %j is %s", ([files, expected]) => {
  for (const save of [(text: string) => text, (text: string) => `\uFEFF${text.replaceAll("\n", "\r\n")}`]) {
    const folder = folderWith(
      Object.fromEntries(Object.entries(files).map(([name, text]) => [`my shop/${name}`, save(text)])),
    ).at("my shop");
    const commands = testTaskOf(folder)?.entries.map(({ env, cwd, pythonFlags, args }) => {
      const variables = Object.entries(env).map((pair) => pair.join("="));
      return [...variables, ...(cwd === folder.path ? [] : ["cd", cwd]), ...pythonFlags, ...args].join(" ");
    });
    expect(commands?.join("; ").replaceAll(folder.path, "<root>") || undefined).toBe(expected);
  }
});

test("no task file, however odd, keeps the tests from running", () => {
  const words = [
    "python",
    "-m",
    "unittest",
    "test",
    "$(",
    '"',
    "{",
    "cd",
    ";",
    "\\",
    "\n",
    "\t",
    ":",
    "run",
    "coverage",
  ];
  const text = fc.array(fc.constantFrom(...words)).map((all) => all.join(" "));
  const keys = fc.constantFrom(
    "commands",
    "default",
    "set_env",
    "change_dir",
    "steps",
    "run",
    "env",
    "DJANGO_SETTINGS_MODULE",
    "test",
  );
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 4 },
      text,
      fc.integer(),
      fc.array(tie("value"), { maxLength: 3 }),
      fc.dictionary(keys, tie("value")),
    ),
  }));
  holdsForAll(
    fc.tuple(value, text),
    ([table, line]) => {
      const folder = folderWith({
        Makefile: `A = $(A) ${line}\ntest: test\n\t$(A) ${line}`,
        "tox.toml": stringify({ env_run_base: table }),
        "pyproject.toml": stringify({ tool: { pdm: { scripts: table }, hatch: { envs: table }, tox: table } }),
        ".github/workflows/ci.yml": JSON.stringify({ env: table, jobs: { a: table } }),
      });
      expect(() => [[...tasksIn(folder)], testTaskOf(folder)]).not.toThrow();
    },
    300,
  );
});

test("a class is no plain test if its base is the project's own TestCase", () => {
  const tests = (base: string) => `from tests.base import ${base}\nclass TestA(${base}):\n    def test_a(self): pass\n`;
  const folder = folderWith({
    "tests/base.py": "import unittest\nclass Validator(unittest.TestCase): pass\nclass Mixin: pass\n",
    "tests/test_a.py": tests("Validator"),
    "tests/test_b.py": tests("Mixin"),
  });
  expect(["a", "b"].map((name) => holdsPlainTests(folder.at(`tests/test_${name}.py`).path))).toEqual([false, true]);
});
