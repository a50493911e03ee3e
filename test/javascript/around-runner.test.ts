// The commands of a test script around its runner do what they do under `npm test`.
import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { connect, expectMentions, expectOmits, type Files, runCli } from "../support/index.ts";
import { projectFor } from "../support/javascript-projects.ts";
import { isRunning } from "../support/processes.ts";
import { committed } from "../support/repository.ts";

const PASSES = 'it("a", () => {}); it("b", () => {});';
const scripted = (scripts: Record<string, string>, files: Files = {}, tests = PASSES) =>
  projectFor("mocha", tests, files, { scripts });

test.for([
  ["cd dist || exit 1; rm -f keep.js; mocha", 2],
  ['OUT=$(echo dist); rm -f "./$OUT/keep.js"; mocha', 0],
  ['[ -n "$ASSAY_UNSET" ] && rm -f keep.js; mocha', 0],
  ["set -e; false; rm -f keep.js; mocha", 2],
  ["node missing.js || exit 1; rm -f keep.js; mocha", 2],
] as const)("guards and variables hold in %s", async ([script, code]) => {
  const project = scripted({ test: script }, { "keep.js": "" });
  expect((await runCli(project, "test")).code).toBe(code);
  expect(existsSync(project.path("keep.js"))).toBe(true);
});

test.for([
  { pretest: "mv .env .env.mine && cp .env.test .env", test: "mocha", posttest: "mv .env.mine .env" },
  { test: "mv .env .env.mine && cp .env.test .env && mocha; mv .env.mine .env" },
])("what %j sets up is torn down, also around a listing and one test", async (scripts) => {
  const tests = `${PASSES} it("env", () => require("node:assert").equal(require("node:fs").readFileSync(".env", "utf8"), "test"));`;
  const project = scripted(scripts as Record<string, string>, { ".env": "mine", ".env.test": "test" }, tests);
  for (const args of [["test"], ["discover"], ["test", "test/a.test.js::env"], ["test"]]) {
    expect((await runCli(project, ...args)).code, args.join(" ")).toBe(0);
    expect(project.read(".env")).toBe("mine");
  }
});

test("the rest of the script gets the runner's exit code", async () => {
  const scripts = { test: "mocha; echo $? > code; exit $(cat code)", posttest: "touch after" };
  const project = scripted(scripts, {}, 'it("a", () => { throw new Error("no"); });');
  expect((await runCli(project, "test")).code).toBe(1);
  expect([project.read("code"), existsSync(project.path("after"))]).toEqual(["1\n", false]);
});

test("a command that fails after the runner fails a whole run, and is not run for one test", async () => {
  const project = committed(scripted({ test: "mocha && node check.js" }, { "check.js": "" }));
  const server = await connect(project);
  expect((await server.call("verify")).data.status).toBe("passed");

  project.write({ "check.js": 'console.error("bundle too big"); process.exit(3);' });
  for (const tool of ["verify", "verify", "execute_tests"]) {
    const reply = await server.call(tool);
    expect(reply.data.status).toBe("failed");
    expectMentions(reply, "After the tests", "node check.js", "exited 3", "bundle too big");
  }
  expect((await runCli(project, "verify", "--new-only")).code).toBe(1);

  const one = await server.call("execute_tests", { node_ids: ["test/a.test.js::a"] });
  expect(one.data.status).toBe("passed");
  expectMentions(one, "Not run from the test script: node check.js");
});

test("a server that the script starts lives as long as the tests, and no longer", async () => {
  const files = {
    "server.js": 'require("node:fs").writeFileSync("../pid", String(process.pid)); setInterval(() => {}, 1000);',
  };
  const tests = 'it("is up", () => { process.kill(Number(require("node:fs").readFileSync("../pid", "utf8")), 0); });';
  const pretest =
    "mkdir -p dist; touch dist/a.js; rm -f ../pid; node server.js & until [ -s ../pid ]; do sleep 0.05; done";
  const project = committed(scripted({ pretest, test: "mocha" }, files, tests), "dist");
  for (const _ of [1, 2]) {
    expect((await runCli(project, "test")).code).toBe(0);
    await expect.poll(() => isRunning(Number(project.read("../pid")))).toBe(false);
  }
});

