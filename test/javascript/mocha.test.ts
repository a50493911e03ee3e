import { expect, test } from "vitest";
import { connect, expectMentions, expectOmits, type Files, Project, type Reply, source } from "../support/index.ts";

const mochaProject = (files: Files, script = "mocha") =>
  new Project({ "package.json": JSON.stringify({ scripts: { test: script } }), ...files }, ["node"]);
const failureOf = ({ data }: Reply, id: string) => data.failures?.find((failure) => failure.id === id);

const TWINS = source`
  describe("price (net)", () => {
    it("is $5 [a+b]?", () => { throw new Error("wrong"); });
    it("IS $5 [a+b]?", () => {});
    it("twice", () => {});
    it("twice", () => {});
    it("later");
  });
`;

test.for([1, 2])("selects exactly by id, path and name, with %i workers", async (workers) => {
  const files = { "test/[id].js": TWINS, "other/[id].test.js": TWINS, "other/server.js": "process.exit(9);" };
  const server = await connect(mochaProject(files, "mocha --watch 'test/*.js'"));
  const run = (args: object) => server.call("execute_tests", { ...args, workers });
  const node_ids = ["test/[id].js::price (net) > is $5 [a+b]?", "other/[id].test.js::price (net) > twice"];
  expect((await run({ node_ids })).data).toMatchObject({ failed: 1, passed: 2, total: 3, deselected: 7 });
  const byFolder = await run({ path: "other", keywords: "twice or later" });
  expect(byFolder.data).toMatchObject({ status: "passed", passed: 2, skipped: 1, deselected: 2 });
  expectMentions(await run({ node_ids: ["test/[id].js::twice"] }), "did you mean price (net) > twice");
  expect((await run({ args: ["--grep", "twice", "--invert"] })).data).toMatchObject({ total: 3, deselected: 2 });
  expect((await run({ args: ["--ignore", "test/*"] })).data.status).toBe("no_tests");
});

test("keeps the project's reporter, and lists past a broken file without it", async () => {
  const project = mochaProject({
    ".mocharc.json": JSON.stringify({ reporter: "xunit", "reporter-option": ["output=report.xml"] }),
    "test/a.js": 'describe("open", () => { throw new Error("unfinished"); });',
    "test/b.js": 'before(() => require("node:fs").writeFileSync("ran", ""));\nit("fine", () => {});',
    "test/c.js": "\nconst = 1;",
  });
  const server = await connect(project);
  const listing = await server.call("discover_tests");
  expect(listing.data).toMatchObject({ status: "error", total: 1, errors: 2 });
  expectOmits(listing, "open > fine");
  expect([project.has("report.xml"), project.has("ran")]).toEqual([false, false]);
  expect((await server.call("discover_tests", { pattern: "b.js" })).data).toMatchObject({ status: "ok", total: 1 });

  expect((await server.call("execute_tests", { path: "test/b.js" })).data.status).toBe("passed");
  expect(project.read("report.xml")).toContain('name="fine"');
  const broken = await server.call("execute_tests");
  expect(broken.data).toMatchObject({ status: "failed", passed: 0, errors: 2 });
  expect(failureOf(broken, "test/c.js")).toMatchObject({ phase: "load", line: 2 });
  expect((await server.call("execute_tests", { workers: 2 })).data).toMatchObject({ passed: 1, errors: 2 });
  project.write({ ".mocharc.json": "{ unfinished" });
  expect((await server.call("execute_tests")).data.status).toBe("error");
});

test("explains each kind of failure, with lines in the TypeScript source", async () => {
  const server = await connect(
    mochaProject({
      ".mocharc.json": JSON.stringify({ "node-option": ["import=tsx"], extension: ["ts"] }),
      "test/kinds.ts": source`
        interface Pair {
          a: number;
        }
        it("object", () => {
          console.log("about to compare");
          const [actual, expected]: Pair[] = [{ a: 1 }, { a: 2 }];
          throw Object.assign(new Error("differs"), { actual, expected });
        });
        let tries = 0;
        it("second time", function () {
          this.retries(2);
          if (++tries < 2) throw new Error("not yet");
        });
        it("slow", () => new Promise(() => {})).timeout(20);
        describe("store", () => {
          beforeEach(() => { throw new Error("offline"); });
          it("reads", () => {});
        });
      `,
    }),
  );
  const reply = await server.call("execute_tests");
  expect(reply.data).toMatchObject({ status: "failed", passed: 1, flaky: 1, failed: 2, errors: 1 });
  const kind = (name: string) => failureOf(reply, `test/kinds.ts::${name}`);
  expect(kind("object")).toMatchObject({
    line: 7,
    output: "about to compare",
    diff: expect.stringContaining('"a": 2'),
  });
  expect(kind("slow")?.message).toBe("Error: Timeout of 20ms exceeded.");
  expect(kind("store > reads")).toMatchObject({ phase: "before each hook", line: 16 });
  const limited = await server.call("execute_tests", { maxfail: 2 });
  expect(limited.data).toMatchObject({ status: "failed", passed: 1, failed: 2, errors: 0 });
  expectMentions(limited, "Stopped after 2 failures");
});

