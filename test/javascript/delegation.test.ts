import { expect, test } from "vitest";
import { connect, expectMentions, expectOmits, type Files, Project, runCli } from "../support/index.ts";
import { committed } from "../support/repository.ts";

const passes = 'it("passes", () => {});';
const fails = 'it("breaks", () => { throw new Error("not seen"); });';
const WORKSPACES = "npm test --workspaces";

const manifest = (scripts: string | Record<string, string>, more = {}) =>
  JSON.stringify({ scripts: typeof scripts === "string" ? { test: scripts } : scripts, ...more });

const monorepo = (scripts: Parameters<typeof manifest>[0], files: Files) =>
  new Project(
    {
      "package.json": manifest(scripts, { workspaces: ["packages/*"] }),
      "packages/a/package.json": manifest("mocha", { name: "a" }),
      "packages/a/test/a.test.js": passes,
      ...files,
    },
    ["node"],
  );

const runAll = async (project: Project) => (await connect(project)).call("execute_tests");

test.for<[string, string, Files]>([
  [
    "with its own config, and not with the one at the top",
    WORKSPACES,
    {
      ".mocharc.json": '{ "spec": "packages/*/test/*.js" }',
      "packages/a/.mocharc.json": '{ "spec": ["test/*.js", "e2e/*.js"] }',
      "packages/a/e2e/a.js": fails,
    },
  ],
  [
    "although the suite around it reached it",
    `mocha packages/a/test && ${WORKSPACES}`,
    { "packages/a/package.json": manifest("mocha e2e"), "packages/a/e2e/a.js": fails },
  ],
  [
    "each script that is called",
    `${WORKSPACES} && npm run test:e2e --workspaces`,
    { "packages/a/package.json": manifest({ test: "mocha", "test:e2e": "mocha e2e" }), "packages/a/e2e/a.js": fails },
  ],
  [
    "in a folder of examples",
    "cd examples/b && npm test",
    { "examples/b/package.json": manifest("mocha"), "examples/b/test/a.js": fails },
  ],
  [
    "through another package",
    "npm --prefix tests/web test",
    {
      "tests/web/package.json": manifest(WORKSPACES, { workspaces: ["b"] }),
      "tests/web/b/package.json": manifest("mocha"),
      "tests/web/b/test/a.js": fails,
    },
  ],
  [
    "from the same working folder as another",
    WORKSPACES,
    {
      "packages/a/package.json": manifest("cd ../.. && mocha packages/a/test"),
      "packages/b/package.json": manifest("cd ../.. && mocha packages/b/test"),
      "packages/b/test/a.js": fails,
    },
  ],
  [
    "with the call's variables and arguments",
    `ZONE=b ${WORKSPACES} -- --recursive`,
    { "packages/a/test/deep/a.js": 'it("breaks", () => { if (process.env.ZONE) throw new Error("not seen"); });' },
  ],
  [
    "with the variables that the shell works out",
    `FIRST=$(echo b); export FIRST; SECOND=$(echo c) ${WORKSPACES}`,
    {
      "packages/a/package.json": manifest("ZONE=$FIRST$SECOND mocha"),
      "packages/a/test/b.js": 'it("breaks", () => { if (process.env.ZONE === "bc") throw new Error("not seen"); });',
    },
  ],
  [
    "although nothing else in it speaks of a runner",
    "npm run test:unit -ws && npm run test:e2e -ws",
    {
      "packages/a/package.json": manifest({ "test:unit": "mocha test", "test:e2e": "mocha e2e" }),
      "packages/a/e2e/a.js": fails,
    },
  ],
])("a package that the script calls runs %s", async ([, script, files]) => {
  const server = await connect(monorepo(script, files));
  const reply = await server.call("execute_tests");
  expect(reply.data, reply.text).toMatchObject({ status: "failed", passed: 1, failed: 1 });
  expectOmits(reply, "Not run");
  const again = await server.call("execute_tests", { last_failed: true });
  expect(again.data, again.text).toMatchObject({ status: "failed", total: 1 });
  const byId = await server.call("execute_tests", { node_ids: reply.data.failures?.map(({ id }) => id) });
  expect(byId.data, byId.text).toMatchObject({ status: "failed", failed: 1, total: 1 });
});

