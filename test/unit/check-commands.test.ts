// Which commands Assay reads from a project's files.
import { expect, test } from "vitest";
import { CHECK_KINDS } from "../../src/checkers/checker.ts";
import { planChecks } from "../../src/checkers/plan.ts";
import { filesOfHook } from "../../src/checkers/reach.ts";
import { scopeOf } from "../../src/checkers/scope.ts";
import { limitsOf } from "../../src/system/capture.ts";
import { Tree } from "../../src/trees/tree.ts";
import { folderWith } from "../support/in-process.ts";
import { type Files, source } from "../support/project.ts";

const limits = () => limitsOf(30, new AbortController().signal);

async function planFor(files: Files, path = ".") {
  const folder = folderWith({
    "src/a.js": "",
    "src/b.js": "",
    "shop/a.py": "",
    "shop/b.js": "",
    "tests/test_a.py": "",
    ...files,
  });
  const scope = scopeOf({ areas: [folder.at(path).path] });
  const plan = await planChecks({ scope, kinds: CHECK_KINDS, tree: new Tree(folder.project), limits: limits() });
  const commands = plan.checks.flatMap(({ shares }) => shares.map(({ command }) => command));
  const runs = commands.map(({ tool, folder, flags, paths }) =>
    [folder.shown === "." ? [] : `${folder.shown}:`, tool, flags, paths].flat(2).join(" "),
  );
  return { runs, commands, folder, unrun: [...new Set(plan.unrun.map(({ text }) => text))] };
}

const scripts = (all: Record<string, string>, more = {}): Files => ({
  "package.json": JSON.stringify({ scripts: all, ...more }),
});

test.for<[string, Record<string, string>, string[], string[]?]>([
  ["keeps flags", { lint: "eslint . --max-warnings 0" }, ["eslint --max-warnings 0 ."]],
  ["drops writes", { lint: "eslint --fix --cache -f stylish -o out.txt src" }, ["eslint src"]],
  [
    "tells a value from a path",
    { lint: "eslint --ignore-pattern shop --ext .js src" },
    ["eslint --ignore-pattern shop --ext .js src"],
  ],
  [
    "follows calls",
    { test: "npm run l && vitest", l: "npx eslint src && prettier -c src" },
    ["eslint src", "prettier src"],
  ],
  [
    "follows run-p",
    { check: "run-p check:*", "check:a": "tsc -p a", "check:b": "tsc -p b --noEmit" },
    ["tsc -p a", "tsc -p b"],
  ],
  ["expands only bare globs", { lint: "eslint src/*.js 'x/**/*.js'" }, ["eslint src/a.js src/b.js x/**/*.js"]],
  ["prefers a check to a rewrite", { format: "prettier -w .", "format:check": "prettier -c src" }, ["prettier src"]],
  ["takes a rewrite's paths", { format: "prettier --write src" }, ["prettier src"]],
  ["takes the build's compiler", { build: "vue-tsc -b && vite build" }, ["vue-tsc -b"]],
  ["prefers a type check to the build", { build: "tsc -p b", typecheck: "tsc --noEmit" }, ["tsc"]],
  ["splits biome check", { lint: "biome check --write ." }, ["biome_lint .", "biome_format ."]],
  [
    "leaves out Biome's formatter",
    { lint: "biome ci --formatter-enabled=false" },
    ["biome_lint --formatter-enabled=false"],
  ],
  ["adds a script for other files", { lint: "eslint src", "lint:shop": "eslint shop" }, ["eslint src", "eslint shop"]],
  [
    "names a stricter twin",
    { lint: "eslint src", "lint:strict": "eslint -c s.js src" },
    ["eslint src"],
    ["eslint -c s.js src"],
  ],
  ["adds another TypeScript project", { typecheck: "tsc", "typecheck:test": "tsc -p tests" }, ["tsc", "tsc -p tests"]],
  ["passes over what may fail", { lint: "eslint src || true" }, []],
  ["passes over watchers", { "lint:watch": "eslint src", "types:watch": "tsc -w" }, []],
  [
    "names what it does not know",
    { lint: "stylelint a.css && node check.js && echo ok", test: "tsd && node a.js" },
    [],
    ["stylelint a.css", "node check.js", "tsd"],
  ],
  ["names computed paths", { lint: "eslint $(git ls-files)" }, [], ["eslint $(git ls-files)"]],
])("a script: %s", async ([, all, runs, unrun = []]) => {
  const devDependencies = { prettier: "3", "vue-tsc": "3" };
  expect(await planFor(scripts(all, { devDependencies }))).toMatchObject({ runs, unrun });
});