test("names what ends or blocks a run", async () => {
  const server = await connect(
    mochaProject({
      "test/exit.js": 'it("first", () => {});\nit("exits", () => process.exit(0));',
      "test/spin.js":
        'it("quick", () => {});\ndescribe("warm", () => { before(() => { for (;;); }); it("x", () => {}); });',
      "test/stray.js": 'it("strays", (done) => { Promise.reject(new Error("nobody waits")); setTimeout(done, 50); });',
      "setup.js": 'exports.mochaGlobalSetup = () => { throw new Error("no database"); };',
    }),
  );
  const exited = await server.call("execute_tests", { path: "test/exit.js" });
  expect(exited.data).toMatchObject({ status: "crashed", passed: 1 });
  expectMentions(exited, "exit.js::exits");
  const inWorker = await server.call("execute_tests", { path: "test/exit.js", workers: 2 });
  expect(inWorker.data).toMatchObject({ status: "failed", passed: 1, errors: 1 });
  expectMentions(inWorker, "exit.js::exits", "A worker died");
  const spun = await server.call("execute_tests", { path: "test/spin.js", workers: 2, timeout: 4 });
  expect(spun.data).toMatchObject({ status: "timeout", passed: 1 });
  expectMentions(spun, "spin.js::warm");
  const stray = await server.call("execute_tests", { path: "test/stray.js" });
  expect(stray.data.status).toBe("passed");
  expectMentions(await server.call("details", { view: "warnings" }), "nobody waits", "test/stray.js:1");
  const unprepared = await server.call("execute_tests", { args: ["--require", "./setup.js"] });
  expect(unprepared.data.status).toBe("error");
  expectMentions(unprepared, "no database");
});

test("takes Pare's options, and leaves alone a Mocha that a test makes", async () => {
  const project = mochaProject(
    {
      "first.json": '{ "spec": "nothing" }',
      "second.json": '{ "spec": "checks" }',
      "checks/a.js": source`
        it("waits", (done) => void setTimeout(done, 200));
        it("nests", (done) => {
          const Mocha = require("mocha").default ?? require("mocha");
          const inner = new Mocha({ reporter: class {} });
          inner.suite.addTest(new Mocha.Test("inner", () => { throw new Error("meant"); }));
          inner.run(() => done());
        });
      `,
    },
    "mocha --config first.json --timeout 9000",
  );
  const server = await connect(project, { args: ["--tools", "pare"] });
  const run = async (args: object) => (await server.call("run", { config: "second.json", ...args })).data;
  expect(await run({ testNamePattern: "^wa.ts$", timeout: 20 })).toMatchObject({ failed: 1, total: 1, deselected: 1 });
  expect(await run({ filter: "nests" })).toMatchObject({ status: "passed", total: 1 });
  expect(await run({ shard: "1/2" })).toMatchObject({ status: "passed" });
});

test("a failure that leaves a handle open does not wait for the timeout, only for the global teardown", async () => {
  const files = {
    "fixtures.js": 'exports.mochaGlobalTeardown = () => require("node:fs").promises.writeFile("torn-down", "");',
    "test/a.js": 'it("leaks", () => { setInterval(() => {}, 1000); throw new Error("wrong"); });',
  };
  const project = mochaProject(files, "mocha --require fixtures.js");
  const reply = await (await connect(project)).call("execute_tests", { timeout: 25 });
  expect(reply.data).toMatchObject({ status: "failed", failed: 1, exit_code: 1 });
  expectMentions(reply, "open handle");
  expect(project.has("torn-down")).toBe(true);
});

test("lines of compiled code are called so, and not quoted from the source", async () => {
  const files = {
    "compile.js": source`
      require.extensions[".ts"] = (module, file) =>
        module._compile(require("node:fs").readFileSync(file, "utf8").replace(/^type .*\n/gm, ""), file);
    `,
    "test/a.ts": 'type A = 1;\ntype B = 2;\nit("adds", () => {\n  if (1 + 1 === 2) throw new Error("wrong");\n});\n',
    "test/b.ts": 'it("takes", () => {\n  throw new Error("in place");\n});\n',
  };
  const server = await connect(mochaProject(files, "mocha --require compile.js --extension ts"));
  const reply = await server.call("execute_tests");
  expectMentions(reply, "Line numbers in test/a.ts are those of compiled code", "throw new Error(");
  expectOmits(reply, "type B");
});

test("a config that reads the command line finds no file of Assay's on it", async () => {
  const project = mochaProject({
    ".mocharc.cjs": source`
      const { positionals } = require("node:util").parseArgs({ strict: false });
      module.exports = { spec: positionals.length > 0 ? positionals : ["spec/*.js"] };
    `,
    "spec/a.js": 'it("runs", () => {});',
  });
  expect((await (await connect(project)).call("execute_tests")).data).toMatchObject({ status: "passed", total: 1 });
});
