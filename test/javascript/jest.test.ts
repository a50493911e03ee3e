import { expect, test } from "vitest";
import { connect, expectMentions, expectOmits, type Files, Project, type Reply, source } from "../support/index.ts";

const jestProject = (files: Files, script = "jest") =>
  new Project({ "package.json": JSON.stringify({ scripts: { test: script } }), ...files }, ["node"]);
const idsOf = ({ data }: Reply) => data.failures?.map(({ id }) => id).sort();
const failureOf = ({ data }: Reply, id: string) => data.failures?.find((failure) => failure.id === id);

const TWINS = source`
  describe("price (net)", () => {
    test("is $5 [a+b]?", () => expect(1).toBe(2));
    test("IS $5 [a+b]?", () => {});
    test("twice", () => {});
    test("twice", () => {});
    test.skip("later", () => {});
  });
`;

test("lists, and selects exactly by id, path and name, over the script's patterns", async () => {
  const files = { "unit/[id].test.js": TWINS, "other/[id].test.js": TWINS };
  const server = await connect(jestProject(files, "jest -w 1 --watchAll unit"));
  expect((await server.call("discover_tests")).data).toMatchObject({ status: "ok", total: 5 });
  expect((await server.call("discover_tests", { pattern: "*.spec.js" })).data.status).toBe("no_tests");

  const node_ids = ["unit/[id].test.js::price (net) > is $5 [a+b]?", "other/[id].test.js::price (net) > twice"];
  const byId = await server.call("execute_tests", { node_ids });
  expect(byId.data).toMatchObject({ failed: 1, passed: 2, total: 3, deselected: 7 });
  const byFolder = await server.call("execute_tests", { path: "other", keywords: "twice or later" });
  expect(byFolder.data).toMatchObject({ status: "passed", passed: 2, skipped: 1, deselected: 2 });
  const missing = await server.call("execute_tests", { node_ids: ["unit/[id].test.js::twice"] });
  expect(missing.data.status).toBe("error");
  expectMentions(missing, "did you mean price (net) > twice");
  expect((await server.call("execute_tests", { args: ["--testPathIgnorePatterns=unit"] })).data.status).toBe(
    "no_tests",
  );
});

test("explains each kind of failure, with lines in the source", async () => {
  const server = await connect(
    jestProject({
      "kinds.test.js": source`
        const assert = require("node:assert");
        test("object", () => {
          console.log("about to compare");
          expect({ a: 1, b: 2, c: 3, far: 4 }).toEqual({ a: 0, b: 2, c: 3, far: 4 });
        });
        test("snapshot", () => expect({ a: 1 }).toMatchSnapshot());
        test("assert", () => assert.deepStrictEqual({ a: 1 }, { a: 2 }));
        test("slow", () => new Promise(() => {}), 20);
        describe("store", () => {
          beforeAll(() => { throw new Error("offline"); });
          afterAll(() => { throw new Error("cannot close"); });
          test("reads", () => {});
        });
        test.failing("known", () => expect(1).toBe(2));
        test.concurrent("together", async () => {});
        test.todo("some day");
      `,
      "__snapshots__/kinds.test.js.snap":
        '// Jest Snapshot v1, https://goo.gl/fbAQLP\n\nexports[`snapshot 1`] = `\n{\n  "a": 7,\n}\n`;\n',
      "flaky.test.js": source`
        jest.retryTimes(2);
        let tries = 0;
        test.only("second time", () => expect(++tries).toBe(2));
        test("unfocused", () => {});
      `,
      "syntax.test.js": "\nconst = 1;\n",
      "empty.test.js": "",
    }),
  );
  const reply = await server.call("execute_tests", { workers: 1 });
  expect(reply.data).toMatchObject({ status: "failed", passed: 3, failed: 5, skipped: 2, errors: 3, flaky: 1 });
  const kind = (name: string) => failureOf(reply, `kinds.test.js::${name}`);
  expect(kind("object")).toMatchObject({
    line: 4,
    output: "about to compare",
    diff: expect.stringContaining('"a": 0'),
  });
  expect(kind("snapshot")?.diff).toContain('"a": 7');
  expect(kind("assert")).toMatchObject({ line: 7, diff: expect.stringContaining('"a": 2') });
  expect(kind("slow")).toMatchObject({ line: 8, message: "Exceeded timeout of 20 ms for a test." });
  expect(kind("store > reads")).toMatchObject({ phase: "beforeAll", message: "Error: offline" });
  expect(kind("store")).toMatchObject({ phase: "afterAll", line: 11 });
  expect(failureOf(reply, "syntax.test.js")).toMatchObject({ phase: "load", line: 2 });
  expectOmits(reply, "node_modules", "Jest encountered");
});

