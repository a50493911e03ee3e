import { expect, test } from "vitest";
import { connect, expectMentions, Project } from "../support/index.ts";
import { LAYOUTS, RUNNER_NAMES } from "../support/javascript-projects.ts";

const json = JSON.stringify;
const passes = 'it("passes", () => {});';

test("one call at the root runs every suite, Python and JavaScript, and reports each", async () => {
  const project = new Project(
    {
      "pytest.ini": "[pytest]\n",
      "tests/test_a.py": "def test_a(): pass\n",
      "package.json": json({ scripts: { test: "pnpm -r test" }, devDependencies: { mocha: "*" } }),
      "pnpm-workspace.yaml": "packages:\n  - packages/*\n",
      "packages/api/package.json": json({ scripts: { test: "mocha" } }),
      "packages/api/test/a.js": 'it("breaks", () => { throw new Error("api is down"); });',
      "packages/web/package.json": json({
        scripts: { test: "mocha && cypress run && concurrently 'vite preview' 'npx cypress run'" },
      }),
      "packages/web/test/a.js": passes,
      "packages/e2e/playwright.config.js": 'throw new Error("not asked for");',
      "packages/e2e/a.spec.js": "",
      "examples/demo/package.json": json({ scripts: { test: "mocha" } }),
      "examples/demo/test/a.js": passes,
    },
    ["python", "node"],
  );
  const server = await connect(project);
  const reply = await server.call("execute_tests");
  expect(reply.data).toMatchObject({ status: "failed", passed: 2, failed: 1, framework: "pytest, mocha" });
  expect(reply.data.suites).toEqual([
    expect.objectContaining({ path: "packages/api", status: "failed" }),
    expect.objectContaining({ path: ".", framework: "pytest", status: "passed" }),
    expect.objectContaining({ path: "packages/web", status: "passed" }),
  ]);
  expectMentions(reply, "api is down", "Not run from the test script: cypress run, concurrently");
  expect((await server.call("execute_tests", { last_failed: true })).data).toMatchObject({
    framework: "mocha",
    total: 1,
  });
  expect((await server.call("execute_tests", { path: "packages/web" })).data).toMatchObject({
    framework: "mocha",
    total: 1,
  });
  expectMentions(await server.call("execute_tests", { markers: "slow" }), "markers does not work with mocha");
});

test("an inner package runs once, whether or not the suite around it covers it", async () => {
  const project = new Project(
    {
      "package.json": json({ scripts: { test: "mocha 'covered/test/*.js'" } }),
      "covered/package.json": json({ scripts: { test: "mocha" } }),
      "covered/test/a.js": passes,
      "apart/package.json": json({ scripts: { test: "mocha" } }),
      "apart/test/a.js": passes,
    },
    ["node"],
  );
  expect((await (await connect(project)).call("execute_tests")).data).toMatchObject({ status: "passed", passed: 2 });
});

const fails = 'it("breaks", () => { throw new Error("not seen"); });';

test.for([
  ["its own first command", "mocha"],
  ["the suite around it", "mocha test/a.js inner/test/a.js"],
] as const)("an inner package's second command runs although %s reached it", async ([, outer]) => {
  const project = new Project(
    {
      "package.json": json({ scripts: { test: outer } }),
      "test/a.js": passes,
      "inner/package.json": json({ scripts: { test: "mocha && mocha server" } }),
      "inner/test/a.js": passes,
      "inner/server/a.js": fails,
    },
    ["node"],
  );
  const reply = await (await connect(project)).call("execute_tests");
  expect(reply.data, reply.text).toMatchObject({ status: "failed", passed: 2, failed: 1 });
});

test("an inner package runs although another runner found tests in its folder", async () => {
  const project = new Project(
    {
      "pytest.ini": "[pytest]\n",
      "package.json": json({ scripts: { test: "mocha" } }),
      "test/a.js": passes,
      "web/test_a.py": "def test_a(): pass\n",
      "web/package.json": json({ scripts: { test: "mocha" } }),
      "web/test/a.js": fails,
    },
    ["python", "node"],
  );
  const reply = await (await connect(project)).call("execute_tests");
  expect(reply.data, reply.text).toMatchObject({ status: "failed", passed: 2, failed: 1 });
});

