// A run of some tests is not held to what only the whole suite can meet, and forgets nothing of the others.
import { expect, test } from "vitest";
import { connect, expectMentions, expectOmits, source } from "../support/index.ts";
import { LAYOUTS, projectFor, type RunnerName, testFile } from "../support/javascript-projects.ts";

const LIBRARY = {
  "lib.js": "exports.a = function () {\n  return 1;\n};\nexports.b = function () {\n  return 2;\n};\n",
};
const LIFTED = "coverage floor was not applied";

test.for<[RunnerName, object]>([
  ["mocha", { scripts: { test: "c8 mocha" }, c8: { "100": true } }],
  ["node:test", { scripts: { test: "c8 --check-coverage --lines 100 node --test" } }],
  ["jest", { jest: { collectCoverage: true, coverageThreshold: { global: { lines: 100 } } } }],
  ["vitest", { scripts: { test: "vitest run --coverage --coverage.include=lib.js --coverage.thresholds.lines=100" } }],
])("%s holds only the whole suite to its coverage floor", async ([runner, manifest]) => {
  const load = runner === "vitest" ? '(await import("../lib.js"))' : 'require("../lib.js")';
  const server = await connect(projectFor(runner, `it("a", async () => { ${load}.a(); });`, LIBRARY, manifest));
  const one = await server.call("execute_tests", { node_ids: [`${LAYOUTS[runner].file}::a`] });
  expect(one.data, one.text).toMatchObject({ status: "passed", passed: 1 });
  expectMentions(one, LIFTED);

  // This folder holds every test.
  const whole = await server.call("execute_tests", { path: "test" });
  expect(whole.data, whole.text).toMatchObject({ status: "failed", passed: 1, failed: 0 });
  expectOmits(whole, LIFTED);
});

test.for<RunnerName>(["vitest", "jest", "mocha"])("%s forgets no failure that an .only hides", async (runner) => {
  const tests = (focus: string) => `it${focus}("fine", () => {});\nit("broken", () => { throw new Error("no"); });`;
  const project = projectFor(runner, tests(""));
  const server = await connect(project);
  expect((await server.call("execute_tests")).data.failed).toBe(1);
  project.write(testFile(runner, tests(".only")));
  expect((await server.call("execute_tests")).data.status).toBe("passed");
  const hidden = await server.call("execute_tests", { last_failed: true });
  expect(hidden.data.status).toBe("no_tests");
  expectMentions(hidden, "left out by a skip, an .only");
  project.write(testFile(runner, tests("")));
  expect((await server.call("execute_tests", { last_failed: true })).data).toMatchObject({ failed: 1, total: 1 });

  project.write(testFile(runner, 'it("fine", () => {});'));
  await server.call("execute_tests");
  expectMentions(await server.call("execute_tests", { last_failed: true }), "No failures are left");
});

test.for<RunnerName>(["vitest", "jest"])(
  "%s counts snapshots, and updates one without its neighbour",
  async (runner) => {
    const tests = (jar: string) => source`
    ${runner === "vitest" ? 'import { expect } from "vitest";' : ""}
    it("jar", () => { expect("${jar}").toMatchSnapshot(); });
    it("tin", () => { expect("beans").toMatchSnapshot(); });
  `;
    const project = projectFor(runner, tests("honey"));
    const server = await connect(project);
    expect((await server.call("execute_tests")).data.snapshots).toEqual({ written: 2 });
    expect((await server.call("execute_tests")).data.snapshots).toBeUndefined();

    project.write(testFile(runner, tests("jam")));
    const updated = await server.call("execute_tests", { node_ids: [`${LAYOUTS[runner].file}::jar`], args: ["-u"] });
    expect(updated.data.snapshots).toEqual({ updated: 1 });
    expect(updated.text).toContain("snapshots: 1 updated");
    expect(project.read(`${LAYOUTS[runner].file.replace("/", "/__snapshots__/")}.snap`)).toMatch(/jam.*beans/s);

    project.write(testFile(runner, tests("jam").replace(/.*"tin".*/, "")));
    expect((await server.call("execute_tests")).data.snapshots).toEqual({ obsolete: 1 });
  },
);
