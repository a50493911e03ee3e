import { constants, copyFileSync, linkSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { attempt } from "../../src/system/files.ts";
import { connect, expectMentions, expectOmits, Project, runCli } from "../support/index.ts";
import { projectFor, RUNNER_NAMES } from "../support/javascript-projects.ts";

const NOTES_ITS_NODE = `it("notes", () => {
  const child = require("node:child_process").execFileSync("node", ["-p", "process.execPath"], { encoding: "utf8" });
  require("node:fs").writeFileSync("node.txt", process.execPath + "\\n" + child);
});`;

/** A second installation of the Node that is running. */
function install(folder: string): string {
  const path = join(folder, "bin/node");
  mkdirSync(join(folder, "bin"), { recursive: true });
  if (!attempt(() => linkSync(process.execPath, path) ?? true))
    copyFileSync(process.execPath, path, constants.COPYFILE_FICLONE);
  // Some builds keep most of Node in a library.
  symlinkSync(join(process.execPath, "../../lib"), join(folder, "lib"));
  return path;
}

test.for(RUNNER_NAMES)("%s and its children run on the Node that interpreter names", async (runner) => {
  const project = projectFor(runner, NOTES_ITS_NODE);
  const node = install(join(project.scratch, "node"));
  const reply = await (await connect(project)).call("execute_tests", { interpreter: "../node" });
  expect(reply.data.status, reply.text).toBe("passed");
  expect(project.read("node.txt")).toBe(`${node}\n${node}\n`);
});

test("a Node and a Python each apply to their own suites", async () => {
  const manifest = { assay: { interpreter: "../node/bin/node" } };
  const files = { "pytest.ini": "[pytest]\n", "test_a.py": "def test_a(): pass\n" };
  const project = new Project(
    {
      "package.json": JSON.stringify({ scripts: { test: "mocha" }, ...manifest }),
      "test/a.js": NOTES_ITS_NODE,
      ...files,
    },
    ["node", "python"],
  );
  const node = install(join(project.scratch, "node"));
  const server = await connect(project);
  expect((await server.call("execute_tests")).data).toMatchObject({ status: "passed", passed: 2 });
  expect(project.read("node.txt")).toContain(node);
  expect((await server.call("execute_tests", { interpreter: ".venv" })).data.passed).toBe(2);
  expectMentions(await server.call("execute_tests", { path: "test_a.py", interpreter: node }), "is a Node");
  expectMentions(await server.call("execute_tests", { path: "test/a.js", interpreter: ".venv" }), "is no Node");
  expectMentions(await server.call("execute_tests", { path: "test/a.js", interpreter: "gone/node" }), "was not found");
  expectMentions(await server.call("execute_tests", { path: "test/a.js", interpreter: "bundled-node" }), "[node]");
});

test.for([
  ["nvm", "NVM_DIR", "versions/node/v98.1.0"],
  ["fnm", "FNM_DIR", "node-versions/v98.1.0/installation"],
  ["Volta", "VOLTA_HOME", "tools/image/node/98.1.0"],
] as const)("the version that a project asks for comes from %s", async ([manager, variable, folder]) => {
  const project = projectFor("mocha", NOTES_ITS_NODE, { ".nvmrc": "98\n" });
  project.env[variable] = join(project.scratch, "manager");
  const node = install(join(project.scratch, "manager", folder));
  expect((await runCli(project, "test")).code).toBe(0);
  expect(project.read("node.txt")).toContain(node);
  expect((await runCli(project, "doctor")).stdout).toContain(`98.1.0 (.nvmrc asks for it; from ${manager})`);
});

test("a version that is not installed is named by doctor, and by a reply that is not green", async () => {
  const project = projectFor(
    "mocha",
    'it("a", () => {});\nit("b", () => { throw new Error("no"); });',
    {},
    { engines: { node: ">=98" } },
  );
  const server = await connect(project);
  const mismatch = `engines in package.json asks for Node >=98, but this is ${process.versions.node}`;
  expectMentions(await server.call("execute_tests"), mismatch);
  expectOmits(await server.call("execute_tests", { keywords: "a" }), "engines");
  expect((await runCli(project, "doctor")).stdout).toContain(mismatch);
});

test("doctor notes a runner that is newer than any tested", async () => {
  const files = {
    "package.json": '{ "scripts": { "test": "jest" } }',
    "node_modules/jest/package.json": '{ "version": "98.0.0" }',
  };
  const { code, stdout } = await runCli(new Project(files, []), "doctor");
  expect(code).toBe(0);
  expect(stdout).toMatch(/jest +98.0.0 .*\n +note: newer than 30/);
});

test.for([
  [{ "package.json": '{ "scripts": { "test": "xo && c8 ava" }, "devDependencies": { "mocha": "*" } }' }, "uses ava"],
  [{ "package.json": '{ "scripts": { "test": "ng test" } }' }, "uses ng test"],
  [{ "package.json": '{ "scripts": { "test": "./check.sh" } }' }, '"./check.sh", starts no runner'],
  [{ "go.mod": "" }, "uses go test"],
] as const)("a runner that Assay lacks is named: %j", async ([files, words]) => {
  const reply = await (await connect(new Project(files, []))).call("execute_tests");
  expect(reply.data.status).toBe("error");
  expectMentions(reply, words);
});

test("so is one in a workspace package that a run passes over", async () => {
  const files = { "old/package.json": '{ "scripts": { "test": "tape test.js" } }' };
  const project = projectFor("mocha", 'it("a", () => {});', files, { workspaces: ["old"] });
  expectMentions(
    await (await connect(project)).call("execute_tests"),
    "Not run from the test scripts: tape test.js (in old)",
  );
});
