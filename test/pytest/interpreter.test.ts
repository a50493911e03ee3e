import { rmSync } from "node:fs";
import { delimiter, dirname } from "node:path";
import { expect, test } from "vitest";
import { programIn } from "../../scripts/toolchains.mjs";
import { emptyEnvironment, lendPytest, RECORDS_PREFIX } from "../support/environments.ts";
import { connect, expectMentions, Project } from "../support/index.ts";

test("environments are tried from the nearest to the most general", async () => {
  const project = new Project({ "shop/pytest.ini": "[pytest]\n", "shop/test_prefix.py": RECORDS_PREFIX }, []);
  project.env.PYTEST_DISABLE_PLUGIN_AUTOLOAD = "1";
  const make = (folder: string) => lendPytest(emptyEnvironment(project, folder));
  const order = ["shop/.venv", "shop/venv", "shop/env", ".venv", "../active", "../conda", "../on-path"].map(make);
  const chosen = make("../chosen");
  project.env.VIRTUAL_ENV = project.path("../active");
  project.env.CONDA_PREFIX = project.path("../conda");
  project.env.PATH = dirname(programIn(project.path("../on-path"), "python")) + delimiter + project.env.PATH;
  const server = await connect(project);
  const used = async (args = {}) => {
    const reply = await server.call("execute_tests", { path: "shop", ...args });
    expect(reply.data.status, reply.text).toBe("passed");
    return project.read("shop/prefix.txt");
  };

  expect(await used({ interpreter: programIn(chosen, "python") })).toBe(chosen);
  for (const environment of order) {
    expect(await used()).toBe(environment);
    rmSync(environment, { recursive: true });
  }
});

test("without pytest, the reply names the interpreter and how to install it", async () => {
  const project = new Project({ "test_prefix.py": RECORDS_PREFIX }, []);
  emptyEnvironment(project, ".venv");
  const server = await connect(project);
  for (const tool of ["execute_tests", "discover_tests"]) {
    const reply = await server.call(tool);
    expect(reply.data.status).toBe("error");
    expectMentions(reply, programIn(".venv", "python"), "install pytest");
  }
});

test("without any Python, the reply points to the interpreter argument", async () => {
  const project = new Project({ "test_prefix.py": RECORDS_PREFIX }, []);
  project.env.PATH = project.path("no-programs");
  const reply = await (await connect(project)).call("execute_tests");
  expect(reply.data.status).toBe("error");
  expectMentions(reply, "interpreter");
});