test.for<[string, Files, string[]]>([
  [
    "a Makefile",
    { Makefile: "SRC = shop tests\nlint:\n\t@uv run --with black ruff check $(SRC)\nfix:\n\truff check --fix .\n" },
    ["ruff_check shop tests"],
  ],
  [
    "tox.ini",
    {
      "tox.ini":
        "[testenv:typing]\ncommands = python -Im mypy --strict {posargs:shop}\n[testenv:docs]\ncommands = black x",
    },
    ["mypy --strict shop"],
  ],
  [
    "tox's tables",
    { "pyproject.toml": '[tool.tox.env.style]\ncommands = [["isort", "--check", "shop"]]' },
    ["isort shop"],
  ],
  [
    "a noxfile",
    { "noxfile.py": 'def lint(session):\n    session.run("flake8", "shop", *session.posargs)\n' },
    ["flake8 shop"],
  ],
  [
    "a shell script",
    { "scripts/check": '#!/bin/sh\nexport FILES="shop tests"\n"$BIN"mypy $FILES\n' },
    ["mypy shop tests"],
  ],
  [
    "a workflow",
    {
      ".flake8": "",
      ".github/workflows/ci.yml":
        "jobs:\n  a:\n    steps:\n      - run: |\n          pip install flake8\n          flake8 . --select=E9\n          flake8 . --exit-zero\n",
    },
    ["flake8 --select=E9 ."],
  ],
  [
    "targets with a slash",
    { Makefile: "S = shop\nS += tests\nlint: lint/a lint/b\nlint/a:\n\tflake8 $(S)\nlint/b:\n\tblack --check $(S)\n" },
    ["flake8 shop tests", "black shop tests"],
  ],
  ["a line that may fail", { "mypy.ini": "", Makefile: "lint:\n\t-mypy shop\n" }, []],
  [
    "a value from another section",
    { "tox.ini": "[vars]\nsrc = shop\n[testenv:lint]\ncommands = flake8 {[vars]src}" },
    ["flake8 shop"],
  ],
  [
    "a task's table",
    { "pyproject.toml": '[tool.pdm.scripts]\nlint = { help = "mypy it", cmd = ["black", "--check", "shop"] }' },
    ["black shop"],
  ],
  [
    "a fix of one rule",
    { "ruff.toml": "", Makefile: "format:\n\truff check --select I --fix shop\n" },
    ["ruff_check shop", "ruff_format"],
  ],
  [
    "a step in another folder",
    {
      "shop/mypy.ini": "",
      ".github/workflows/ci.yml":
        "jobs: {a: {steps: [{run: mypy --strict a.py, working-directory: shop}, {run: flake8, continue-on-error: true}]}}",
    },
    ["shop: mypy --strict a.py"],
  ],
  [
    "a stricter or wider command beside a hook",
    {
      ".pre-commit-config.yaml":
        "repos: [{repo: x, hooks: [{id: mypy, args: []}, {id: flake8, files: ^shop/}, {id: black}]}]",
      Makefile: "lint:\n\tmypy --strict shop\n\tflake8\n\tblack --check .\n",
    },
    ["flake8", "flake8", "black", "mypy", "mypy --strict shop"],
  ],
  ["only what it runs of ruff", { "ruff.toml": "", Makefile: "lint:\n\truff check\n" }, ["ruff_check"]],
  [
    "ruff's own format table",
    { "ruff.toml": "[format]", Makefile: "lint:\n\truff check\n" },
    ["ruff_check", "ruff_format"],
  ],
  [
    "configs alone",
    { "setup.cfg": "[flake8]\n[isort]\n", "pyproject.toml": "[tool.black]\n[tool.basedpyright]\n" },
    ["flake8", "black", "isort", "basedpyright"],
  ],
  [
    "a setting first",
    {
      Makefile: "lint:\n\tmypy .\n",
      "pyproject.toml": '[tool.assay.commands]\nmypy = ["mypy", "shop"]\nimports = ["lint-imports"]',
    },
    ["mypy shop", "imports"],
  ],
  [
    "the checkers setting",
    { Makefile: "lint:\n\tmypy shop\n\tflake8\n", "pyproject.toml": '[tool.assay]\ncheckers = ["mypy"]' },
    ["mypy shop"],
  ],
])("a Python project: %s", async ([, files, runs]) => {
  expect((await planFor(files)).runs).toEqual(runs);
});

