// A small MCP server with state, to record conversations with. It speaks both protocol eras.
import { appendFileSync } from "node:fs";
import { inputRequired, ProtocolError, Server } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

const text = (value) => ({ content: [{ type: "text", text: value }] });
const json = (value) => ({ ...text(JSON.stringify(value)), structuredContent: value });
const SURE = { message: "Sure?", requestedSchema: { type: "object", properties: {} } };
const notes = [];

const READS = {
  echo: (args) => json(args),
  list: () => json({ notes }),
  refuse: () => ({ ...text("no such note"), isError: true }),
  raise: () => Promise.reject(new ProtocolError(-32602, "bad id")),
  big: () => json({ total: 50_000, rows: Array.from({ length: 50_000 }, (_, id) => ({ id })) }),
  login: () => text(`Your session is s3ss10n-4711, for the key ${process.env.NOTES_API_KEY}`),
  confirm: (_, { mcpReq }) =>
    mcpReq.inputResponses ? text("confirmed") : inputRequired({ inputRequests: { sure: inputRequired.elicit(SURE) } }),
  roots: async (_, __, server) => json(await server.listRoots()),
  die: () => process.exit(3),
  hang: () => new Promise(() => {}),
};
const WRITES = {
  add: ({ note }) => text(`note ${notes.push(note)}`),
  wipe() {
    appendFileSync("wiped", "");
    return text("wiped");
  },
};

function create() {
  const server = new Server(
    { name: "notes", version: "1" },
    { capabilities: { tools: {}, resources: {}, prompts: {} } },
  );
  server.setRequestHandler("tools/list", () => ({
    tools: Object.keys({ ...READS, ...WRITES }).map((name) => ({
      name,
      inputSchema: { type: "object" },
      annotations: name in READS ? { readOnlyHint: true } : undefined,
    })),
  }));
  server.setRequestHandler("tools/call", ({ params }, context) =>
    ({ ...READS, ...WRITES })[params.name](params.arguments ?? {}, context, server),
  );
  server.setRequestHandler("resources/read", ({ params: { uri } }) => {
    if (uri !== "notes://help") throw new ProtocolError(-32002, `there is no ${uri}`, { uri });
    return {
      contents: [
        { uri, text: "Add a note.\nList them." },
        { uri, blob: "AAAA" },
      ],
    };
  });
  server.setRequestHandler("prompts/get", ({ params }) => ({
    description: "A summary",
    messages: [{ role: "user", content: { type: "text", text: `Sum up ${params.arguments.day}` } }],
  }));
  return server;
}

console.error(`notes ${process.pid} is up`);
serveStdio(create);
