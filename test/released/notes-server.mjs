// The server that the stored assertions were made from. NOTES_CHANGED alters what each tool answers.
import { createInterface } from "node:readline";

const changed = Boolean(process.env.NOTES_CHANGED);
const TEXT = { type: "object", properties: { text: { type: "string" } }, required: ["text"] };
const COUNT = { type: "object", properties: { to: { type: "integer" } }, required: ["to"] };
const tools = [
  { name: "echo", inputSchema: TEXT, annotations: { readOnlyHint: true } },
  { name: "count", inputSchema: COUNT, annotations: { readOnlyHint: true } },
  { name: "locked", inputSchema: { type: "object" }, annotations: { readOnlyHint: true } },
  { name: "erase", inputSchema: { type: "object" }, annotations: { destructiveHint: true } },
];

/** @param {{ name: string, arguments?: object }} call */
function answer({ name, arguments: given = {} }) {
  const text = `${name} «${JSON.stringify(given)}»\n${changed && name !== "locked" ? "changed" : "done"}`;
  return { content: [{ type: "text", text }], isError: (name === "locked") !== changed };
}

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) continue;
  const greeting = {
    protocolVersion: "2025-11-25",
    capabilities: { tools: {} },
    serverInfo: { name: "notes", version: "1" },
  };
  const result = method === "initialize" ? greeting : method === "tools/list" ? { tools } : answer(params);
  console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
}
