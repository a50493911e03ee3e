// The project's own commands, against the real checkers.
import { mkdirSync, rmSync, symlinkSync } from "node:fs";
import { expect, inject, test } from "vitest";
import { programIn } from "../../scripts/toolchains.mjs";
import { emptyEnvironment } from "../support/environments.ts";
import { connect, expectMentions, type Files, Project, runCli, source } from "../support/index.ts";
import { committed } from "../support/repository.ts";
import { isAtLeast } from "../support/toolchains.ts";
import { check } from "./support.ts";

const json = JSON.stringify;
const scripts = (all: Record<string, string>, more = {}): Files => ({
  "package.json": json({ type: "module", scripts: all, ...more }),
});
const hasNewPython = isAtLeast(inject("versions").python, "3.10");

test("a new warning fails under --max-warnings, beside an old error too, and so does a new limit", async () => {
  const project = new Project(
    {
      ...scripts({ lint: "eslint src" }),
      "eslint.config.js": 'export default [{ rules: { "no-unused-vars": 1, "no-debugger": 2 } }];',
      "src/a.js": "const old = 1;\n",
      "tools/unchecked.js": "debugger;\n",
    },
    ["checkers"],
  );
  const server = await connect(committed(project));
  const verify = async () => (await server.call("verify", { only: ["lint"], new_only: true })).data;
  expect(await verify()).toMatchObject({ status: "passed", new: 0, old: 1 });
  project.write(scripts({ lint: "eslint src --max-warnings 0" }));
  expect(await verify()).toMatchObject({ status: "failed", new: 1, old: 0 });
  project.write({ "src/b.js": "debugger;\n" });
  committed(project).write({ "src/c.js": "export {};\n" });
  expect(await verify()).toMatchObject({ status: "passed", new: 0, old: 2 });
  project.write({ "src/c.js": "const spare = 1;\n" });
  expect(await verify()).toMatchObject({ status: "failed", new: 1, old: 2 });
});

test("Prettier checks the script's paths, details has the diff, and the fix in next works", async () => {
  const project = new Project(
    { ...scripts({ lint: "prettier -w src && knip" }), "package-lock.json": "{  }\n", "src/old.js": "let  a\n" },
    ["checkers"],
  );
  committed(project).write({ "src/it's new.js": "let  b = 'x'\n" });
  const server = await connect(project);
  const reply = await server.call("verify");
  expect(reply.data).toMatchObject({ new: 1, old: 1 });
  expectMentions(reply, "Checks not run: knip");
  expectMentions(await server.call("details", { id: "prettier" }), "-let  b = 'x'", '+let b = "x";', "src/old.js");
  expect(project.read("src/old.js")).toBe("let  a\n");
  project.run("sh", "-c", /Safe fixes: (.*)/.exec(String(reply.data.next))?.[1] ?? "false");
  expect([project.read("src/it's new.js"), project.read("src/old.js")]).toEqual(['let b = "x";\n', "let  a\n"]);
});

test("Biome runs its assists, reads .biome.json, and leaves a formatter that is off alone", async () => {
  const files = {
    ".biome.json": '{\n  "formatter": { "indentStyle": "space", "enabled": false }\n}',
    "a.js": 'import { b } from "b";\nimport { a } from "a";\n\nconsole.log(a,   b);\n',
  };
  for (const lint of ["", "biome ci"]) {
    const project = new Project({ ...scripts({ lint }), ...files }, ["checkers"]);
    const { checks } = await check(project, "verify");
    expect(checks.filter(({ status }: { status: string }) => status !== "passed")).toMatchObject([
      { tool: "biome_lint", status: "failed", findings: [{ file: "a.js", rule: "organizeImports" }] },
    ]);
  }
});

const composite = (more = {}) =>
  json({
    compilerOptions: { composite: true, outDir: "dist", rootDir: "src", types: [], lib: ["es5"], module: "nodenext" },
    include: ["src"],
    ...more,
  });

