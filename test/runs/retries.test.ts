import { expect, test } from "vitest";
import { connect, expectMentions, Project, source } from "../support/index.ts";

const SECOND_TIME = `const fs = require("node:fs");
function secondTime(name) { if (!fs.existsSync(name)) { fs.writeFileSync(name, ""); throw new Error("first try of " + name); } }
`;
const BODY = `${SECOND_TIME}it("steady", () => {});\nit("shaky", () => secondTime("a"));\n`;

test.for([
  ["jest", "jest", BODY],
  ["vitest", "vitest --globals", BODY],
  ["mocha", "mocha a.test.js", BODY],
  ["node:test", "node --test a.test.js", `const { it } = require("node:test");\n${BODY}`],
  [
    "a Mocha hook",
    "mocha a.test.js",
    `${SECOND_TIME}it("steady", () => {});\ndescribe("shaky", () => { before(() => secondTime("a")); it("in", () => {}); });`,
  ],
] as const)("a flaky test is named with its first failure, under %s", async ([, script, body]) => {
  const project = new Project({ "package.json": JSON.stringify({ scripts: { test: script } }), "a.test.js": body }, [
    "node",
  ]);
  const reply = await (await connect(project)).call("execute_tests", { retries: 1 });
  expect(reply.data).toMatchObject({
    status: "passed",
    passed: 2,
    failed: 0,
    errors: 0,
    total: 2,
    flaky: 1,
    exit_code: 0,
  });
  expectMentions(reply, "a.test.js::shaky", "first try of a");
});

const DICE = source`
  import os
  def test_shaky():
      tries = len(os.listdir("tries"))
      open(f"tries/{os.getpid()}", "w").close()
      assert tries == 3
`;

test("each try is a new process, and a flaky test is no evidence for changed_only", async () => {
  const server = await connect(new Project({ "test_dice.py": DICE, "tries/0": "" }));
  expect((await server.call("execute_tests", { retries: 2 })).data).toMatchObject({ status: "passed", flaky: 1 });
  expect((await server.call("execute_tests", { changed_only: true })).data).toMatchObject({ failed: 1 });
});

test("a retry makes nothing green that did not all run, or that failed in a shared teardown", async () => {
  const project = new Project({ "test_dice.py": `${DICE}def test_later(): assert 0\n`, "tries/0": "", "tries/1": "" });
  const server = await connect(project);
  const stopped = await server.call("execute_tests", { retries: 1, failfast: true });
  expect(stopped.data).toMatchObject({ status: "failed", failed: 0, flaky: 1 });
  expectMentions(stopped, "stopped the run early");
  project.write({
    "test_dice.py": source`
      import pytest
      @pytest.fixture(scope="session")
      def door():
          yield
          assert 0
      def test_first(door): pass
      def test_last(): pass
    `,
  });
  expect((await server.call("execute_tests", { retries: 1 })).data).toMatchObject({ status: "failed", errors: 1 });
});

test("nor when the project's own bail has left files out", async () => {
  const project = new Project(
    {
      "package.json": JSON.stringify({ scripts: { test: "jest --bail --runInBand" } }),
      // Jest takes the larger file first.
      "a.test.js": BODY,
      "b.test.js": 'it("b", () => expect(1).toBe(2));',
    },
    ["node"],
  );
  const { data } = await (await connect(project)).call("execute_tests", { retries: 1 });
  expect(data).toMatchObject({ status: "failed", flaky: 1 });
});
