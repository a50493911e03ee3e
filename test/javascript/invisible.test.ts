// What Assay puts into a runner must not show, and must not be taken for the project's fault when it fails.
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { connect, executable, expectMentions, expectOmits, Project, source } from "../support/index.ts";
import { projectFor, RUNNER_NAMES, type RunnerName } from "../support/javascript-projects.ts";

test.for(RUNNER_NAMES)("%s reports tests that mock the file system", async (runner) => {
  const project = projectFor(
    runner,
    source`
      const assert = require("node:assert"), fs = require("node:fs"), mock = require("mock-fs");
      beforeEach(() => { mock({ "note.txt": "milk" }); });
      afterEach(() => { mock.restore(); });
      it("reads", () => assert.equal(fs.readFileSync("note.txt", "utf8"), "milk"));
      it("reads wrong", () => { if (fs.readFileSync("note.txt", "utf8") === "milk") throw new RangeError("sour"); });
    `,
  );
  const reply = await (await connect(project)).call("execute_tests", { maxfail: 5 });
  expect(reply.data, reply.text).toMatchObject({ status: "failed", passed: 1, failed: 1, errors: 0 });
  expectMentions(reply, "reads wrong", "sour");
});

test("Vitest projects in a DOM environment run, whatever their plugins make of `process`", async () => {
  const config = `export default {
    plugins: [{ name: "polyfill", transform: (code) => code.replace(/\\bprocess\\./g, "({}).") }],
    test: { environment: "jsdom" },
  };`;
  const project = new Project(
    {
      "package.json": JSON.stringify({ type: "module", scripts: { test: "vitest run" } }),
      "vitest.config.js": 'export default { test: { projects: ["web"] } };',
      "vitest.workspace.js": 'export default ["web"];',
      "web/vitest.config.js": config,
      "web/a.test.js": 'import { it } from "vitest";\nit("has a page", () => void document.body.tagName);',
    },
    ["node"],
  );
  const reply = await (await connect(project)).call("execute_tests");
  expect(reply.data, reply.text).toMatchObject({ status: "passed", passed: 1 });
});

/** A server whose copy of a reporter has a fault. */
async function serverWithFault(project: Project, reporter: string, spoil: (code: string) => string | undefined) {
  const dist = join(project.scratch, "dist");
  cpSync(dirname(executable), dist, { recursive: true });
  writeFileSync(join(project.scratch, "dist/package.json"), '{ "type": "module" }');
  const path = join(dist, "reporters", reporter);
  const spoiled = spoil(readFileSync(path, "utf8"));
  if (spoiled === undefined) rmSync(path);
  else writeFileSync(path, spoiled);
  return connect(project, { command: [process.execPath, join(dist, "assay.js")] });
}

const REPORTERS: Record<RunnerName, string> = {
  vitest: "vitest/worker.cjs",
  jest: "jest/preload.cjs",
  mocha: "mocha/plugin.cjs",
  "node:test": "node-test/preload.cjs",
};

test.for(RUNNER_NAMES)("a fault in the reporter for %s is Assay's error, not a failure", async (runner) => {
  const spoil = (code: string) => code.replace(/var nameOf = .*/, 'var nameOf = () => { throw new Error("oops"); };');
  const server = await serverWithFault(projectFor(runner, 'it("passes", () => {});'), REPORTERS[runner], spoil);
  const reply = await server.call("execute_tests");
  expect(reply.data, reply.text).toMatchObject({ status: "error", failed: 0, errors: 0 });
  expectMentions(reply, "Assay's own code failed", "oops");
});

test.for(RUNNER_NAMES)("so is a reporter for %s that does not load", async (runner) => {
  const server = await serverWithFault(
    projectFor(runner, 'it("passes", () => {});'),
    REPORTERS[runner],
    () => undefined,
  );
  const reply = await server.call("execute_tests");
  expect(reply.data, reply.text).toMatchObject({ status: "error", failed: 0, errors: 0 });
  expectMentions(reply, "Assay's own code failed");
});

test("an error that only passes through the reporter is the project's", async () => {
  const project = projectFor("mocha", 'it("reads", () => { require("node:fs").readFileSync("gone.txt"); });');
  const reply = await (await connect(project)).call("execute_tests");
  expect(reply.data).toMatchObject({ status: "failed", failed: 1 });
  expectOmits(reply, "Assay");
});

test("a runner that exits non-zero with no test is no_tests only if that is its reason", async () => {
  const status = async (project: Project) => (await (await connect(project)).call("execute_tests")).data.status;
  expect(await status(projectFor("mocha", "", {}, { scripts: { test: "mocha --fail-zero" } }))).toBe("no_tests");
  expect(await status(projectFor("mocha", 'process.on("exit", () => process.reallyExit(3));'))).toBe("failed");
});
