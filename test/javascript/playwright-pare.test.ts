import { expect, test } from "vitest";
import { connect, Project, source } from "../support/index.ts";

async function start(files: Record<string, string>) {
  const project = new Project({ "package.json": "{}", "playwright.config.js": "module.exports = {};", ...files }, [
    "node",
  ]);
  const server = await connect(project, { args: ["--tools", "pare"] });
  return { project, call: async (args: object) => (await server.call("playwright", { ...args })).data };
}

test("hands Pare's parameters to Playwright", async () => {
  const { project, call } = await start({
    "other.config.js": "module.exports = { fullyParallel: true };",
    "a.spec.js": source`
      const { expect, test } = require("@playwright/test");
      test("sees its settings", ({ browserName, headless, trace }, { config, timeout }) => {
        expect({ browserName, headless, trace, timeout, workers: config.workers, parallel: config.fullyParallel })
          .toEqual({ browserName: "firefox", headless: false, trace: "on", timeout: 4321, workers: 2, parallel: true });
        expect("menu").toMatchSnapshot("menu.txt");
      });
      test("is in the other shard", () => {});
    `,
    "b.spec.js": `require("@playwright/test").test.only("is focused", () => {});`,
  });
  const settings = { browser: "firefox", headed: true, trace: "on", timeout: 4321, workers: 2, updateSnapshots: true };
  const reply = await call({ ...settings, filter: "a.spec", config: "other.config.js", shard: "1/2" });
  expect(reply).toMatchObject({ status: "passed", summary: { total: 1, passed: 1 } });
  expect(project.has("a.spec.js-snapshots")).toBe(true);
  expect(await call({ grep: "OTHER sh.rd", args: ["--repeat-each=2"] })).toMatchObject({ passed: 2, deselected: 2 });
  expect(await call({ forbidOnly: true })).toMatchObject({ status: "failed", failures: [{ file: "b.spec.js" }] });
});

test("counts flaky, timed out and interrupted tests, once in each project", async () => {
  const { call } = await start({
    "playwright.config.js": `module.exports = { projects: [{ name: "one" }, { name: "two" }] };`,
    "serial.spec.js": source`
      const { expect, test } = require("@playwright/test");
      test.describe.configure({ mode: "serial" });
      test("opens", () => {});
      test("warms up", ({}, { retry }) => expect(retry).toBe(1));
      test("closes", () => {});
    `,
    "slow.spec.js": source`
      const { test } = require("@playwright/test");
      test("waits", ({}, { project }) => {
        if (project.name === "one") test.setTimeout(2000);
        return new Promise(() => {});
      });
    `,
  });
  const flaky = await call({ filter: "serial", retries: 1, workers: 2 });
  expect(flaky).toMatchObject({ status: "passed", summary: { total: 6, passed: 4, flaky: 2 } });
  expect(await call({ filter: "serial", project: "two" })).toMatchObject({
    failures: [{ title: "warms up", project: "two" }],
  });
  const stopped = await call({ filter: "slow", workers: 2, maxFailures: 1 });
  expect(stopped).toMatchObject({ status: "failed", summary: { total: 2, timedOut: 1, interrupted: 1 } });
});
