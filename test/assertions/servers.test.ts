import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { source } from "../support/index.ts";
import { isRunning } from "../support/processes.ts";
import { echo, outcomes, SHOP, shop, suiteOf } from "./support.ts";

const LOGS =
  "assert_logging: {set_level: info, tool: restock, expect: {contains_data: ['shelf:4'], equals: restocked}}";
const PROGRESS = "assert: {tool: restock, capture_progress: true, expect: {min_progress: 1}}";

async function listening(mode: string): Promise<string> {
  const server = spawn(process.execPath, [SHOP, mode], { stdio: ["ignore", "pipe", "inherit"] });
  onTestFinished(() => void server.kill());
  return `http://127.0.0.1:${String(await once(server.stdout, "data")).trim()}/`;
}

test("every transport and both protocol eras carry calls, logs and progress", async () => {
  const [http, sse] = await Promise.all([listening("http"), listening("sse")]);
  const servers = {
    stdio: shop("noisy"),
    "only-modern": shop("modern"),
    http: `server: {transport: HTTP, url: "${http}"}\n`,
    "http-modern": `server: {transport: http, url: "${http}", protocol: 2026-07-28}\n`,
    sse: `server: {transport: sse, url: "${sse}"}\n`,
  };
  const files = Object.entries(servers).flatMap(([name, server]) => [
    [`${name}-logs.yaml`, server + LOGS],
    [`deep/er/${name}-progress.yml`, server + PROGRESS],
  ]);
  const results = await outcomes(suiteOf(Object.fromEntries(files)));
  expect(Object.entries(results).filter(([, outcome]) => outcome !== "PASS")).toEqual([]);
  expect(Object.keys(results)).toHaveLength(10);
});

test("env and headers arrive, and never appear in a report", async () => {
  const wrong = "assert: {tool: secrets, expect: {equals: other}}";
  const project = suiteOf({
    "env.yaml": shop("stdio", ", env: {SHOP_KEY: $KEY}") + wrong,
    "dies.yaml": `${shop("stdio", ", env: {SHOP_KEY: literal-key}")}assert: {tool: die}`,
    "header.yaml": `server: {transport: http, url: "${await listening("http")}", headers: {Authorization: Bearer $KEY}}\n${wrong}`,
  });
  project.env.KEY = "hunter22";
  expect(await outcomes(project)).toEqual({
    "dies.yaml":
      "FAIL the server ended (exit 3)\nstray text on stdout: Welcome to the shop\nserver stderr: starting\nout of stock, key ***",
    "env.yaml":
      'FAIL expected exactly "other"\ngot: *** \nstray text on stdout: Welcome to the shop\nserver stderr: starting',
    "header.yaml": 'FAIL expected exactly "other"\ngot: undefined ***',
  });
});

test("structured content, pages and subscriptions are checked", async () => {
  const price = (value: string, wanted: string) =>
    `${shop()}assert: {tool: price, args: {price: ${value}}, expect: {${wanted}}}`;
  const watch = (uri: string) => `${shop()}assert_resources: {subscribe: "${uri}", expect_notification: true}`;
  const pages = '{"resources":[{"uri":"shop://first","name":"a\\u003cb"},{"uri":"shop://second","name":"a\\u003cb"}]}';
  const project = suiteOf({
    "fits.yaml": price("2", "structured: {$.price: 2}, matches_output_schema: true"),
    "typed.yaml": price('"2"', "structured: {$.price: 2}"),
    "unfit.yaml": price("cheap", "matches_output_schema: true"),
    "pages.yaml": `${shop()}assert_resources: {list: {}, expect: {equals: '${pages}'}}`,
    "updated.yaml": watch("shop://busy"),
    "quiet.yaml": watch("shop://idle"),
  });
  expect(await outcomes(project, "--jobs", "2")).toEqual({
    "fits.yaml": "PASS",
    "typed.yaml": expect.stringContaining('FAIL expected 2 at $.price of structuredContent\ngot: "2"'),
    "unfit.yaml": expect.stringMatching(/^FAIL .*output schema\ngot: .*must be number/),
    "pages.yaml": "PASS",
    "updated.yaml": "PASS",
    "quiet.yaml": expect.stringContaining("FAIL expected an update of shop://idle"),
  });
});

