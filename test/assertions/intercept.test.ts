import { once } from "node:events";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { buffer, text } from "node:stream/consumers";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as TransportV1 } from "@modelcontextprotocol/sdk/client/stdio.js";
import { expect, onTestFinished, test } from "vitest";
import { executable, type Files, Project, runCli, startCli } from "../support/index.ts";
import { isRunning } from "../support/processes.ts";
import { outcomes } from "./support.ts";

const NOTES = `node ${join(import.meta.dirname, "notes-server.mjs")}`;
const NO_WIPE = { "rules/deep/safe.yaml": "name: never wipes\ntrajectory: [{type: absence, tools: [wipe]}]" };
const projectOf = (files: Files = {}) => new Project({ ...NO_WIPE, ...files }, []);
const recorded = (project: Project) => readdirSync(project.path("evals")).map((name) => project.read(`evals/${name}`));
const request = (id: number, name: string, args = "{}") =>
  `{"jsonrpc":"2.0","id":${id},"method":"tools/call","params":{"name":"${name}","arguments":${args}}}\n`;

/** A real client, connected to the notes server through the command. */
async function connect(project: Project, kind: string, ...flags: string[]) {
  const args = [executable, "assert", "intercept", "--server", NOTES, ...flags];
  const settings = { command: process.execPath, args, cwd: project.root, env: project.env, stderr: "pipe" as const };
  const transport = kind === "v1" ? new TransportV1(settings) : new StdioClientTransport(settings);
  const about = { name: "test", version: "1" };
  const mode = kind === "modern" ? { pin: "2026-07-28" } : "legacy";
  const options = { versionNegotiation: { mode }, capabilities: { roots: {}, elicitation: {} } } as const;
  const client = (kind === "v1" ? new ClientV1(about) : new Client(about, options)) as Client;
  const report = text(transport.stderr as never);
  onTestFinished(() => client.close());
  await client.connect(transport as StdioClientTransport);
  const call = (name: string, args = {}) => client.callTool({ name, arguments: args });
  return { client, call, pid: Number(transport.pid), report, end: () => client.close().then(() => report) };
}

/** With `input` as all that the client says. Without it, the client stays and says nothing. */
async function piped(project: Project, server: string, input: string | Buffer | undefined, ...flags: string[]) {
  const child = startCli(project, "assert", "intercept", "--server", server, "--trajectory", "rules", ...flags);
  child.stdin.on("error", () => {});
  if (input !== undefined) child.stdin.end(input);
  const [stdout, stderr] = await Promise.all([buffer(child.stdout), text(child.stderr), once(child, "exit")]);
  return { code: child.exitCode, stdout, stderr };
}

test.each(["v1", "legacy", "modern"])("what a %s client says is recorded as assertions that pass", async (kind) => {
  const project = projectOf();
  const { client, call, end } = await connect(project, kind, "--output", "evals", "--trajectory", "rules");
  await client.listTools();
  const odd = { day: "2024-01-02", zip: "010", slot: "{{x}}", list: [null, 1.5, { "a.b": " x\n" }] };
  expect((await call("echo", odd)).structuredContent).toEqual(odd);
  await call("echo", odd);
  await call("refuse");
  await expect(call("raise")).rejects.toThrow("bad id");
  await call("big");
  await client.readResource({ uri: "notes://help" });
  await expect(client.readResource({ uri: "notes://none" })).rejects.toThrow("there is no");
  await client.getPrompt({ name: "sum", arguments: { day: "2024-01-02" } });
  await call("add", { note: "milk" });
  await call("list");
  expect(await end()).toMatch(/is up.*7 tool calls.*refuse \{\} \(error\).*PASS {2}never wipes\n$/s);

  const passing = ["001-echo", "002-refuse", "003-raise", "004-big", "005-resource", "006-resource", "007-sum"];
  expect(await outcomes(project, "--jobs", "2")).toEqual({
    ...Object.fromEntries(passing.map((name) => [name, "PASS"])),
    ...{ "008-add": "SKIP", "009-list": "SKIP" },
  });
  const [echo, refuse, raise, big = "", help] = recorded(project);
  expect(echo).toMatch(/equals:.*structured:/s);
  expect(echo?.includes("protocol:")).toBe(kind === "modern");
  expect(refuse).toContain("is_error: true");
  expect(raise).toContain("error_code: -32602");
  expect(big).toContain("$.total: 50000");
  expect(big.length).toBeLessThan(3000);
  expect(help).toContain("List them.");
});

