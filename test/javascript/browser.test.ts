import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { beforeEach, expect, onTestFinished, test } from "vitest";
import { findOnPath } from "../../src/system/environment.ts";
import { connect, expectMentions, Project, source } from "../support/index.ts";
import { isRunning } from "../support/processes.ts";

const chromium = findOnPath("chromium", process.env) ?? findOnPath("chromium-browser", process.env);
const PAGE = `<h1>Cafe</h1><button>Pay</button><div id="veil" style="position:fixed;inset:0"></div>`;

beforeEach(({ skip }) => {
  if (!chromium && process.env.ASSAY_TEST_NEEDS_BROWSER) throw new Error("chromium is not on PATH.");
  skip(!chromium, "chromium is not on PATH");
});

async function projectWith(tests: string): Promise<Project> {
  const site = createServer((_, response) => response.setHeader("content-type", "text/html").end(PAGE));
  await new Promise<void>((resolve) => site.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void site.close());
  const use = {
    baseURL: `http://127.0.0.1:${(site.address() as AddressInfo).port}`,
    screenshot: "only-on-failure",
    trace: "retain-on-failure",
    launchOptions: {
      executablePath: chromium,
      args: [
        "--disable-gpu",
        "--disable-quic",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
      ],
      // Old versions of Playwright ask for a headless mode that Chromium no longer has.
      ignoreDefaultArgs: ["--headless=old"],
    },
  };
  use.launchOptions.args.push("--headless");
  const files = {
    "package.json": "{}",
    "playwright.config.js": `module.exports = ${JSON.stringify({ workers: 1, use })};`,
    "shop.spec.ts": `import { expect, test } from "@playwright/test";\n${tests}`,
  };
  return new Project(files, ["node"]);
}

test("gives the locator, the end of the call log, the trace and the screenshot", async () => {
  const project = await projectWith(source`
    test("pays", async ({ page }) => {
      await page.goto("/");
      await page.getByRole("button", { name: "Pay" }).click({ timeout: 2000 });
    });
    test("greets", async ({ page }) => {
      await page.goto("/");
      await expect(page.locator("h1")).toHaveText("Bar", { timeout: 1000 });
    });
  `);
  const server = await connect(project);
  const reply = await server.call("execute_tests");
  expect(reply.data).toMatchObject({ status: "failed", failed: 2, failures: [{ line: 4 }, { line: 8 }] });
  expectMentions(reply, "getByRole('button', { name: 'Pay' })", "intercepts pointer events", '"Cafe"', "trace.zip");

  const { content } = await server.client.callTool({ name: "details", arguments: { id: "shop.spec.ts::pays" } });
  expect(content).toContainEqual({ type: "image", mimeType: "image/png", data: expect.stringMatching(/^iVBOR/) });
});

test("leaves no browser behind after a timeout", async () => {
  const project = await projectWith(source`
    import { writeFileSync } from "node:fs";
    test("spins", async ({ browser, page }) => {
      await page.goto("/");
      const { processInfo } = await (await browser.newBrowserCDPSession()).send("SystemInfo.getProcessInfo");
      writeFileSync("pids.json", JSON.stringify(processInfo.map(({ id }) => id)));
      for (;;);
    });
  `);
  const reply = await (await connect(project)).call("execute_tests", { timeout: 15 });
  expect(reply.data.status).toBe("timeout");
  expectMentions(reply, "shop.spec.ts::spins");
  const pids: number[] = JSON.parse(project.read("pids.json"));
  expect(pids.length).toBeGreaterThan(1);
  expect(pids.filter(isRunning)).toEqual([]);
});
