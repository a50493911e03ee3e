import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { parseXml } from "@rgrove/parse-xml";
import { expect, onTestFinished, test } from "vitest";
import type { AuditReport, FuzzReport } from "../../src/model/probe-results.ts";
import { Project, runCli, source } from "../support/index.ts";
import { outcomes, SHOP, suiteOf } from "./support.ts";

const FAULTY = join(import.meta.dirname, "faulty-server.mjs");
const faulty = (...tools: string[]) => ["--server", ["node", FAULTY, ...tools].join(" ")];

async function reportOf<Report>(project: Project, ...args: string[]): Promise<Report & { code: number | null }> {
  const { code, stdout, stderr } = await runCli(project, "assert", ...args, "--json");
  if (!stdout) throw new Error(stderr);
  return { ...JSON.parse(stdout), code };
}
const audit = (project: Project, ...args: string[]) => reportOf<AuditReport>(project, "audit", ...args);
const fuzz = (project: Project, ...args: string[]) => reportOf<FuzzReport>(project, "fuzz", "--seed=1", ...args);
const verdicts = ({ results }: AuditReport) =>
  Object.fromEntries(results.map(({ tool, status, fault }) => [tool, fault ?? status]));
const failures = ({ tools }: FuzzReport) =>
  Object.fromEntries(
    tools.map(({ tool, failures = [] }) => [tool, failures.map(({ fault, args }) => ({ fault, args }))]),
  );

test("audit tells each kind of fault from a result and from a refusal, and goes on after it", async () => {
  const wanted = {
    hangs: "hang",
    leaks: "leaked_stack",
    misfits: "output_schema",
    spoils: "invalid_answer",
    prints: "stray_output",
    older_only: "exception",
    refuses: "refused",
    sleeps: "healthy",
    sound: "healthy",
    unmarked: "skipped",
  };
  const report = await audit(new Project({}, []), ...faulty(...Object.keys(wanted)), "--timeout=4s");
  expect(verdicts(report)).toEqual(wanted);
  expect(report).toMatchObject({
    ...{ code: 1, server: "faulty", tool_count: 10, score: 25, left_out: ["unmarked"] },
    protocols: { legacy: "2025-11-25", modern: "2026-07-28" },
  });
  expect(report.results[5]?.detail).toMatch(/^only in protocol 2026-07-28: .*Cannot read properties/);
});

test("a server with nothing callable, or with only refusals, gets no score", async () => {
  const project = new Project({}, []);
  expect(await audit(project, ...faulty("unmarked"))).toMatchObject({ code: 1, score: null });
  expect(await audit(project, ...faulty("refuses"))).toMatchObject({ code: 1, score: null });
  expect(await fuzz(project, ...faulty("refuses"))).toMatchObject({ code: 0, tools: [{ passed: 50, answered: 0 }] });
  expect(await fuzz(project, ...faulty("unmarked"))).toMatchObject({ code: 1, left_out: ["unmarked"] });
});

test("a banner is the server's fault, and a server of the newer era alone is audited", async () => {
  expect(await audit(new Project({}, []), "--server", `node ${SHOP} modern`)).toMatchObject({
    code: 1,
    score: 66,
    problems: [{ kind: "stray_output", message: expect.stringContaining("Welcome to the shop") }],
    protocols: { legacy: null, modern: "2026-07-28" },
  });
});

test.for([["audit"], ["fuzz", "--runs=2"], ["init"]])("%s calls what may write only when told to", async (command) => {
  const called = async (...flags: string[]) => {
    const project = new Project({ calls: "" }, []);
    project.env.CALLS = project.path("calls");
    const { stdout, stderr } = await runCli(
      project,
      "assert",
      ...command,
      ...faulty("sound", "unmarked", "destructive"),
      ...flags,
    );
    return { tools: [...new Set(project.read("calls").match(/\w+/g))].sort(), said: stdout + stderr };
  };
  expect(await called()).toEqual({
    tools: ["sound"],
    said: expect.stringContaining("readOnlyHint: unmarked, destructive."),
  });
  expect((await called("--include-tools=unmarked")).tools).toEqual(["sound", "unmarked"]);
  expect((await called("--include-writes")).tools).toEqual(["destructive", "sound", "unmarked"]);
  expect(await called("--include-tools=unmarkd")).toEqual({
    tools: [],
    said: expect.stringContaining('no tool "unmarkd"'),
  });
});