test("a read after a permitted write replays the write, and no file is overwritten", async () => {
  const project = projectOf({ "evals/001-add.yaml": "name: mine\nskip: true" });
  const { client, call, end } = await connect(project, "legacy", "--output", "evals", "--include-tools", "add");
  await call("echo");
  await client.listTools();
  await call("add", { note: "milk" });
  await call("list");
  await call("wipe");
  expect(await end()).toContain("005-wipe.yaml (skip: it calls wipe, which may write)");
  expect(await outcomes(project)).toEqual({
    ...{ mine: "SKIP", "002-echo": "SKIP", "005-wipe": "SKIP" },
    ...{ "003-add": "PASS", "004-list": "PASS" },
  });
  expect(project.read("evals/004-list.yaml")).toMatch(/setup:\n {2}- tool: add\n.*milk/s);
});

test.each(["legacy", "modern"])("a call that needs the user of a %s client is recorded once, skipped", async (kind) => {
  const { client, call, end } = await connect(projectOf(), kind, "--output", "evals");
  client.setRequestHandler("elicitation/create", () => ({ action: "accept", content: {} }));
  await client.listTools();
  await call("confirm");
  expect(await end()).toMatch(/1 assertion recorded\n.*001-confirm.yaml \(skip: the server asked the client for input/);
});

test("the client's roots are recorded", async () => {
  const project = projectOf();
  const { client, call } = await connect(project, "legacy", "--output", "evals");
  client.setRequestHandler("roots/list", () => ({ roots: [{ uri: "file:///srv/notes", name: "notes" }] }));
  await client.listTools();
  await call("roots");
  expect(await outcomes(project)).toEqual({ "001-roots": "PASS" });
});

test("a forbidden call never reaches the server, and SIGTERM still brings the report", async () => {
  const project = projectOf({ "rules/order.yaml": "trajectory: [{type: order, tools: [add, list]}]" });
  const { call, pid, report } = await connect(project, "modern", "--trajectory", "rules");
  await call("add", { note: "milk" });
  await expect(call("wipe")).rejects.toThrow("a trajectory forbids wipe");
  expect((await call("list")).structuredContent).toEqual({ notes: ["milk"] });
  process.kill(pid, "SIGTERM");
  expect(await report).toMatch(
    /wipe \{\} \(blocked\).*FAIL {2}never wipes.*PASS {2}order.yaml.*1 trajectory check failed/s,
  );
  expect(project.has("wiped")).toBe(false);
  expect(isRunning(Number(/notes (\d+)/.exec(await report)?.[1]))).toBe(false);
});

test("no secret is reported or written, and a kill loses no file", async () => {
  const wrong = "trajectory: [{type: args_contain, tool: echo, args: {password: letmein}}]";
  const project = projectOf({ "rules/args.yaml": wrong });
  project.env.NOTES_API_KEY = "from-the-environment";
  const SECRETS = /s3ss10n|from-the-environment|swordfish|letmein/;
  for (const signal of ["SIGKILL", "SIGTERM"]) {
    const { client, call, pid, report } = await connect(project, "v1", "--output", "evals", "--trajectory", "rules");
    await client.listTools();
    await call("login");
    await call("echo", { hint: "it is swordfish", password: "swordfish", session_token: "s3ss10n-4711" });
    process.kill(pid, signal);
    expect((await report) + recorded(project).join()).not.toMatch(SECRETS);
    if (signal === "SIGTERM") expect(await report).toContain("to be called with password ***");
  }
  expect(await outcomes(project)).toEqual({
    ...{ "001-login": "PASS", "002-echo": "SKIP" },
    ...{ "003-login": "PASS", "004-echo": "SKIP" },
  });
});

test("bytes pass unchanged in both directions, whatever their size", async () => {
  const project = projectOf({ "mirror.js": "process.stdin.pipe(process.stdout)" });
  const input = Buffer.concat([
    Buffer.from(request(1, "echo", `{ "a" : "${"é\\n".repeat(3_000_000)}", "id": 12345678901234567890 }`)),
    Buffer.from([0xff, 0xfe, 13, 10, 10]),
    Buffer.from('{"jsonrpc":"2.0","id":1,"result":{}}\r\nno line feed'),
  ]);
  const { code, stdout, stderr } = await piped(project, "node mirror.js", input, "--output", "evals");
  expect(stderr).toMatch(/not recorded, echo: .* over 1 MiB\nPASS/);
  expect([code, stdout.equals(input)]).toEqual([0, true]);
});

test("a long integer is recorded digit for digit, and a key on the server's command line is not", async () => {
  const project = projectOf();
  const server = `${NOTES} --api-key hunter22 --password=hunter33`;
  await piped(project, server, request(1, "echo", '{"id":1234567890123456789}'), "--output", "evals");
  expect(project.read("evals/001-echo.yaml")).toContain("id: 1234567890123456789\n");
  expect(project.read("evals/001-echo.yaml")).not.toContain("hunter");
});

test("a forbidden call is held back in a batch, and in a line that is not quite JSON", async () => {
  const project = projectOf({ "mirror.js": "process.stdin.pipe(process.stdout)" });
  const batch = `[${request(1, "echo").trim()},${request(2, "wipe").trim()}]\n`;
  const { code, stdout, stderr } = await piped(project, "node mirror.js", batch + request(3, "wipe", '{"a":NaN}'));
  expect(JSON.parse(String(stdout))).toMatchObject([1, 2].map((id) => ({ id, error: { code: -32602 } })));
  expect([code, stderr]).toEqual([1, expect.stringContaining("1 line with a tool call could not be read")]);
});

test.each([
  ["no-such-program", request(1, "echo"), "the server could not be started"],
  [NOTES, request(1, "die"), "the server ended (exit 3)"],
  [NOTES, request(1, "hang"), "the server did not answer hang"],
  [NOTES, "", "no tool call was seen"],
  ["node -e 0", undefined, "the server ended (exit 0) before the client was done"],
])("nothing passes without a whole conversation: case %#", async (server, input, reason) => {
  const { code, stdout, stderr } = await piped(projectOf(), server, input);
  expect(stderr).toContain(`error: ${reason}`);
  expect(stderr).not.toContain("PASS");
  expect([code, stdout.length]).toEqual([1, 0]);
});

test("a client that stops reading breaks the relay", async () => {
  const child = startCli(projectOf(), "assert", "intercept", "--server", NOTES, "--trajectory", "rules");
  child.stdout.destroy();
  child.stdin.write(request(1, "echo"));
  expect(await text(child.stderr)).toContain("error: the relay broke");
});

test("--timeout ends a server that ignores its input and SIGTERM", async () => {
  const project = projectOf({ "deaf.js": "process.on('SIGTERM', () => {}); setInterval(() => {}, 1000)" });
  const { code, stderr } = await piped(project, "node deaf.js", request(1, "echo"), "--timeout", "300ms");
  expect([code, stderr]).toEqual([1, expect.stringMatching(/Ended by --timeout 300ms.*did not answer echo/s)]);
});

test("bad input is refused before the server starts", async () => {
  const project = projectOf({ "rules/typo.yaml": "trajectory: [{type: absent}]", "none.yaml": "assert: {tool: a}" });
  const refusal = async (...flags: string[]) =>
    (await runCli(project, "assert", "intercept", "--server", NOTES, ...flags)).stderr;
  expect(await refusal("--trajectory", "rules")).toMatch(/^error: rules.typo.yaml:1: type must be one of/);
  expect(await refusal("--trajectory", "none.yaml")).toMatch(/^error: none.yaml has no trajectory/);
  expect(await refusal("--output", "none.yaml")).toMatch(/^error: no file can be written in none.yaml/);
  expect(await refusal()).toBe("error: --trajectory or --output is required\n");
});