test("a hook gets its published defaults, and the files that pre-commit would give it", async () => {
  const { runs, unrun, commands, folder } = await planFor({
    "shop/made.py": "",
    "shop/b.pyi": "",
    "docs/conf.py": "",
    ".pre-commit-config.yaml": source`
      exclude: ^docs/
      repos:
        - repo: https://example.invalid/mirrors-mypy
          rev: v1
          hooks:
            - id: mypy
              exclude: |
                (?x)^(
                  tests/.*|  # not typed
                  shop/made\.py
                )$
        - repo: https://example.invalid/ruff
          rev: v1
          hooks: [{ id: ruff, args: [--fix, --exit-non-zero-on-fix] }, { id: codespell }, { id: greet, stages: [post-merge] }]
    `,
  });
  expect(runs).toEqual(["ruff_check --force-exclude", "mypy --ignore-missing-imports --scripts-are-modules"]);
  expect(unrun).toEqual(["codespell"]);
  const files = await Promise.all(commands.map((command) => filesOfHook(command, limits())));
  expect(files.map((each) => each.map((file) => folder.project.relative(file)).sort())).toEqual([
    ["shop/a.py", "shop/b.pyi", "shop/made.py", "tests/test_a.py"],
    ["shop/a.py", "shop/b.pyi"],
  ]);
});

test.for([
  "[",
  "repos: 3",
  "repos: [3, {hooks: [null, {id: black, files: '(', args: 3}]}]",
  "repos: [{repo: local, hooks: [{entry: [1]}]}]",
])("a damaged pre-commit config runs nothing: %s", async (text) =>
  expect((await planFor({ ".pre-commit-config.yaml": text })).runs).toEqual([]),
);

const member = (name: string, own: Record<string, string> = {}): Files => ({
  [`packages/${name}/package.json`]: JSON.stringify({ name, scripts: own }),
  [`packages/${name}/tsconfig.json`]: "{}",
});
const WORKSPACE = { workspaces: ["packages/*"], devDependencies: { typescript: "5" } };

test("a workspace's script reaches the members that have it, and no others", async () => {
  const files = {
    ...scripts({ typecheck: "pnpm -r typecheck" }, WORKSPACE),
    ...member("a", { typecheck: "tsc" }),
    ...member("b"),
  };
  expect((await planFor(files)).runs).toEqual(["packages/a: tsc"]);
  expect((await planFor(files, "packages/b")).runs).toEqual([]);
});

test("a member's command does not repeat the work of the root's", async () => {
  const { runs } = await planFor({
    ...scripts({ lint: "eslint .", typecheck: "tsc -b" }, WORKSPACE),
    "tsconfig.json": JSON.stringify({ files: [], references: [{ path: "packages/a" }] }),
    ...member("a", { lint: "eslint src", typecheck: "tsc" }),
    ...member("b", { lint: "eslint src --max-warnings 0", typecheck: "tsc" }),
  });
  expect(runs).toEqual(["eslint .", "packages/b: eslint --max-warnings 0 src", "tsc -b", "packages/b: tsc"]);
});

test("a config that is left over is named, if its checker is not installed", async () => {
  const plan = await planFor({ Makefile: "lint:\n\tmypy shop\n", "pyproject.toml": "[tool.basedpyright]\n" });
  expect(plan).toMatchObject({ runs: ["mypy shop"], unrun: ["basedpyright (not installed)"] });
});

test("a build of part of the project leaves tsconfig.json in charge", async () => {
  for (const name of ["build", "pretest"]) {
    const files = {
      ...scripts({ [name]: "tsc -p build.json", test: "jest" }, WORKSPACE),
      "tsconfig.json": "{}",
      "build.json": "{}",
    };
    expect((await planFor(files)).runs).toEqual(["tsc"]);
  }
});