test("a missing runner gives the project's own install command", async () => {
  const project = new Project({ "package.json": json({ scripts: { test: "vitest" } }), "pnpm-lock.yaml": "" }, []);
  const reply = await (await connect(project)).call("execute_tests");
  expect(reply.data.status).toBe("error");
  expectMentions(reply, "pnpm add -D vitest");
});

test("every runner command of a test script runs, and a path goes to the one that names it", async () => {
  const project = new Project(
    {
      "package.json": json({
        scripts: { test: "jest src && npm run unit && cd app && mocha && ava", unit: "mocha test/unit" },
        workspaces: ["website"],
      }),
      "src/a.test.js": passes,
      "test/unit/a.js": passes,
      "app/test/a.js": 'it("breaks", () => { throw new Error("app is down"); });',
      "website/package.json": json({ scripts: { test: "mocha --recursive" } }),
      "website/test/deep/a.js": passes,
    },
    ["node"],
  );
  const server = await connect(project);
  const reply = await server.call("execute_tests");
  expect(reply.data).toMatchObject({ status: "failed", passed: 3, failed: 1 });
  expectMentions(reply, "app is down", "Not run from the test script: ava");
  expect((await server.call("execute_tests", { path: "test/unit/a.js" })).data).toMatchObject({
    framework: "mocha",
    total: 1,
  });

  project.write({ "app/test/a.js": 'it("breaks", () => { throw 1; });\nit.only("other", () => {});' });
  expectMentions(await server.call("execute_tests", { last_failed: true }), "left out by a skip, an .only");
});

test("a package whose only sign of Vitest is the test section of its Vite config is a suite", async () => {
  const project = new Project(
    {
      "package.json": json({ workspaces: ["packages/*"], devDependencies: { vitest: "*" } }),
      "packages/tested/package.json": "{}",
      "packages/tested/vite.config.mjs": "export default { test: { globals: true } };",
      "packages/tested/a.test.js": passes,
      "packages/plain/package.json": "{}",
      "packages/plain/vite.config.mjs": "export default { rules: [{ test: /x/ }] };",
      "packages/other/package.json": json({ scripts: { test: "mocha" } }),
      "packages/other/test/a.js": passes,
    },
    ["node"],
  );
  const reply = await (await connect(project)).call("execute_tests");
  expect(reply.data, reply.text).toMatchObject({ status: "passed", passed: 2 });
  expect(reply.data.suites).toHaveLength(2);
});

test.for(RUNNER_NAMES)("%s runs a test under each command that would run it, and under no other", async (runner) => {
  const { command, file, header } = LAYOUTS[runner];
  const needs = (zone: string) =>
    `${header}\nit("zone", () => { if (process.env.ZONE !== "${zone}") throw new Error("wrong zone"); });`;
  const other = file.replace("test/a", "spec/b");
  const project = new Project({ [file]: needs("a"), [other]: needs("b") }, ["node"]);
  const server = await connect(project);
  const one = (script: string) => {
    project.write({ "package.json": json({ scripts: { test: script } }) });
    return server.call("execute_tests", { node_ids: [`${file}::zone`] });
  };

  const both = await one(`ZONE=a ${command} ${file} && ZONE=b ${command}`);
  expect(both.data, both.text).toMatchObject({ status: "failed", passed: 1, failed: 1 });
  expect(both.text).toContain(`(ZONE=b ${command}) failed`);

  // The flag hides from Assay whether `spec` is a path.
  const flag = runner === "node:test" ? "--test-concurrency 1" : runner === "mocha" ? "--slow 9" : "--testTimeout 9000";
  const own = await one(`ZONE=a ${command} ${flag} ${file} && ZONE=b ${command} ${flag} spec/`);
  expect(own.data, own.text).toMatchObject({ status: "passed", total: 1 });
  expect(own.data.suites).toBeUndefined();

  const none = await one(`${command} ${flag} spec/ && ${command} ${flag} spec/`);
  expect(none.data.status).toBe("error");
  expectMentions(none, `No command of the test script runs ${file}`);
});