test("a server started through a launcher ends with its children, at a timeout too", async () => {
  const launcher = `server: {command: sh, args: [-c, 'node "$0"; true', ${JSON.stringify(SHOP)}]}\n`;
  const project = suiteOf({ "hangs.yaml": `${launcher}timeout: 4s\nassert: {tool: hang, args: {pids: pids.txt}}` });
  expect((await outcomes(project))["hangs.yaml"]).toContain("FAIL timed out after 4 s");
  expect(project.read("pids.txt").split(" ").map(Number).map(isRunning)).toEqual([false, false]);
});

test("under reuse, a server is shared, the fixture is fresh and a crash fails only its own assertion", async () => {
  const count = (n: number) =>
    `${shop()}assert: {tool: count, expect: {equals: ${n}, file_not_exists: ["{{fixture}}/new"]}}`;
  const project = suiteOf({
    "fixtures/data.yaml": "not: an assertion",
    "1.yaml": `${shop()}setup: [{tool: count}]\nassert: {tool: ../write, args: {path: "{{fixture}}/new"}}`,
    "2a.yaml": count(1),
    "2b.yaml": count(2),
    "3.yaml": `${shop()}assert: {tool: die}`,
    "4.yaml": count(1),
  });
  const results = await outcomes(project, "--reuse-server", "--fixture", "evals/fixtures");
  expect(Object.values(results).map((outcome) => outcome.slice(0, 4))).toEqual([
    "PASS",
    "PASS",
    "PASS",
    "FAIL",
    "PASS",
  ]);
  expect(project.has("evals/fixtures/new")).toBe(false);
});

test("docker gets the image, the fixture and the names of the variables", async () => {
  // No Docker engine is assumed. This stand-in records its arguments and starts the command.
  const project = suiteOf({ "a.yaml": shop("stdio", ", docker: shop, env: {SHOP_KEY: hunter22}") + echo("hi") });
  project.write({ "bin/docker": '#!/bin/sh\necho "$@" > args.txt\nshift 8\nexec "$@"\n', "data/a": "" });
  chmodSync(project.path("bin/docker"), 0o755);
  project.env.PATH = `${project.path("bin")}:${project.env.PATH}`;
  expect(await outcomes(project, "--fixture", "data", "--docker", "other")).toEqual({ "a.yaml": "PASS" });
  expect(project.read("args.txt")).toBe(
    `run --rm -i -v ${project.path("data")}:${project.path("data")} -e SHOP_KEY shop node ${SHOP} stdio\n`,
  );
});

test("a server that writes null for what is absent is understood, and long integers stay exact", async () => {
  const script = source`
    require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
      const { id, method } = JSON.parse(line);
      const hello = { protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo: { name: "raw", version: "1" } };
      const answer = { isError: null, content: [{ type: "text", text: line, annotations: null }] };
      if (method === "tools/call") console.log(JSON.stringify({ jsonrpc: "2.0", method: "notifications/tools/list_changed", params: null }));
      if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, error: null, result: method === "initialize" ? hello : answer }));
    });
  `;
  const call = (wanted: string) =>
    `server: {command: node, args: [raw.cjs]}\nassert_notifications: {tool: a, args: {n: 1234567890123456789}, expect: {${wanted}}}`;
  const project = suiteOf({
    "exact.yaml": call("json_path: {params.arguments.n: 1234567890123456789}, contains: [':1234567890123456789']"),
    "near.yaml": call("json_path: {params.arguments.n: 1234567890123456788}"),
    "quiet.yaml": call("max_count: 0"),
  });
  project.write({ "raw.cjs": script });
  expect(await outcomes(project)).toEqual({
    "exact.yaml": "PASS",
    "near.yaml": expect.stringContaining("got: 1234567890123456789"),
    "quiet.yaml": expect.stringContaining("at most 0 notifications"),
  });
});