test("a config at the top still runs the tests that no called script holds", async () => {
  const project = monorepo(WORKSPACES, {
    ".mocharc.json": '{ "spec": "packages/b/test/*.js" }',
    "packages/a/.mocharc.json": "{}",
    "packages/b/package.json": "{}",
    "packages/b/test/a.js": fails,
  });
  expect((await runAll(project)).data).toMatchObject({ status: "failed", passed: 1, failed: 1 });
});

const NODE_TEST = 'const { it } = require("node:test");';

test.for<[string, string, Files, string]>([
  ["mocha", "mocha", { ".mocharc.json": '{ "spec": "**/test/*.js" }', "packages/a/.mocharc.json": "{}" }, ""],
  ["jest", "jest", { "jest.config.json": "{}" }, ""],
  ["vitest", "vitest run --globals", { "vitest.config.mjs": "export default { test: { globals: true } };" }, ""],
  ["node:test", "node --test", {}, NODE_TEST],
])("%s at the top leaves out the packages that are called, and no other", async ([, command, config, head]) => {
  const project = monorepo(WORKSPACES, {
    ...config,
    "packages/a/package.json": manifest(command),
    "packages/a/test/a.test.js": head + passes,
    "libs/b/package.json": "{}",
    "libs/b/test/b.test.js": head + fails,
  });
  const server = await connect(project);
  const reply = await server.call("execute_tests");
  expect(reply.data, reply.text).toMatchObject({ status: "failed", passed: 1, failed: 1 });
  const some = await server.call("execute_tests", { path: "packages" });
  expect(some.data, some.text).toMatchObject({ status: "passed", total: 1 });
});

test("a script that only calls other packages runs around them, once", async () => {
  const notes = (word: string) => `require("node:fs").appendFileSync(process.env.LOG, "${word} ");`;
  const project = monorepo(
    { pretest: "node build.js", test: `npm run lint --workspaces && ${WORKSPACES} && node smoke.js` },
    {
      "build.js": notes("build"),
      "smoke.js": notes("smoke"),
      "packages/a/test/a.test.js": `it("a", () => { ${notes("a")} });`,
      "packages/b/package.json": manifest({ test: "mocha", lint: "exit 1" }),
      "packages/b/test/b.js": `it("b", () => { ${notes("b")} });`,
    },
  );
  project.env.LOG = project.path("../log");
  const server = await connect(project);
  const green = await server.call("execute_tests");
  expect(green.data, green.text).toMatchObject({ status: "passed", passed: 2 });
  expect(green.data.message).toBeUndefined();
  expect(project.read("../log")).toBe("build a b smoke ");

  project.write({ "smoke.js": 'throw new Error("no smoke");' });
  const late = await server.call("execute_tests");
  expect(late.data, late.text).toMatchObject({ status: "failed", framework: "mocha", passed: 2, exit_code: 1 });
  expectMentions(late, "no smoke");
  expectOmits(late, project.root);
  expect((await server.call("execute_tests", { keywords: "a" })).data.status).toBe("passed");

  const byId = await server.call("execute_tests", { node_ids: ["packages/b/test/b.js::b"] });
  expect(byId.data, byId.text).toMatchObject({ status: "passed", total: 1 });
  expect(project.read("../log")).toMatch(/ build b $/);
  // A package's folder stands for its own test command.
  expect((await server.call("execute_tests", { path: "packages/a" })).data.status).toBe("passed");
  expect(project.read("../log")).toMatch(/ build b a $/);

  project.write({ "build.js": 'throw new Error("no build");' });
  const early = await server.call("execute_tests");
  expect(early.data, early.text).toMatchObject({ status: "error", total: 0 });
  expectMentions(early, "No test ran", "no build");
});

test("the build before the packages counts in the time, and tells pnpm whose script it is", async () => {
  const project = monorepo(`node build.js && ${WORKSPACES}`, {
    "build.js": 'require("node:assert").equal(process.env.PNPM_SCRIPT_SRC_DIR, __dirname); setTimeout(() => {}, 2000);',
  });
  const { status, seconds } = JSON.parse((await runCli(project, "test", "--json")).stdout);
  expect(status).toBe("passed");
  expect(seconds).toBeGreaterThan(2);
});

