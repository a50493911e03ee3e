import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { connect, expectMentions, type Files, Project, source } from "../support/index.ts";
import { projectFor } from "../support/javascript-projects.ts";

const file = (body: string): string =>
  `import assert from "node:assert/strict"; import { after, before, describe, test } from "node:test";\n${body}`;

const projectWith = (script: string | undefined, files: Files): Project =>
  new Project({ "package.json": JSON.stringify({ type: "module", scripts: { test: script } }), ...files }, ["node"]);

const CART = file(source`
  import { writeFileSync } from "node:fs";
  before(() => writeFileSync("ran", ""));
  describe("cart (a+b)", () => {
    test("adds", () => assert.equal(process.env.ASSAY_SETTINGS, undefined));
    test("adds twice", () => {});
  });
  describe("till", async () => {
    await null;
    before(() => writeFileSync("till", ""));
    test("adds", async (t) => {
      await t.test("coins", () => {});
      await t.test("notes", () => {});
    });
  });
`);

test("lists without running, and selects by id, folder and keyword", async () => {
  const project = projectWith("node --test --test-reporter tap --test-reporter-destination out.tap spec/*/*.js", {
    "spec/a/[id].js": CART,
    "spec/b/cart.js": CART,
    "spec/helper.js": "throw new Error('not a test');",
  });
  const server = await connect(project);
  const run = async (args: object) => (await server.call("execute_tests", { ...args })).data;

  expect((await server.call("discover_tests")).data).toMatchObject({ status: "ok", total: 6 });
  expect((await server.call("discover_tests", { pattern: "cart.*" })).data).toMatchObject({ total: 3 });
  expect(["ran", "till", "out.tap"].filter((name) => project.has(name))).toEqual([]);

  const ids = ["spec/a/[id].js::cart (a+b) > adds", "spec/b/cart.js::cart (a+b)"];
  expect(await run({ node_ids: ids })).toMatchObject({ framework: "node:test", passed: 3, deselected: 3, skipped: 0 });
  expect(["ran", "till", "out.tap"].filter((name) => project.has(name))).toEqual(["ran", "out.tap"]);
  expect(await run({ node_ids: ["spec/b/cart.js::till > adds > notes"] })).toMatchObject({
    status: "passed",
    passed: 2,
  });
  expect(await run({ path: "spec/b", workers: 1 })).toMatchObject({ status: "passed", passed: 5 });
  expect(await run({ keywords: "cart and not twice" })).toMatchObject({ passed: 2, deselected: 4 });
  expect(await run({ args: ["--test-name-pattern", "twice"] })).toMatchObject({ passed: 2, skipped: 0 });
  expect(await run({ keywords: "nothing" })).toMatchObject({ status: "no_tests" });
  expect(await run({ node_ids: ["spec/b/cart.js::gone"] })).toMatchObject({ status: "error" });
  expect(await run({ markers: "slow" })).toMatchObject({
    status: "error",
    message: expect.stringContaining("markers"),
  });
});

test("counts as Node does, in a package that only imports node:test", async () => {
  const project = projectWith(undefined, {
    "test/plain.js": "console.log('a script');",
    "test/mixed.js": file(source`
      test("differs", () => {
        console.log("ringing up");
        assert.deepEqual({ total: 1, tax: 2 }, { total: 3, tax: 2 });
      });
      test("twin", () => {});
      test("twin", () => {});
      test.skip("skipped", () => {});
      test.todo("to do", () => assert.fail());
      test("outer", (t) => t.test("inner", () => { throw "text"; }));
      describe("stock", () => {
        before(() => { throw new Error("no database"); });
        test("counts", () => {});
      });
    `),
  });
  const server = await connect(project);
  const reply = await server.call("execute_tests");
  const { stdout } = spawnSync(process.execPath, ["--test", "--test-reporter=tap"], {
    cwd: project.root,
    encoding: "utf8",
  });
  const native = (name: string): number => Number(new RegExp(`^# ${name} (\\d+)`, "m").exec(stdout)?.[1]);
  expect(reply.data).toMatchObject({
    status: "failed",
    total: native("tests"),
    passed: native("pass"),
    failed: native("fail"),
    errors: native("cancelled"),
    skipped: native("skipped") + native("todo"),
  });
  expect(reply.data.failures).toMatchObject([
    { id: "test/mixed.js::differs", line: 4, diff: expect.stringContaining("total: 3"), output: "ringing up" },
    { id: "test/mixed.js::outer > inner", line: 10 },
    { id: "test/mixed.js::outer" },
    { id: "test/mixed.js::stock > counts", phase: "before hook", message: "Error: no database" },
  ]);
  const first = await server.call("execute_tests", { last_failed: true, failfast: true });
  expect(first.data).toMatchObject({ status: "failed", failed: 1, total: 1 });
});

