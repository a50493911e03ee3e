import { expect, test } from "vitest";
import { emptyEnvironment, lendPytest, RECORDS_PREFIX } from "../support/environments.ts";
import { connect, expectMentions, Project } from "../support/index.ts";

test("the nearest settings give the interpreter, the variables and the timeout, and an argument wins", async () => {
  const project = new Project({
    "pyproject.toml": '[tool.assay]\nvariables = { SHOP = "outer", TILLS = 2 }\n',
    "api/pyproject.toml": '[tool.pytest.ini_options]\n[tool.assay]\ninterpreter = "../other"\nenv.SHOP = "café"\n',
    "api/test_a.py": `${RECORDS_PREFIX}import os\ndef test_set(): assert (os.environ["SHOP"], os.environ["TILLS"]) == ("café", "2")\n`,
    "slow/pyproject.toml": "[tool.assay]\ntimeout = 0.01\n",
    "slow/test_b.py": "import time\ndef test_b(): time.sleep(0.3)\n",
  });
  const other = lendPytest(emptyEnvironment(project, "other"));
  const server = await connect(project);
  expect((await server.call("execute_tests", { path: "api" })).data).toMatchObject({ status: "passed", passed: 2 });
  expect(project.read("api/prefix.txt")).toBe(other);
  expect((await server.call("execute_tests", { path: "slow" })).data.status).toBe("timeout");
  expect((await server.call("execute_tests", { path: "slow", timeout: 60 })).data.status).toBe("passed");
});

test("package.json picks the framework and the checkers", async () => {
  const assay = { framework: "mocha", variables: { SHOP: "north" }, checkers: ["ruff_check"] };
  const project = new Project(
    {
      "package.json": JSON.stringify({ jest: {}, assay }),
      "test/a.js": 'it("a", () => require("node:assert").equal(process.env.SHOP, "north"));',
      "test_stray.py": "def test_stray():\n    assert 0\n",
      "mypy.ini": "[mypy]\n",
    },
    ["node", "python"],
  );
  const { data } = await (await connect(project)).call("verify");
  expect(data).toMatchObject({
    status: "passed",
    tests: { framework: "mocha", passed: 1 },
    checks: [{ tool: "ruff_check" }],
  });
});

test("a wrong setting is an error that names its place; a file that does not parse is left to the runner", async () => {
  const project = new Project({ "test_a.py": "def test_a(): pass\n" });
  const server = await connect(project);
  for (const [line, ...words] of [
    ["timeuot = 5", "unknown key timeuot", "timeout"],
    ['timeout = "long"', "timeout: expected number"],
    ['framework = "nose"', '"nose" is not one of pytest'],
    ['checkers = ["pylint"]', '"pylint" is not one of ruff'],
    ['interpreter = "gone"', '"gone" was not found'],
  ]) {
    project.write({ "pyproject.toml": `[tool.assay]\n${line}\n` });
    const reply = await server.call("verify");
    expect(reply.data.status).toBe("error");
    expectMentions(reply, "[tool.assay] in pyproject.toml", ...words);
  }
  project.write({ "pyproject.toml": '[tool.assay]\ncheckers = ["tsc"]\n' });
  expect((await server.call("verify")).data.checks).toMatchObject([{ tool: "tsc", status: "error" }]);
  project.write({ "pyproject.toml": "[tool.assay\n" });
  expectMentions(await server.call("execute_tests"), "pytest exited 4", "pyproject.toml");
});