test.for(["checkers", "moreNodeCheckers"] as const)(
  "references are built anew, outside the project (%s)",
  async (toolchain) => {
    const project = new Project(
      {
        ...scripts({ typecheck: "tsc -b" }),
        "tsconfig.json": json({ files: [], references: [{ path: "app" }] }),
        "core/package.json": json({ name: "core", types: "dist/index.d.ts" }),
        "core/tsconfig.json": composite(),
        "core/src/index.ts": 'export { price } from "./price";\n',
        "core/src/price.ts": "export const price: number = 4;\n",
        "app/package.json": "{}",
        "app/tsconfig.json": composite({ references: [{ path: "../core" }] }),
        "app/src/main.ts":
          'import { price } from "core";\nexport const total: number = price;\nexport const old: string = 1;\n',
      },
      [toolchain],
    );
    mkdirSync(project.path("app/node_modules"));
    symlinkSync("../../core", project.path("app/node_modules/core"));
    project.run("node_modules/typescript/bin/tsc", "-b", "core");
    committed(project, "dist", "*.tsbuildinfo");
    expect((await check(project, "types")).found).toEqual(["app/src/main.ts 3 TS2322"]);
    project.write({ "core/src/price.ts": 'export const price: string = "4";\n' });
    expect((await check(project, "types")).found).toEqual(["app/src/main.ts 2 TS2322", "app/src/main.ts 3 TS2322"]);
    expect(await check(project, "verify", "--only", "types")).toMatchObject({ status: "failed", new: 1, old: 1 });
    project.write(scripts({ typecheck: "tsc -p app --noEmit --noUnusedLocals" }));
    project.write({ "app/src/spare.ts": "const spare = 1;\nexport {};\n" });
    expect((await check(project, "types")).found).toEqual([
      "app/src/main.ts 2 TS2322",
      "app/src/main.ts 3 TS2322",
      "app/src/spare.ts 1 TS6133",
    ]);
    rmSync(project.path("core/src/price.ts"));
    expect((await check(project, "types")).found).toContain("core/src/index.ts 1 TS2307");
  },
);

test("a checker that stops before checking is an error, at the base too", async () => {
  const project = new Project(
    {
      ...scripts({}),
      "tsconfig.json": json({ compilerOptions: { baseUrl: "." }, files: ["a.ts"] }),
      "a.ts": "export {};\n",
      "mypy.ini": "[mypy]\n",
      "one/setup.py": "",
      "two/setup.py": "",
    },
    ["python", "checkers"],
  );
  const reply = await (await connect(committed(project))).call("verify", { only: ["types"], new_only: true });
  expect(reply.data).toMatchObject({ status: "error", old: 0, checks: [{ status: "error" }, { status: "error" }] });
  expectMentions(reply, "baseUrl", "Duplicate module");
});

test("vue-tsc, svelte-check and oxlint report their findings", async () => {
  const tsconfig = json({
    compilerOptions: { types: [], skipLibCheck: true, module: "esnext", moduleResolution: "bundler", target: "es2022" },
    include: ["*.vue", "*.svelte"],
  });
  const project = new Project(
    {
      ...scripts({ lint: "oxlint --fix -D no-debugger" }),
      "a.js": "debugger;\n",
      "vue/package.json": json({ devDependencies: { "vue-tsc": "3" } }),
      "vue/tsconfig.json": tsconfig,
      "vue/App.vue": '<script setup lang="ts">\nconst n: number = "x";\n</script>\n<template>{{ n }}</template>\n',
      "svelte/package.json": json({ scripts: { check: "svelte-check --watch --tsconfig ./tsconfig.json" } }),
      "svelte/tsconfig.json": tsconfig,
      "svelte/App.svelte": '<script lang="ts">\nconst n: number = "x";\n</script>\n{n}\n',
    },
    ["moreNodeCheckers"],
  );
  const types = await check(committed(project), "types");
  expect(types).toMatchObject({
    tool: "vue-tsc, svelte-check",
    found: ["vue/App.vue 2 TS2322", "svelte/App.svelte 2 TS2322"],
  });
  expect(await check(project, "lint")).toMatchObject({ status: "failed", found: ["a.js 1 no-debugger"] });
});

test.runIf(hasNewPython)("flake8, Black, isort and basedpyright report their findings and write nothing", async () => {
  const project = new Project(
    {
      "pyproject.toml":
        '[tool.black]\nquiet = true\n[tool.isort]\n[tool.basedpyright]\ntypeCheckingMode = "standard"\n',
      ".flake8": "[flake8]\noutput-file = report.txt\nextend-exclude = made\nselect = F\n",
      "a.py": "import sys\nimport os\n\nn: int  = os.sep\n",
      "made/b.py": "import os\n",
      "gone.py": 'n: int = "x"\n',
    },
    ["morePythonCheckers"],
  );
  project.run("sh", "-c", ".venv/bin/basedpyright --writebaseline gone.py || true");
  project.write({ "gone.py": "n: int = 1\n" });
  expect((await check(project, "lint")).found).toEqual(["a.py 1 F401"]);
  const format = await check(project, "format");
  expect(format).toMatchObject({ tool: "black, isort", status: "failed" });
  expect(format.findings).toMatchObject([
    { file: "a.py", diff: expect.stringContaining("+n: int = os.sep") },
    { file: "a.py", diff: expect.stringContaining("import sys") },
  ]);
  expect((await check(project, "types")).found).toEqual(["a.py 4 reportAssignmentType"]);
  project.write({ "a.py": "n = 1\n" });
  expect((await check(project, "types")).status).toBe("passed");
  project.write({ "a.py": "def (\n" });
  expect(await check(project, "format", "--with", "black")).toMatchObject({
    status: "failed",
    found: ["a.py 1 syntax-error"],
  });
});