test("verify --new-only does not pass a change that breaks what follows the packages' tests", async () => {
  const project = committed(monorepo(`${WORKSPACES} && node smoke.js`, { "smoke.js": "" }));
  expect((await runCli(project, "verify", "--new-only")).code).toBe(0);
  project.write({ "smoke.js": "process.exit(3);" });
  expect((await runCli(project, "verify", "--new-only")).code).toBe(1);
});

test.for([`MODE=test ${WORKSPACES}`, `MODE=$(echo test) ${WORKSPACES}`, `. ./env.sh && mocha top.js && ${WORKSPACES}`])(
  "verify asks the base about a failure under %s too",
  async (script) => {
    const project = committed(
      monorepo(script, {
        "env.sh": "export MODE=test",
        "top.js": passes,
        "packages/a/index.js": 'module.exports = process.env.MODE === "test";',
        "packages/a/test/a.test.js": 'it("is on", () => { if (!require("..")) throw new Error("off"); });',
      }),
    );
    project.write({ "packages/a/index.js": "module.exports = false;" });
    const reply = await (await connect(project)).call("verify");
    expect(reply.data, reply.text).toMatchObject({ new: 1, old: 0 });
  },
);

test("each workspace below the root runs its own script around its packages", async () => {
  const workspace = (name: string): Files => ({
    [`${name}/package.json`]: manifest(`node make.js && ${WORKSPACES}`, { workspaces: ["a"] }),
    [`${name}/make.js`]: `require("node:fs").writeFileSync("a/made.json", '"${name}"');`,
    [`${name}/a/package.json`]: manifest("mocha"),
    [`${name}/a/test/a.js`]: `it("is made", () => require("node:assert").equal(require("../made.json"), "${name}"));`,
  });
  const project = new Project({ ...workspace("admin"), ...workspace("web") }, ["node"]);
  const server = await connect(project);
  const green = await server.call("execute_tests");
  expect(green.data, green.text).toMatchObject({ status: "passed", passed: 2 });
  expect(green.data.message).toBeUndefined();

  project.write({ "admin/make.js": 'throw new Error("not made");' });
  const broken = await server.call("execute_tests");
  expect(broken.data, broken.text).toMatchObject({ status: "error", passed: 1 });
  expectMentions(broken, "not made", "1 more suite did not run");
});

test("a package's own script runs the named tests that the called one leaves out", async () => {
  const project = monorepo("npm run test:unit -ws", {
    "packages/a/package.json": manifest({ test: "jest", "test:unit": "jest --testPathIgnorePatterns slow" }),
    "packages/a/slow/b.test.js": fails,
  });
  const server = await connect(project);
  expect((await server.call("execute_tests")).data).toMatchObject({ status: "passed", total: 1 });
  const both = await server.call("execute_tests", {
    node_ids: ["packages/a/slow/b.test.js", "packages/a/test/a.test.js"],
  });
  expect(both.data, both.text).toMatchObject({ status: "failed", passed: 1, failed: 1 });
  const one = await server.call("execute_tests", { node_ids: ["packages/a/slow/b.test.js::breaks"] });
  expect(one.data, one.text).toMatchObject({ status: "failed", total: 1 });
});

test.for(["jest --testPathIgnorePatterns slow", "vitest run --globals --exclude slow"])(
  "a file that was asked for is named if %s leaves it out",
  async (script) => {
    const project = new Project({ "package.json": manifest(script), "a.test.js": passes, "slow/b.test.js": fails }, [
      "node",
    ]);
    const reply = await (await connect(project)).call("execute_tests", { node_ids: ["a.test.js", "slow/b.test.js"] });
    expect(reply.data, reply.text).toMatchObject({
      ...{ status: "passed", total: 1 },
      message: "Asked for, but left out by the runner's config or arguments: slow/b.test.js",
    });
  },
);

test("the script runs a pytest that it sets something up for, but not beside a named JavaScript test", async () => {
  const project = monorepo(`. ./env.sh && python -m pytest -q && ${WORKSPACES}`, {
    "env.sh": "export DB=on",
    "test_db.py": 'import os\ndef test_db(): assert "DB" not in os.environ\n',
  });
  const server = await connect(project);
  const whole = await server.call("execute_tests");
  expect(whole.data.status, whole.text).toBe("error");
  expectMentions(whole, "test_db");
  const one = await server.call("execute_tests", { node_ids: ["packages/a/test/a.test.js"] });
  expect(one.data, one.text).toMatchObject({ status: "passed", total: 1 });
});

