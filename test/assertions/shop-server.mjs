// A small MCP server to assert against: `node shop-server.mjs [stdio|modern|http|sse]`. The last two print their port.
import { spawn } from "node:child_process";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { Server } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { httpHandler } from "./http-server.mjs";

const text = (value) => ({ content: [{ type: "text", text: String(value) }] });
const ANY = { type: "object" };
const PRICE = { type: "object", properties: { price: { type: "number" } }, required: ["price"] };
const READS = { readOnlyHint: true };
let calls = 0;
let header = "";

const TOOLS = {
  echo: {
    annotations: READS,
    inputSchema: { ...ANY, properties: { say: { type: "string" } }, required: ["say"] },
    run: ({ say }) => text(say),
  },
  price: { outputSchema: PRICE, run: ({ price }) => ({ ...text("priced"), structuredContent: { price } }) },
  count: { annotations: READS, run: () => text(++calls) },
  secrets: { run: () => text(`${process.env.SHOP_KEY} ${header.replace("Bearer ", "")}`) },
  "../write": { annotations: { readOnlyHint: false }, run: ({ path }) => text(writeFileSync(path, "written")) },
  die: {
    annotations: { destructiveHint: true },
    run() {
      console.error(`out of stock, key ${process.env.SHOP_KEY}`);
      process.exit(3);
    },
  },
  hang: {
    annotations: { destructiveHint: true },
    run({ pids }) {
      const stubborn = "process.on('SIGTERM', () => {}); setInterval(() => {}, 1000)";
      writeFileSync(pids, `${process.pid} ${spawn(process.execPath, ["-e", stubborn], { detached: true }).pid}`);
      return new Promise(() => {});
    },
  },
  async restock(_, { mcpReq }) {
    await mcpReq.log("info", { shelf: 4 });
    const progressToken = mcpReq._meta?.progressToken;
    if (progressToken !== undefined)
      await mcpReq.notify({ method: "notifications/progress", params: { progressToken, progress: 1 } });
    return text("restocked");
  },
};

function shop() {
  const server = new Server(
    { name: "shop", version: "1" },
    { capabilities: { tools: {}, logging: {}, resources: { subscribe: true } } },
  );
  server.setRequestHandler("tools/list", () => ({
    tools: Object.entries(TOOLS).map(([name, { inputSchema = ANY, outputSchema, annotations }]) => ({
      name,
      inputSchema,
      outputSchema,
      annotations,
    })),
  }));
  server.setRequestHandler("tools/call", ({ params }, context) =>
    (TOOLS[params.name].run ?? TOOLS[params.name])(params.arguments, context),
  );
  server.setRequestHandler("resources/list", ({ params }) => ({
    resources: [{ uri: `shop://${params?.cursor ?? "first"}`, name: "a<b", title: "left out" }],
    nextCursor: params?.cursor ? undefined : "second",
  }));
  server.setRequestHandler("resources/subscribe", ({ params }) => {
    if (params.uri === "shop://busy") setTimeout(() => server.sendResourceUpdated(params), 5);
    return {};
  });
  return server;
}

function listen(handle) {
  const http = createServer((request, response) => {
    header = request.headers.authorization ?? "";
    handle(request, response);
  });
  http.listen(0, "127.0.0.1", () => console.log(http.address().port));
}

const [mode = "stdio"] = process.argv.slice(2);
if (mode === "http") {
  listen(httpHandler(shop));
} else if (mode === "sse") {
  const { SSEServerTransport } = await import("@modelcontextprotocol/sdk/server/sse.js");
  let transport;
  listen((request, response) => {
    if (request.method === "POST") return transport.handlePostMessage(request, response);
    transport = new SSEServerTransport("/messages", response);
    return shop().connect(transport);
  });
} else {
  // More than a pipe holds, and a line that is no message.
  console.error("starting ".repeat(mode === "noisy" ? 50_000 : 1));
  console.log("Welcome to the shop");
  serveStdio(shop, mode === "modern" ? { legacy: "reject" } : {});
}
