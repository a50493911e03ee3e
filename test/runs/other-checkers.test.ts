import { expect, test } from "vitest";
import { check } from "../checks/support.ts";
import { type Files, Project, runCli } from "../support/index.ts";

const json = JSON.stringify;

const projectOf = (files: Files) => new Project({ "package.json": "{}", ...files }, ["python", "checkers"]);

test("types runs every configured checker, each on its own language", async () => {
  const project = projectOf({
    "mypy.ini": "[mypy]\njunit_xml = report.xml\n",
    "pyrightconfig.json": "{}",
    "a.py": 'n: int = "x"\n',
    "tsconfig.json": '// Only refers.\n{ "files": [], "references": [{ "path": "./tsconfig.app.json" }] }',
    "tsconfig.app.json": json({ compilerOptions: { composite: true, types: [], lib: ["es5"] }, include: ["*.ts"] }),
    "b.ts": '\nexport const n: number = "x";\n',
    "fine.ts": "export {};\n",
  });
  const all = await check(project, "types");
  expect(all).toMatchObject({ status: "failed", tool: "mypy, pyright, tsc" });
  expect(all.found).toEqual(["a.py 1 assignment", "a.py 1 reportAssignmentType", "b.ts 2 TS2322"]);
  expect(await check(project, "types", "fine.ts")).toMatchObject({
    status: "passed",
    output: "tsc has 1 more in other files.",
  });
  project.write({ "tools/t.ts": "export {};\n" });
  expect(await check(project, "types", "tools/t.ts")).toMatchObject({
    status: "error",
    output: expect.stringContaining("leaves it out"),
  });
  expect((await check(project, "types", "--with", "ty", "a.py")).found).toEqual(["a.py 1 invalid-assignment"]);
});

test("lint and format run ESLint, Biome and Prettier in the packages that configure them", async () => {
  const project = projectOf({
    "web/eslint.config.mjs": 'export default [{ ignores: ["made.js"] }, { rules: { "no-undef": 2, "no-var": 1 } }];\n',
    "web/.prettierrc": "{}\n",
    "web/a.js": "var  a = nope;\n",
    "web/made.js": "nope;\n",
    "web/broken.js": "let (\n",
    "api/biome.json": "{}\n",
    "api/b.js": "debugger ;\n",
  });
  const lint = await check(project, "lint");
  expect(lint.found).toEqual([
    "web/a.js 1 no-var",
    "web/a.js 1 no-undef",
    "web/broken.js 1 syntax-error",
    "api/b.js 1 noDebugger",
  ]);
  expect((await check(project, "lint", "web/m*.js")).status).toBe("passed");
  const format = await check(project, "format");
  expect(format.status).toBe("failed");
  expect(format.found).toEqual(
    expect.arrayContaining(["web/broken.js 2 syntax-error", "web/a.js unformatted", "api/b.js unformatted"]),
  );
  expect(project.read("web/a.js")).toBe("var  a = nope;\n");
});

test("a broken config, a missing checker and an unknown one are errors", async () => {
  const project = projectOf({
    "eslint.config.mjs": 'throw new Error("config is " + "unfinished");',
    "tsconfig.json": '{ "include": ["none"] }',
  });
  expect(await check(project, "lint")).toMatchObject({
    status: "error",
    output: expect.stringContaining("config is unfinished"),
  });
  expect(await check(project, "types")).toMatchObject({
    status: "error",
    output: expect.stringContaining("No inputs"),
  });
  expect((await check(project, "lint", "--with", "tsc")).message).toContain("ruff, flake8, eslint, oxlint, biome");
  expect((await check(new Project({ ".prettierrc": "" }, []), "format")).output).toContain("npm install -D prettier");
});

test("the skill is installed once, and an edited copy is kept unless forced", async () => {
  const project = new Project({}, []);
  const file = "app/.agents/skills/assay/SKILL.md";
  const install = (...args: string[]) => runCli(project, "skill", "install", ...args, "--target", "app");
  expect((await install()).code).toBe(0);
  const guide = project.read(file);
  expect(guide).toMatch(/^---\nname: assay\n/);
  expect((await install("python-mcp")).code).toBe(0);
  project.write({ [file]: `${guide}Mine.\n` });
  expect(await install()).toMatchObject({ code: 2, stderr: expect.stringContaining("--force") });
  expect(project.read(file)).toContain("Mine.");
  await install("--force");
  expect(project.read(file)).toBe(guide);
});