test("what CI adds to a script runs too, and what a task or CI has besides is named", async () => {
  const plan = await planFor({
    ...scripts({ lint: "eslint src" }, { devDependencies: { eslint: "9" } }),
    Makefile:
      "lint: style\n\tpip install x\n\t@echo Checking\n\tpython tools/layers.py\n\t$(MAKE) style\nstyle:\n\tyamllint .\n",
    ".github/workflows/ci.yml":
      "jobs: {a: {steps: [{run: npm ci}, {run: npm run lint -- --max-warnings 0}, {run: npx knip}]}}",
  });
  expect(plan).toMatchObject({
    runs: ["eslint src", "eslint --max-warnings 0 src"],
    unrun: ["yamllint .", "tools/layers.py", "knip"],
  });
});

test("next lint is ESLint on the folders that Next gives it", async () => {
  const files = {
    ...scripts({ lint: "next lint --fix" }),
    "eslint.config.mjs": "",
    "app/a.js": "",
    "node_modules/eslint/package.json": "{}",
  };
  expect(await planFor(files)).toMatchObject({ runs: ["eslint --no-error-on-unmatched-pattern app src"], unrun: [] });
});

test("a pre-commit config is read with any line ends, and named if it cannot be read", async () => {
  const config = (text: string) => planFor({ ".pre-commit-config.yaml": text });
  expect((await config("repos:\r- repo: x\r  hooks:\r  - id: black\r")).runs).toEqual(["black"]);
  expect((await config("repos:: x")).unrun).toEqual([".pre-commit-config.yaml (it cannot be read)"]);
});

const workflow = (steps: string, more = ""): Files => ({
  ".github/workflows/ci.yml": `${more}\njobs: {a: {steps: [${steps}]}}`,
});
/** With a config, a checker that only CI runs is not passed over for being absent. */
const CONFIGS = { "mypy.ini": "", "ruff.toml": "" };

test.for<[string, Files, string[], string[]?]>([
  [
    "Make's own folder",
    { Makefile: "S := $(CURDIR)/shop\nS := $(S) tests\nlint:\n\tmypy $(S)\n" },
    ["mypy shop tests"],
  ],
  [
    "two rules and a conditional",
    { Makefile: "lint: a\nlint: b\na:\n\tflake8\nb:\nifdef CI\n\techo\nendif\n\tmypy shop\n" },
    ["flake8", "mypy shop"],
  ],
  ["a justfile's string", { justfile: 'src := "shop tests"\nlint:\n  mypy {{src}}\n' }, ["mypy shop tests"]],
  ["a script's own folder", { "scripts/lint.sh": '#!/bin/sh\ncd "$(dirname "$0")/.."\nmypy shop\n' }, ["mypy shop"]],
  [
    "a computed folder",
    { "scripts/lint.sh": '#!/bin/sh\ncd "$(git rev-parse --show-toplevel)/.."\nmypy .\n' },
    [],
    ["mypy ."],
  ],
  ["a loop", { "scripts/lint.sh": "#!/bin/sh\nfor p in shop tests; do mypy $p; done\n" }, [], ["mypy"]],
  [
    "a workflow's variable and an action",
    {
      ...CONFIGS,
      ...workflow(
        "{run: mypy $SRC}, {uses: astral-sh/ruff-action@v3, with: {args: format --check}}",
        "env: {SRC: shop}",
      ),
    },
    ["ruff_format", "mypy shop"],
  ],
  [
    "stricter flags that are partly computed",
    { Makefile: "lint:\n\tmypy shop\n", ...workflow("{run: mypy --strict $FILES}") },
    ["mypy shop"],
    ["mypy --strict"],
  ],
  [
    "any script that CI calls",
    { ...scripts({ dts: "tsc -p tests --noEmit" }, WORKSPACE), ...workflow("{run: npm run dts}") },
    ["tsc -p tests"],
  ],
  ["a checker that only CI installs", workflow("{run: basedpyright}"), [], ["basedpyright (not installed)"]],
])("what is stated less plainly: %s", async ([, files, runs, unrun = []]) => {
  expect(await planFor(files)).toMatchObject({ runs, unrun });
});
