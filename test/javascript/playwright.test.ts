import { expect, test } from "vitest";
import { connect, expectMentions, expectOmits, type Files, Project, source } from "../support/index.ts";

const spec = (body: string): string => `import { expect, test } from "@playwright/test";\n${body}`;
const config = (settings: string): string => `module.exports = { testDir: "e2e", workers: 1, ${settings} };`;

const projectWith = (files: Files): Project =>
  new Project({ "package.json": "{}", "playwright.config.js": config(""), ...files }, ["node"]);

test("selects by id, keyword and tag, and keeps the project's script, reporters and setup project", async () => {
  const cart = spec(source`
    test.describe("cart (a+b)", () => {
      test("adds", { tag: "@fast" }, () => expect(process.env.SHOP).toBe("open"));
      test("adds twice", () => expect(process.env.PW_TEST_REPORTER ?? process.env.ASSAY_SETTINGS).toBeUndefined());
    });
  `);
  const project = projectWith({
    "package.json": JSON.stringify({
      scripts: { test: "vitest", "test:e2e": "SHOP=open playwright test --project shop --quiet id" },
    }),
    "playwright.config.js": config(`reporter: [["html", { open: "always" }]], projects: [
      { name: "setup", testMatch: "login.js" }, { name: "shop", dependencies: ["setup"] }]`),
    "e2e/login.js": spec(`test("logs in", () => {});`),
    "e2e/[id].spec.ts": cart,
    "e2e/other.spec.ts": cart,
  });
  const server = await connect(project);
  const run = async (args: object) => (await server.call("execute_tests", { ...args })).data;

  const listing = await server.call("discover_tests", { path: "e2e", pattern: "other.*" });
  expect(listing.data).toMatchObject({ status: "ok", total: 2 });
  expect(project.has("playwright-report")).toBe(false);

  const ids = ["e2e/[id].spec.ts::cart (a+b) > adds", "e2e/other.spec.ts::cart (a+b)"];
  expect(await run({ node_ids: ids })).toMatchObject({ framework: "playwright", passed: 4, deselected: 1, skipped: 0 });
  expect(project.has("playwright-report/index.html")).toBe(true);
  expect(await run({ path: "e2e", markers: "not fast" })).toMatchObject({ status: "passed", passed: 3, deselected: 2 });
  expect(await run({ path: "e2e", keywords: "spec" })).toMatchObject({ status: "no_tests", total: 0 });
  const missing = await server.call("execute_tests", { node_ids: ["e2e/other.spec.ts::adds"] });
  expect(missing.data.status).toBe("error");
  expectMentions(missing, "did you mean cart (a+b) > adds");
});

test("names the culprit of each way to fail", async () => {
  const project = projectWith({
    "e2e/bad.spec.ts": spec(source`
      interface Cart { total: number }
      test("differs", () => {
        console.log("ringing up");
        expect({ total: 1, tax: 2 } as Cart).toEqual({ total: 3, tax: 2 });
      });
      test("exits", () => process.exit(0));
      test("rejects", async () => {
        Promise.reject(new Error("nobody waits"));
        await new Promise((resolve) => setTimeout(resolve, 200));
      });
      test.describe("stock", () => {
        test.beforeAll(() => { throw new Error("no database"); });
        test("counts", () => {});
        test("orders", () => {});
      });
      test.fail("is mended", () => {});
    `),
  });
  const server = await connect(project);
  const reply = await server.call("execute_tests");
  expect(reply.data).toMatchObject({ status: "failed", failed: 5, passed: 0 });
  expect(reply.data.failures).toMatchObject([
    { id: "e2e/bad.spec.ts::differs", line: 5, diff: expect.stringContaining('"total": 3'), output: "ringing up" },
    { id: "e2e/bad.spec.ts::exits", phase: "crash" },
    { message: "Error: nobody waits", line: 9 },
    { id: "e2e/bad.spec.ts::stock > counts", phase: "beforeAll hook" },
    { message: "Expected to fail, but passed." },
  ]);
  expectMentions(reply, "1 test did not finish");
  expectOmits(reply, "error-context");

  const first = await server.call("execute_tests", { last_failed: true, failfast: true });
  expect(first.data).toMatchObject({ status: "failed", failed: 1, errors: 0 });
});

test("tells a file that does not load from a run that cannot start or end", async () => {
  const project = projectWith({
    "e2e/good.spec.ts": spec(`test("passes", () => {});\ntest("spins", () => { for (;;); });`),
    "e2e/broken.spec.ts": spec("const = 1;"),
  });
  const server = await connect(project);
  const broken = await server.call("execute_tests");
  expect(broken.data).toMatchObject({
    status: "failed",
    errors: 1,
    failures: [{ file: "e2e/broken.spec.ts", line: 2 }],
  });
  expect((await server.call("discover_tests")).data).toMatchObject({ status: "error", total: 2, errors: 1 });

  const spinning = await server.call("execute_tests", { path: "e2e/good.spec.ts", timeout: 8 });
  expect(spinning.data).toMatchObject({ status: "timeout", passed: 1 });
  expectMentions(spinning, "e2e/good.spec.ts::spins");

  project.write({ "playwright.config.js": config(`webServer: { command: "exit 3", port: 1 }`) });
  const unserved = await server.call("execute_tests");
  expect(unserved.data.status).toBe("error");
  expectMentions(unserved, "webServer");

  project.write({ "playwright.config.js": config("retries: -1") });
  const misconfigured = await server.call("execute_tests");
  expect(misconfigured.data.status).toBe("error");
  expectMentions(misconfigured, "config.retries");
});
