// What a client pays before its first call: the wait for the handshake, and the tool list.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { environment } from "../lib/command.mjs";
import { executable } from "../lib/mcp.mjs";
import { atMost, ratioWithRange, table, whole } from "../lib/table.mjs";
import { paired } from "../lib/timing.mjs";
import { tokens } from "../lib/tokens.mjs";

const HELLO = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "assay-bench", version: "1" } };

/** @param {string[]} args */
const node = (...args) => spawn(process.execPath, args, { env: environment });

/**
 * By hand, so that no client's own start is in the time.
 * @param {ReturnType<typeof node>} server
 * @param {string} method
 * @param {object} params
 */
async function ask(server, method, params) {
  server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: 1, method, params })}\n`);
  return JSON.parse(String(await once(server.stdout, "data"))).result;
}

/** @type {import("../lib/section.mjs").Section} */
export async function start(bench) {
  /** @type {ReturnType<typeof node>[]} */
  const servers = [];
  const timing = await paired(
    bench.pairs * 7,
    () => once(node("-e", "0"), "exit"),
    async () => {
      const server = node(executable);
      servers.push(server);
      await ask(server, "initialize", HELLO);
      return server;
    },
  );
  /** @type {{ tools: Record<string, unknown>[] }} */
  const { tools } = await ask(timing.assay.value, "tools/list", {});
  for (const server of servers) server.stdin.end();
  const cost = tokens(
    JSON.stringify(tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema }))),
  );
  const row = {
    "`node -e 0`": `${whole(timing.native.seconds * 1000)} ms`,
    "To the handshake": `${whole(timing.assay.seconds * 1000)} ms`,
    Ratio: ratioWithRange(timing),
    Target: atMost(timing.ratio, 3.5),
  };
  return [table([row]), table([{ Tools: String(tools.length), Tokens: whole(cost), Target: atMost(cost, 1800) }])];
}