test("never passes a file that breaks or ends early", async () => {
  const endings = {
    syntax: ["const = 1;", "failed", "test/syntax.js:2"],
    throws: [`test("a", () => {});\nthrow new Error("at the top");`, "failed", "at the top"],
    late: [`test("a", () => { setTimeout(() => Promise.reject(new Error("too late")), 50); });`, "failed", "too late"],
    hook: [`test("a", () => {});\nafter(() => { throw new Error("no cleanup"); });`, "failed", "no cleanup"],
    quits: [`await test("a", () => {});\nprocess.exit(0);`, "failed", "process.exit(0)"],
    exits: [`test("leaves", () => process.exit(0));`, "crashed", "test/exits.js::leaves"],
    killed: [`test("dies", () => process.kill(process.pid, "SIGKILL"));`, "failed", "test/killed.js::dies"],
    spins: [`test("a", () => {});\ntest("loops", () => { for (;;); });`, "timeout", "test/spins.js::loops"],
    open: [`test("a", () => { setInterval(() => {}, 1000); });`, "timeout", "test/open.js, but an open handle"],
  };
  const files = Object.entries(endings).map(([name, [body = ""]]) => [`test/${name}.js`, file(body)]);
  const server = await connect(projectWith("node --test", Object.fromEntries(files)));
  for (const [name, [, status, culprit = ""]] of Object.entries(endings)) {
    const reply = await server.call("execute_tests", {
      path: `test/${name}.js`,
      timeout: status === "timeout" ? 4 : 60,
    });
    expect.soft(reply.data.status, reply.text).toBe(status);
    expect.soft(reply.text).toContain(culprit);
  }
});

test.each(["tsx --test src/*.test.ts", "node --import tsx --test src/*.test.ts"])(
  "points at TypeScript with %s",
  async (script) => {
    const project = projectWith(script, {
      "src/sum.test.ts": file(
        `interface Cart {\n  total: number;\n}\n\ntest("sums", () => {\n  assert.equal(1 as Cart["total"], 2);\n});`,
      ),
    });
    const reply = await (await connect(project)).call("execute_tests");
    expect(reply.data).toMatchObject({
      status: "failed",
      total: 1,
      failures: [{ id: "src/sum.test.ts::sums", line: 7 }],
    });
    expectMentions(reply, "1 !== 2");
  },
);

test("takes a shard, a name pattern and a limit for each test from Pare's run", async () => {
  const slow = file(
    `test("waits", () => new Promise((resolve) => setTimeout(resolve, 1500)));\ntest("waits not", () => {});`,
  );
  const project = projectWith("node --test", { "a.test.js": slow, "b.test.js": slow });
  const server = await connect(project, { args: ["--tools", "pare"] });
  const reply = await server.call("run", { shard: "2/2", testNamePattern: "^waits$", timeout: 100 });
  expect(reply.data).toMatchObject({ status: "failed", total: 1, deselected: 1, failures: [{ phase: "timeout" }] });
});

test("finds no tests in an empty package", async () => {
  const server = await connect(projectWith("node --test", {}));
  expect((await server.call("execute_tests")).data.status).toBe("no_tests");
});

test("two uncaught errors of one test are one failure, as Node counts them", async () => {
  const tests = source`
    it("calls back twice", (t, done) => {
      for (const n of [1, 2]) process.nextTick(() => { throw new Error("reply " + n); });
    });
  `;
  const reply = await (await connect(projectFor("node:test", tests))).call("execute_tests");
  expect(reply.data, reply.text).toMatchObject({ status: "failed", failed: 1, errors: 0 });
});
