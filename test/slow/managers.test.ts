// Environments that a project manager keeps outside the project, found by asking the real tool.
import { realpathSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { expect, test } from "vitest";
import { programIn, pythonEnvironment } from "../../scripts/toolchains.mjs";
import { lendPytest, RECORDS_PREFIX } from "../support/environments.ts";
import { connect, Project } from "../support/index.ts";

const PYPROJECT = '[project]\nname = "shop"\nversion = "1"\nrequires-python = ">=3.9"\ndependencies = []\n';

const MANAGERS: { name: string; version: string; files: Record<string, string>; setup: string }[] = [
  { name: "uv", version: "0.13.15", files: { "pyproject.toml": PYPROJECT }, setup: "uv sync --offline" },
  {
    name: "poetry",
    version: "2.5.3",
    files: { "pyproject.toml": `${PYPROJECT}[tool.poetry]\npackage-mode = false\n` },
    setup: "poetry install",
  },
  {
    name: "pdm",
    version: "2.29.4",
    files: { "pyproject.toml": `${PYPROJECT}[tool.pdm]\ndistribution = false\n` },
    setup: "pdm config venv.in_project false && pdm config check_update false && pdm install",
  },
  { name: "pipenv", version: "2026.14.2", files: { Pipfile: "[packages]\n" }, setup: "pipenv run python -V" },
];

test.for(MANAGERS)("a $name project runs in its own environment", async ({ name, version, files, setup }) => {
  const tool = programIn(pythonEnvironment(name, [`${name}==${version}`]), name);
  const project = new Project({ ...files, "test_prefix.py": RECORDS_PREFIX }, []);
  Object.assign(project.env, {
    PATH: project.env.PATH + delimiter + dirname(tool),
    HOME: join(project.scratch, "home"),
    UV_PROJECT_ENVIRONMENT: join(project.scratch, "uv-environment"),
  });
  project.run("bash", "-c", setup);
  const environment = lendPytest(project.run(name, "run", "python", "-c", "import sys; print(sys.prefix)").trim());
  expect(realpathSync(environment).startsWith(project.scratch), environment).toBe(true);
  expect(project.has(".venv")).toBe(false);

  const reply = await (await connect(project)).call("execute_tests");
  expect(reply.data.status, reply.text).toBe("passed");
  expect(project.read("prefix.txt")).toBe(environment);
});
