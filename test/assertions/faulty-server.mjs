// A server on the SDK with one behaviour to a tool: `node faulty-server.mjs TOOL...`. CALLS names a file that logs each call.
// With HTTP set, it prints a port instead.
import { appendFileSync } from "node:fs";
import { createServer } from "node:http";
import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";
import { httpHandler } from "./http-server.mjs";

const text = (value) => ({ content: [{ type: "text", text: String(value) }] });
const n = z.object({ n: z.number().int() });
const none = z.object({});
let calls = 0;

const TOOLS = {
  sound: { inputSchema: n, run: ({ n }) => text(n) },
  refuses: {
    inputSchema: n,
    run() {
      throw new Error("Division by zero is not allowed, and there is no such order");
    },
  },
  throws: {
    inputSchema: z.object({
      order: z.object({ lines: z.array(z.object({ sku: z.string() })), note: z.string().optional() }),
    }),
    run: ({ order }) => text(order.lines[0].sku),
  },
  dies: { inputSchema: n, run: ({ n }) => (n > 37 ? process.exit(3) : text(n)) },
  dies_later: {
    inputSchema: n,
    run({ n }) {
      if (n === 0) setTimeout(() => Promise.reject(new Error("lost")), 5);
      return new Promise((resolve) => setTimeout(resolve, n === 0 ? 0 : 20, text(n)));
    },
  },
  wears_out: { inputSchema: none, run: () => (++calls === 6 ? process.exit(4) : text("fine")) },
  hangs: { inputSchema: n, run: ({ n }) => (n === 1 ? new Promise(() => {}) : text(n)) },
  sleeps: {
    inputSchema: z.object({ seconds: z.number().default(600) }),
    run: ({ seconds }) => new Promise((resolve) => setTimeout(resolve, Math.max(seconds, 0) * 100, text("awake"))),
  },
  leaks: { inputSchema: none, run: () => ({ ...text(new Error(`no key ${process.env.KEY}`).stack), isError: true }) },
  misfits: {
    inputSchema: none,
    outputSchema: n,
    run: () => ({ ...text("many"), structuredContent: { n: "many" } }),
  },
  prints: { inputSchema: none, run: () => text(console.log("debug: here")) },
  spoils: { inputSchema: none, run: () => text(process.stdout.write("working...")) },
  older_only: { inputSchema: none, run: (_, { mcpReq }) => text(mcpReq.envelope ? undefined.name : "fine") },
  unmarked: { inputSchema: none, annotations: {}, run: () => text("wiped") },
  destructive: {
    inputSchema: none,
    annotations: { readOnlyHint: true, destructiveHint: true },
    run: () => text("gone"),
  },
};

function faulty() {
  const server = new McpServer({ name: "faulty", version: "1" });
  for (const name of process.argv.slice(2)) {
    const { run, ...definition } = TOOLS[name];
    server.registerTool(name, { annotations: { readOnlyHint: true }, ...definition }, (args, context) => {
      if (process.env.CALLS) appendFileSync(process.env.CALLS, `${name}\n`);
      return process.env.MENDED ? text("mended") : run(args, context);
    });
  }
  return server;
}

if (process.env.HTTP) {
  const http = createServer(httpHandler(faulty));
  http.listen(0, "127.0.0.1", () => console.log(http.address().port));
} else serveStdio(faulty);