test("the reply names a task beside the tests, and no package that calls back to the top", async () => {
  const project = monorepo("turbo run build lint test", {
    "packages/b/package.json": manifest("pnpm -w test packages/b"),
    "packages/c/package.json": manifest("npm --prefix ../.. test"),
  });
  expect((await runAll(project)).data).toMatchObject({
    status: "passed",
    message: "Not run from the test script: turbo's build task",
  });
});

test("a runner that Assay lacks is named, and not started, behind a cd", async () => {
  const project = monorepo(`(cd client && npm test) && ${WORKSPACES}`, { "client/package.json": manifest("ng test") });
  expect((await runAll(project)).data).toMatchObject({
    status: "passed",
    message: "Not run from the test scripts: ng test (in client)",
  });
});

test("pytest in a test script runs once, as a suite, or is named", async () => {
  const project = new Project(
    {
      "package.json": manifest("(cd backend && pytest -q) && cd web && npm test"),
      "backend/pytest.ini": "",
      "backend/test_a.py": "def test_a(): assert False\n",
      "web/package.json": manifest("mocha"),
      "web/test/a.js": passes,
    },
    ["node"],
  );
  const reply = await runAll(project);
  expect(reply.data, reply.text).toMatchObject({ status: "failed", passed: 1, failed: 1 });
  expectOmits(reply, "Not run");

  project.write({ "pytest.ini": "[pytest]\n" });
  expect((await runAll(project)).data.message).toBe("Not run from the test scripts: pytest -q (in backend)");
});

test("the reply names each package's script that no suite ran, and no placeholder or check", async () => {
  const project = monorepo(WORKSPACES, {
    "packages/b/package.json": manifest("node test.js"),
    "packages/c/package.json": manifest("eslint . && node test.js"),
    "packages/e2e/package.json": manifest("playwright test"),
    "packages/new/package.json": manifest('echo "Error: no test specified" && exit 1'),
    "packages/types/package.json": manifest("tsc --noEmit"),
  });
  expect((await runAll(project)).data).toMatchObject({
    status: "passed",
    message:
      "Not run from the test scripts: node test.js (in packages/b, packages/c), playwright test (in packages/e2e)",
  });
});

test("the reply names the rest of the script of a package that the suite around it ran", async () => {
  const project = monorepo("mocha packages/a/test", { "packages/a/package.json": manifest("mocha && node smoke.js") });
  const reply = await runAll(project);
  expect(reply.data).toMatchObject({ status: "passed", total: 1 });
  expectMentions(reply, "node smoke.js (in packages/a)");
});

test("with no test script, the reply names those that did not stand for it", async () => {
  const scripts = { "test:unit": "mocha", "test:e2e": "sh e2e.sh", "test:watch": "mocha -w", "test:lint": "custom" };
  const project = new Project({ "package.json": manifest(scripts), "test/a.js": passes }, ["node"]);
  expect((await runAll(project)).data.message).toBe("Not run from the test scripts: npm run test:e2e");
});

test("a script that starts pytest is not named as left out", async () => {
  const project = new Project({ "package.json": manifest("uv run pytest"), "test_a.py": "def test_a(): pass\n" });
  const reply = await runAll(project);
  expect(reply.data.status).toBe("passed");
  expectOmits(reply, "Not run");
});

test.for([
  ["leaves it out", 'testpaths = ["tests"]'],
  ["collects it", ""],
])("a member of a uv workspace runs once when the config at the top %s", async ([, paths]) => {
  const project = new Project({
    "pyproject.toml": `[tool.uv.workspace]\nmembers = ["libs/*"]\nexclude = ["libs/old"]\n[tool.pytest.ini_options]\n${paths}\nnorecursedirs = ["old"]\n`,
    "tests/test_top.py": "def test_top(): pass\n",
    "libs/a/pyproject.toml": "",
    "libs/a/tests/test_a.py": "def test_a(): assert False\n",
    "libs/old/pyproject.toml": "",
    "libs/old/tests/test_old.py": "def test_old(): assert False\n",
  });
  expect((await runAll(project)).data).toMatchObject({ status: "failed", passed: 1, failed: 1 });
});