test("keeps projects apart, and stops after so many failed tests", async () => {
  const server = await connect(
    jestProject({
      "jest.config.js": 'module.exports = { projects: [{ displayName: "one" }, { displayName: "two" }] };',
      "a.test.js": 'test.each([1, 2, 3])("row %i", (n) => expect(n).toBe(0));',
    }),
  );
  const both = await server.call("execute_tests", { node_ids: ["a.test.js::row 2"], workers: 2 });
  expect(both.data.failures?.map(({ project }) => project).sort()).toEqual(["one", "two"]);
  const limited = await server.call("execute_tests", { maxfail: 2, workers: 1 });
  expect(limited.data).toMatchObject({ status: "failed", failed: 2, total: 2 });
  expectMentions(limited, "Stopped after 2 failures");
});

test("names the test that kills or blocks a worker", async () => {
  const project = jestProject({
    "exit.test.js": 'test("first", () => {});\ntest("exits", () => process.exit(3));',
    "kill.test.js": 'test("killed", () => process.kill(process.pid, "SIGKILL"));',
    "spin.test.js": 'test("quick", () => {});\ntest("spins", () => { for (;;); });',
    "stray.test.js": 'test("strays", () => void Promise.reject(new Error("nobody waits")));',
    "fine.test.js": 'test("fine", () => {});',
  });
  const server = await connect(project);
  const run = (file: string, timeout = 60) =>
    server.call("execute_tests", { node_ids: [file, "fine.test.js"], workers: 2, args: ["--no-cache"], timeout });
  const exited = await run("exit.test.js");
  expect(exited.data).toMatchObject({ status: "failed", passed: 2, errors: 1, total: 3 });
  expect(idsOf(exited)).toEqual(["exit.test.js::exits"]);
  expect(idsOf(await run("kill.test.js"))).toEqual(["kill.test.js::killed"]);
  const stray = await run("stray.test.js");
  expect(stray.data.status).toBe("failed");
  expectMentions(stray, "nobody waits");
  const spun = await run("spin.test.js", 10);
  expect(spun.data).toMatchObject({ status: "timeout", passed: 2 });
  expectMentions(spun, "spin.test.js::spins");
});

test("takes Pare's options, and fails on a coverage threshold", async () => {
  const project = jestProject({
    "a.test.js": 'test("snap", () => expect(require("./lib.js").one()).toMatchSnapshot());',
    "__snapshots__/a.test.js.snap": "// Jest Snapshot v1, https://goo.gl/fbAQLP\n\nexports[`snap 1`] = `2`;\n",
    "b.test.js": 'test("waits", () => new Promise((done) => setTimeout(done, 200)));',
    "lib.js": "exports.one = () => 1;\nexports.two = () => {\n  return 2;\n};\n",
    "strict.json": JSON.stringify({ collectCoverage: true, coverageThreshold: { global: { lines: 100 } } }),
  });
  const server = await connect(project, { args: ["--tools", "pare"] });
  const slow = await server.call("run", { testNamePattern: "^wa.ts$", timeout: 20 });
  expect(slow.data).toMatchObject({ failed: 1, total: 1, deselected: 1 });
  const one = await server.call("run", { filter: "a\\.test", updateSnapshots: true, config: "strict.json" });
  expect(one.data).toMatchObject({ status: "passed", passed: 1, total: 1 });
  const floor = await server.call("run", { config: "strict.json" });
  expect(floor.data).toMatchObject({ status: "failed", passed: 2, total: 2 });
  expectMentions(floor, "threshold");
  expect(project.read("__snapshots__/a.test.js.snap")).toContain("`1`");
  expect((await server.call("run", { shard: "1/2" })).data).toMatchObject({ status: "passed", total: 1 });
});

test("a Jest that a test starts does not report into the run", async () => {
  const project = jestProject({
    "outer.test.js": source`
      test("starts Jest", (done) => {
        const inner = ["--testRegex=inner.js", "--config={}"];
        require("node:child_process")
          .fork("node_modules/jest/bin/jest.js", inner, { silent: true })
          .on("exit", (code) => done(code === 1 ? undefined : "it passed"));
      }, 30000);
    `,
    "inner.js": 'test("fails", () => expect(1).toBe(2));',
  });
  const reply = await (await connect(project)).call("execute_tests");
  expect(reply.data).toMatchObject({ status: "passed", total: 1 });
});

test("a failure that leaves a handle open does not wait for the timeout", async () => {
  const leak = 'test("leaks", () => { require("node:timers").setInterval(() => {}, 1000); expect(1).toBe(2); });';
  const server = await connect(jestProject({ "a.test.js": leak }));
  const reply = await server.call("execute_tests", { timeout: 25 });
  expect(reply.data).toMatchObject({ status: "failed", failed: 1, exit_code: 1 });
  expectMentions(reply, "open handle");
});
