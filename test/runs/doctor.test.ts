import { expect, inject, test } from "vitest";
import { emptyEnvironment } from "../support/environments.ts";
import { Project, runCli } from "../support/index.ts";

test("doctor gives versions and reasons, and a fix for each thing that is missing", async () => {
  const project = new Project(
    {
      "api/pyproject.toml": "[tool.pytest.ini_options]\n[tool.ty]\n",
      "web/package.json": JSON.stringify({ scripts: { test: "vitest" } }),
    },
    ["python", "node"],
  );
  const { pytest, python, ty, vitest } = inject("versions");
  const healthy = await runCli(project, "doctor", "--json");
  expect(healthy.code).toBe(0);
  expect(JSON.parse(healthy.stdout).facts).toEqual(
    expect.arrayContaining([
      { name: "root", found: project.root, reason: "the working folder" },
      { path: "api", name: "pytest", found: pytest, reason: "it has a config here" },
      { path: "api", name: "python", found: `${python} .venv/bin/python`, reason: "the project's environment" },
      { path: "api", name: "ty_check", found: ty, reason: "it has a config here; from the Python environment" },
      { path: "web", name: "vitest", found: vitest, reason: "the test script starts it" },
    ]),
  );

  emptyEnvironment(project, "api/.venv");
  project.write({ "api/uv.lock": "", "web/biome.json": "{}", "pyproject.toml": "[tool", "venv/pyvenv.cfg": "" });
  const { code, stdout } = await runCli(project, "doctor");
  expect(code).toBe(1);
  expect(stdout).toMatch(/pyproject.toml does not parse.*venv has lost its Python/s);
  expect(stdout).toMatch(/package api\n.*uv add --dev pytest.*package web\n.*npm install -D @biomejs\/biome/s);
});