test("fuzz gives one shrunk failure for each bug, and files that fail until it is mended", async () => {
  const project = new Project({}, []);
  const server = faulty("dies", "throws", "dies_later", "refuses", "sleeps", "sound");
  const report = await fuzz(project, ...server, "--runs=30", "--output=evals", "--junit=j.xml", "--markdown=m.md");
  expect(failures(report)).toEqual({
    // How far a death is shrunk depends on how many restarts fit in the time.
    dies: [{ fault: "died", args: { n: expect.toSatisfy((n) => n > 37 && n <= 100) } }],
    throws: [{ fault: "exception", args: { order: { lines: [] } } }],
    dies_later: [{ fault: "died", args: { n: 0 } }],
    ...{ refuses: [], sleeps: [], sound: [] },
  });
  expect(report).toMatchObject({ code: 1, summary: { total_failures: 3, crashes: 3, timeouts: 0 } });
  expect(report.tools[3]?.warnings).toEqual([expect.stringContaining("refused every input")]);
  expect(parseXml(project.read("j.xml")).root?.text).toContain("the server ended (exit 3)");
  expect(project.read("m.md")).toContain("| sound | 30 | 30 | 0 |");

  const statuses = async () => Object.values(await outcomes(project)).map((outcome) => outcome.slice(0, 4));
  expect(await statuses()).toEqual(["FAIL", "FAIL", "FAIL"]);
  project.env.MENDED = "1";
  expect(await statuses()).toEqual(["PASS", "PASS", "PASS"]);
});

test("a death that no one input causes is reported as such, and is not saved", async () => {
  const project = new Project({ "evals/keep": "" }, []);
  const report = await fuzz(project, ...faulty("wears_out"), "--runs=8", "--output=evals");
  expect(report).toMatchObject({ code: 1, tools: [{ failures: [{ fault: "died", unconfirmed: true }] }] });
  expect(readdirSync(project.path("evals"))).toEqual(["keep"]);
});

test("a server that accepts what its schema forbids is a warning, and a failure with --strict", async () => {
  const project = new Project({}, []);
  const lax = ["--server", `node ${SHOP}`, "--tool=echo"];
  expect((await fuzz(project, ...lax)).tools).toMatchObject([
    { passed: 50, warnings: [expect.stringContaining("missing required: say")] },
  ]);
  expect(failures(await fuzz(project, ...lax, "--strict"))).toEqual({
    echo: [{ fault: "accepted_invalid", args: {} }],
  });
});

test("over HTTP, a header stays secret, and a server that does not come back ends the run", async () => {
  const env = { ...process.env, HTTP: "1", KEY: "hunter22" };
  const server = spawn(process.execPath, [FAULTY, "leaks", "dies", "sound"], {
    env,
    stdio: ["ignore", "pipe", "inherit"],
  });
  onTestFinished(() => void server.kill());
  const url = `http://127.0.0.1:${String(await once(server.stdout, "data")).trim()}/`;
  const project = new Project({}, []);
  const report = await fuzz(project, "--server", url, "--headers", "Authorization=Bearer hunter22", "--output=evals");
  expect(report).toMatchObject({
    code: 1,
    tools: [
      { failures: [{ detail: expect.stringContaining("no key ***") }] },
      { failures: [{ fault: "died", count: 1 }] },
    ],
    problems: [{ message: expect.stringContaining("Not reached: sound") }],
  });
  const saved = readdirSync(project.path("evals")).map((file) => project.read(`evals/${file}`));
  expect(JSON.stringify([report, saved])).not.toContain("hunter22");
});

test("the reference filesystem server is given paths in its fixture, and passes", async () => {
  const project = new Project({ "data/notes/a.txt": "hello" }, ["servers"]);
  const server = ["--server", "node_modules/.bin/mcp-server-filesystem {{fixture}}", "--fixture=data"];
  const report = await audit(project, ...server);
  expect(new Set(Object.values(verdicts(report)))).toEqual(new Set(["healthy", "skipped"]));
  expect(await fuzz(project, ...server)).toMatchObject({ code: 0, summary: { total_runs: 500, total_failures: 0 } });
});