test("the runner gets the variables and arguments that only the shell can work out", async () => {
  const files = {
    "env.sh": "export A=sourced",
    list: "spec/one.js",
    "spec/one.js": 'it("env", () => require("node:assert").equal(process.env.A + process.env.B, "sourcedcomputed"));',
  };
  const project = scripted({ test: ". ./env.sh && B=$(echo computed) mocha $(cat list)" }, files);
  const reply = await (await connect(project)).call("execute_tests");
  expect(reply.data, reply.text).toMatchObject({ status: "passed", total: 1 });
  expectOmits(reply, "Not run");
});

test("a script can call its package manager through npm_execpath", async () => {
  const project = scripted({
    pretest: "$npm_node_execpath $npm_execpath run -s build",
    build: "touch built",
    test: "mocha",
  });
  expect((await runCli(project, "test")).code).toBe(0);
  expect(existsSync(project.path("built"))).toBe(true);
});

test("a runner that the script passes by still runs", async () => {
  const project = scripted(
    { test: 'if [ -n "$ASSAY_UNSET" ]; then mocha; fi' },
    {},
    'it("a", () => { throw new Error("no"); });',
  );
  expect((await runCli(project, "test")).code).toBe(1);
});

const FAILS_IF = (condition: string) => `it("a", () => { if (${condition}) throw new Error("no"); });`;

test.for([
  [{ test: 'if [ -n "$ASSAY_UNSET" ]; then export SKIP=1; fi; mocha' }, FAILS_IF("!process.env.SKIP")],
  [{ test: "for zone in a b; do ZONE=$zone mocha || exit 1; done" }, FAILS_IF('process.env.ZONE === "b"')],
  [{ test: "npm run unit -- $(find spec -name '*.js')", unit: "mocha" }, PASSES],
  [{ test: "c8 --100 npm run unit", unit: "mocha" }, `require("../half.js"); ${PASSES}`],
  [{ test: "c8 mocha", posttest: "c8 report --check-coverage --lines 100" }, `require("../half.js"); ${PASSES}`],
] as const)("%j is red, as under npm test", async ([scripts, tests]) => {
  const files = { "spec/deep/b.js": FAILS_IF("true"), "half.js": "exports.never = () => {\n  return 1;\n};\n" };
  expect((await runCli(scripted(scripts, files, tests), "test")).code).toBe(1);
});

test("a called script gets its arguments as the shell expands them", async () => {
  const scripts = { test: "npm run show -- dist/$(echo sub) test/*.js 'a b' && mocha", show: "printf '%s\\n' > seen" };
  const project = scripted(scripts);
  expect((await runCli(project, "test")).code).toBe(0);
  expect(project.read("seen")).toBe("dist/sub\ntest/a.test.js\na b\n");
});

test("a teardown runs after a timeout too", async () => {
  const hangs = 'it("a", function () { this.timeout(0); return new Promise(() => setInterval(() => {}, 1000)); });';
  const project = scripted({ test: "mv .env .env.mine && mocha; mv .env.mine .env" }, { ".env": "mine" }, hangs);
  expect((await (await connect(project)).call("execute_tests", { timeout: 4 })).data.status).toBe("timeout");
  expect(project.read(".env")).toBe("mine");
});

test("pretest runs before a test script that Assay cannot follow, and the reply names that script", async () => {
  const scripts = { pretest: "touch built", test: "node scripts/test.js" };
  const project = projectFor("mocha", PASSES, { ".mocharc.json": "{}" }, { scripts });
  const reply = await (await connect(project)).call("execute_tests");
  expect(reply.data).toMatchObject({ status: "passed", passed: 2 });
  expectMentions(reply, "Not run from the test script: node scripts/test.js");
  expect(existsSync(project.path("built"))).toBe(true);
});

test(".npmrc can name the shell, and turn pretest off", async () => {
  const files = { ".npmrc": "; ours\r\nscript-shell = bash\r\nignore-scripts=true\r\n", "env.sh": "export A=1" };
  const project = scripted({ pretest: "exit 3", test: "source ./env.sh && mocha" }, files, FAILS_IF("!process.env.A"));
  expect((await runCli(project, "test")).code).toBe(0);
});
