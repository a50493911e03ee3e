import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, inject, test } from "vitest";
import { repository } from "../../scripts/dependencies.mjs";
import { programIn } from "../../scripts/toolchains.mjs";
import { connect, executable, Project, runCli, source } from "../support/index.ts";
import { echo, SHOP, shop, suiteOf } from "./support.ts";

test("the pytest plugin passes its own tests", { timeout: 600_000 }, () => {
  const project = new Project({}, []);
  Object.assign(project.env, { PYTHONPATH: join(repository, "python/src"), PYTEST_PLUGINS: "pytest_assay_mcp.plugin" });
  const python = programIn(inject("toolchains").python, "python");
  expect(project.run(python, "-m", "pytest", "-q", "-p", "no:cacheprovider", join(repository, "python/tests"))).toMatch(
    /\d+ passed/,
  );
});

test("the Vitest helper gives a test for each file, and a skip is a skip", async () => {
  const files = {
    "a.yaml": `name: greets\n${shop()}${echo("hi")}`,
    "sub/b.yml": shop() + echo("hi", "bye"),
    "c.yaml": "skip: true",
  };
  const project = suiteOf(files, ["node"]);
  project.write({
    "package.json": '{ "type": "module", "scripts": { "test": "vitest" } }',
    "mcp.test.js": source`
      import { expect, test } from "vitest";
      import { describeMcpSuite, McpAssertError, runMcpAssert } from "${pathToFileURL(join(repository, "dist/vitest.js"))}";
      describeMcpSuite("shop", "evals", { timeout: "60s" });
      test("throws", { timeout: 60_000 }, () => expect(() => runMcpAssert("evals/sub/b.yml")).toThrow(McpAssertError));
    `,
    // As an installed package would, the helper has to find the project's own Vitest.
    "vitest.config.js": "export default { test: { server: { deps: { inline: [/dist.vitest/] } } } };",
  });
  const { data } = await (await connect(project)).call("execute_tests");
  expect(data).toMatchObject({ passed: 2, failed: 1, skipped: 1, failures: [{ id: "mcp.test.js::shop > b" }] });
});

test("Assay's own server passes the suite under evals", async () => {
  const project = new Project({}, []);
  project.env.VIRTUAL_ENV = inject("toolchains").python;
  const suite = join(repository, "evals");
  const flags = [
    "--suite",
    suite,
    "--fixture",
    join(suite, "fixtures"),
    "--server",
    `node ${executable} --root {{fixture}}/project`,
  ];
  const { code, stdout } = await runCli(project, "assert", "ci", ...flags);
  expect({ code, stdout }).toEqual({ code: 0, stdout: expect.stringContaining("5 assertions, 5 passed") });
});

test("an assertion gets the project's Python, and one that pytest collects is rerun by pytest", async () => {
  // It starts its server only under the project's own Python.
  const launch = `import os, pytest; os.execvp("node", ["node", ${JSON.stringify(SHOP)}])`;
  const server = `server: {command: python, args: [-c, ${JSON.stringify(launch)}]}\n`;
  const project = suiteOf(
    {
      "a.yaml": `name: greets\n${server}${echo("hi")}`,
      "b.yaml": `${server}assert: {tool: secrets, expect: {contains: [set up]}}`,
    },
    ["python"],
  );
  const plugin = `pythonpath = ${join(repository, "python/src")}\naddopts = -p pytest_assay_mcp.plugin --mcp-binary=${executable}`;
  project.write({
    "pytest.ini": `[pytest]\nmcp_suite = evals\n${plugin}\n`,
    "conftest.py": 'import os\nos.environ["SHOP_KEY"] = "set up"\n',
  });
  const { call } = await connect(project);
  const run = async (args: object) => (await call("execute_tests", { ...args })).data;
  expect(await run({ node_ids: ["evals/b.yaml::b"] })).toMatchObject({ framework: "pytest", passed: 1, total: 1 });
  expect(await run({ node_ids: ["evals/a.yaml::greets"], framework: "assertions" })).toMatchObject({ passed: 1 });
  expect((await runCli(project, "test", "--framework=pytest")).stdout).toMatch(/^passed: 2 passed .*\n$/);

  project.write({ "pytest.ini": "[pytest]\nmcp_suite = evals\n" });
  expect(await run({ node_ids: ["evals/a.yaml::greets"] })).toMatchObject({ framework: "assertions", passed: 1 });
  expect((await runCli(project, "doctor")).stdout).toContain("Install pytest-assay-mcp");
  project.write({ "test_own.py": "def test_own(): pass\n" });
  const notRun = "Not collected, so not run: the tests in evals.";
  expect((await runCli(project, "test", "--framework=pytest")).stdout).toContain(notRun);
  expect((await runCli(project, "test", "test_own.py")).stdout).not.toContain(notRun);
});