test("a server that ignores the newer greeting is of the older era, and its text is no workflow command", async () => {
  const script = source`
    require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
      const { id, method } = JSON.parse(line);
      const result = {
        initialize: { protocolVersion: "2024-11-05", capabilities: { tools: {} }, serverInfo: { name: "::error::old", version: "1" } },
        "tools/list": { tools: [{ name: "a", inputSchema: { type: "object" }, annotations: { readOnlyHint: true } }] },
        "tools/call": { content: [] },
      }[method];
      if (result) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
    });
  `;
  const project = new Project({ "old.cjs": script }, []);
  project.env.GITHUB_ACTIONS = "true";
  expect(await runCli(project, "assert", "audit", "--server", "node old.cjs")).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^\\::error::old: 1 tool, .* Protocol 2024-11-05, not the newer era/),
  });
});

test("a Python print is seen at its own call, though the user's Python would hold it back", async () => {
  const script = source`
    import json, os, sys
    for line in sys.stdin:
        message = json.loads(line)
        tools = [{"name": "a", "inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": True}}]
        hello = {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": {"name": "p", "version": "1"}}
        result = {"initialize": hello, "tools/list": {"tools": tools}, "tools/call": {"content": []}}.get(message["method"])
        if message["method"] == "tools/call":
            print("debug", os.environ["SHOP_API_KEY"])
        if result:
            os.write(1, json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": result}).encode() + b"\n")
  `;
  const project = new Project({ "p.py": script });
  project.env.SHOP_API_KEY = "inherited-1234";
  const report = await fuzz(
    project,
    "--server",
    ".venv/bin/python p.py --password swordfish1",
    "--runs=2",
    "--output=evals",
  );
  expect(report.tools[0]?.failures).toMatchObject([
    { fault: "stray_output", detail: expect.stringContaining("debug ***") },
  ]);
  expect(project.read(report.tools[0]?.failures?.[0]?.file ?? "")).not.toContain("swordfish1");
  expect(Object.values(await outcomes(project))).toEqual([expect.stringMatching(/^FAIL .*stray text/s)]);
});

test("a saved file fails for an answer that is late, and for a fixture that is not given", async () => {
  const call = (block: string) =>
    `server: {command: node, args: [${JSON.stringify(FAULTY)}, sleeps]}\nassert: {tool: sleeps, ${block}}`;
  const project = suiteOf({
    "late.yaml": call("args: {seconds: 3}, expect: {answers_within: 100ms}"),
    "path.yaml": call('args: {seconds: "{{fixture}}/a"}, expect: {no_fault: true}'),
  });
  expect(await outcomes(project)).toEqual({
    "late.yaml": expect.stringContaining("FAIL expected an answer within 100ms"),
    "path.yaml": "FAIL the arguments hold {{fixture}}, which needs --fixture",
  });
});

test.for([
  [400, '{"jsonrpc":"2.0","id":null,"error":{"code":-32602,"message":"no"}}', 0, "0 faults"],
  [500, "oops", 1, "HTTP 500: oops"],
  [429, "slow down", 1, "let no more be checked"],
] as const)("fuzz takes HTTP %i for what it is", async ([status, body, code, said]) => {
  const results = {
    initialize: { protocolVersion: "2025-11-25", capabilities: { tools: {} }, serverInfo: { name: "h", version: "1" } },
    "tools/list": { tools: [{ name: "a", inputSchema: { type: "object" }, annotations: { readOnlyHint: true } }] },
  };
  const server = createServer(async (request, response) => {
    const { id, method } = JSON.parse((await text(request)) || "{}");
    const result = Reflect.get(results, method);
    response.writeHead(result ? 200 : id ? status : method ? 202 : 405, { "content-type": "application/json" });
    response.end(result ? JSON.stringify({ jsonrpc: "2.0", id, result }) : id && body);
  }).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const url = `http://127.0.0.1:${Object(server.address()).port}/`;
  const ended = await runCli(new Project({}, []), "assert", "fuzz", "--server", url, "--runs=3");
  expect([ended.code, ended.stdout + ended.stderr]).toEqual([code, expect.stringContaining(said)]);
});
