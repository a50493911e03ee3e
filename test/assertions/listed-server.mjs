// Offers the tools in tools.json. Each answers as its name says, and each call is noted in calls.txt.
import { appendFileSync, readFileSync } from "node:fs";
import { Server } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

/** @param {unknown} value */
const text = (value) => ({ content: [{ type: "text", text: String(value) }] });
let calls = 0;
/** @type {Record<string, () => any>} */
const ANSWERS = {
  large: () => text("x".repeat(3 * 1024)),
  count: () => text(++calls),
  die: () => process.exit(3),
  refuse: () => ({ ...text("no such order"), isError: true }),
};

serveStdio(() => {
  const server = new Server({ name: "listed", version: "1" }, { capabilities: { tools: {} } });
  server.setRequestHandler("tools/list", () => ({ tools: JSON.parse(readFileSync("tools.json", "utf8")) }));
  server.setRequestHandler("tools/call", ({ params: { name } }) => {
    appendFileSync("calls.txt", `${name} `);
    return ANSWERS[name]?.() ?? text("done");
  });
  return server;
});