test.runIf(hasNewPython)("a checker that only pre-commit has installed is found there", async () => {
  const project = new Project(
    {
      "a.py": "import os\n",
      "skipped/b.py": "import os\n",
      ".pre-commit-config.yaml": source`
        repos:
          - repo: local
            hooks:
              - { id: lint, name: lint, entry: flake8, language: python, types: [python], exclude: ^skipped/, additional_dependencies: [flake8==7.5.0] }
      `,
    },
    [],
  );
  emptyEnvironment(project, ".venv");
  committed(project);
  expect(await check(project, "lint")).toMatchObject({
    status: "error",
    output: expect.stringContaining("install-hooks"),
  });
  project.run(programIn(inject("toolchains").morePythonCheckers, "pre-commit"), "install-hooks");
  expect((await check(project, "lint")).found).toEqual(["a.py 1 F401"]);
  expect((await runCli(project, "doctor")).stdout).toMatch(
    /flake8 +7\.5\.0 \(\.pre-commit-config\.yaml; from pre-commit's environment\)\n +runs: flake8 FILES/,
  );
});

test("changed_only sees a submodule's files, Markdown for ruff and JSON for ESLint", async () => {
  const project = new Project(
    {
      ...scripts({}),
      "ruff.toml": "",
      "eslint.config.js":
        'import json from "@eslint/json";\nexport default [{ files: ["*.json"], language: "json/json", ...json.configs.recommended }];',
      "old.md": "```python\nx  = 1\n```\n",
      "lib/a.py": "",
    },
    ["python", "moreNodeCheckers"],
  );
  project.run("sh", "-c", "cd lib && git init -q && git add . && git commit -qm lib");
  committed(project).write({
    "lib/a.py": "import os\n",
    "new.md": "```python\nx  = 1\n```\n",
    "a.json": '{ "a": 1, "a": 2 }',
    "b.yaml": "a: 1\n",
  });
  expect((await check(project, "lint", "--changed-only")).found).toEqual([
    "lib/a.py 1 F401",
    "a.json 1 json/no-duplicate-keys",
  ]);
  expect((await check(project, "format", "--changed-only")).found).toEqual(["new.md unformatted"]);
});

test("mypy's notes are in the reply", async () => {
  const project = new Project({
    "mypy.ini": "[mypy]\n",
    "a.py":
      "from typing import Protocol\nclass P(Protocol):\n  def a(self) -> None: ...\n  def unlock(self) -> None: ...\nclass C:\n  def a(self) -> None: ...\np: P = C()\n",
  });
  expect((await runCli(project, "types")).stdout).toContain("unlock");
});

test("a command of the settings that fails and names no line is never old", async () => {
  const commands = {
    contracts: ["node", "-e", "console.log('layers are broken'); process.exit(3)"],
    absent: ["no-such-program"],
  };
  const project = committed(new Project({ "package.json": json({ assay: { commands } }) }, []));
  project.write({ "a.js": "" });
  const reply = await (await connect(project)).call("verify", { only: ["lint"], new_only: true });
  expect(reply.data.checks).toMatchObject([
    { tool: "contracts", status: "failed", new: 1 },
    { tool: "absent", status: "error" },
  ]);
  expectMentions(reply, "layers are broken", "no-such-program");
  project.write({ "package.json": json({ assay: { commands: { lint: "eslint ." } } }) });
  expect((await runCli(project, "lint")).stdout).toContain("commands.lint: must be a list of words");
});

test("a known checker in the settings writes nothing, however it is started", async () => {
  const project = new Project({
    "pyproject.toml":
      '[tool.assay.commands]\nlint = [".venv/bin/ruff", "check", "--fix", "a.py"]\ntypes = ["python", "-m", "mypy", "a.py"]\n',
    "a.py": 'import os\nn: int = "x"\n',
  });
  expect((await check(project, "lint")).found).toContain("a.py 1 F401");
  expect((await check(project, "types")).found).toEqual(["a.py 2 assignment"]);
});

test("types that come from another package's stale build are no pass", async () => {
  const project = new Project(
    {
      ...scripts({ typecheck: "turbo run typecheck" }, { workspaces: ["app", "lib"] }),
      "lib/package.json": json({ name: "lib", types: "dist/index.d.ts", scripts: { build: "tsup" } }),
      "lib/src/index.ts": "export const n = 1;\n",
      "lib/dist/index.d.ts": "export declare const n: number;\n",
      "app/package.json": json({ scripts: { typecheck: "tsc --noEmit" }, dependencies: { lib: "*" } }),
      "app/tsconfig.json": json({ compilerOptions: { types: [], lib: ["es5"] } }),
      "app/a.ts": 'import { n } from "../lib/dist";\nexport const m: number = n;\n',
    },
    ["checkers"],
  );
  expect(await check(committed(project, "dist"), "types")).toMatchObject({ status: "passed" });
  project.write({ "lib/src/index.ts": 'export const n = "1";\n' });
  expect(await check(project, "types")).toMatchObject({
    status: "error",
    output: expect.stringContaining("Stale build"),
  });
});

test("a project whose only linter is unknown does not pass on ruff's word", async () => {
  const project = new Project({ ...scripts({ lint: "standard" }), "a.js": "" });
  expect(await check(project, "lint")).toMatchObject({ status: "error", message: expect.stringContaining("standard") });
});

test("a finding is not old for being like one in a file that was removed", async () => {
  const project = new Project({ "ruff.toml": 'lint.select = ["F"]', "b.py": "import os\nB = 1\n", "c.py": "C = 1\n" });
  committed(project).write({ "c.py": "import os\nC = 1\n" });
  rmSync(project.path("b.py"));
  expect(await check(project, "verify", "--only", "lint")).toMatchObject({ new: 1, old: 0 });
});

test.for([
  ["biome lint a.js", "checkers", "let a = 1;\nconsole.log(a);\n", "const a = 1;"],
  ["oxlint -D no-useless-rename a.js", "moreNodeCheckers", 'export { a as a } from "a";\n', "{ a }"],
] as const)("the fix for %s is given, and works", async ([lint, toolchain, text, fixed]) => {
  const project = new Project({ ...scripts({ lint }), "biome.json": "{}", "a.js": text }, [toolchain]);
  const { next } = await check(project, "lint");
  project.run("sh", "-c", next.replace("Safe fixes: ", ""));
  expect(project.read("a.js")).toContain(fixed);
});

test.for(["checkers", "moreNodeCheckers"] as const)(
  "Biome names unformatted files, and a script that fixes brings the assists (%s)",
  async (toolchain) => {
    const project = new Project(
      {
        ...scripts({ lint: "biome lint src", format: "biome check --write src" }),
        "biome.json": "{}",
        "src/a, b.js": 'import { b } from "b";\nimport { a } from "a";\n\nconsole.log(a,   b);\n',
      },
      [toolchain],
    );
    expect((await check(project, "lint")).found).toEqual(["src/a, b.js 1 organizeImports"]);
    expect(await check(project, "format")).toMatchObject({ status: "failed", found: ["src/a, b.js unformatted"] });
  },
);

test("a finding is not old for repeating one that the change has mended", async () => {
  const kept = "".concat(...["a", "b", "c"].map((name) => `${name} = 1\n`));
  const project = new Project({ "mypy.ini": "[mypy]\n", "a.py": `${kept}def width(x: str) -> int:\n    return x\n` });
  committed(project).write({
    "a.py": `def height(x: str) -> int:\n    return x\n${kept}def width(x: str) -> str:\n    return x\n`,
  });
  expect(await check(project, "verify", "--only", "types")).toMatchObject({ new: 1, old: 0 });
});

test("a stated path that is not there is an error, and no old finding", async () => {
  const project = committed(new Project({ Makefile: "lint:\n\truff check gone\n", "a.py": "" }));
  expect(await check(project, "verify", "--only", "lint")).toMatchObject({ status: "error", old: 0 });
});

test.for(["checkers", "moreNodeCheckers"] as const)(
  "only an old error in parsing keeps tsc from a verdict (%s)",
  async (toolchain) => {
    const compilerOptions = { jsx: "preserve", types: [], lib: ["es5"], generateTrace: "trace" };
    const project = new Project(
      { ...scripts({}), "tsconfig.json": json({ compilerOptions }), "a.tsx": "<p>a -> b</p>;\n" },
      [toolchain],
    );
    const exitCode = async () => (await runCli(committed(project), "verify", "--only", "types", "--new-only")).code;
    expect(await exitCode()).toBe(1);
    // TS1108 comes from the checker, which goes on.
    project.write({ "a.tsx": "return;\n" });
    expect(await exitCode()).toBe(0);
    expect(project.has("trace")).toBe(false);
  },
);
