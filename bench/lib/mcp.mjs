import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { repository } from "../../scripts/dependencies.mjs";
import { environment } from "./command.mjs";

/** @typedef {{ text: string, json: string, fields: Record<string, unknown> }} Reply */
/** @typedef {{ pid: number, call: (tool: string, args?: Record<string, unknown>) => Promise<Reply> }} Server */
/** @typedef {{ command: string, args?: string[], cwd: string, env?: Record<string, string> }} Launch */

export const executable = join(repository, "dist", "assay.js");

/** Seconds. Far above any measured run, so that no time limit shapes a figure. */
export const patience = 900;

/**
 * Runs `work` with a client connected to a stdio server.
 * @template T
 * @param {Launch} launch
 * @param {(server: Server) => Promise<T>} work
 */
export async function withServer(launch, work) {
  const transport = new StdioClientTransport({ ...launch, env: { ...environment, ...launch.env } });
  const client = new Client({ name: "assay-bench", version: "1" });
  try {
    await client.connect(transport);
    return await work({
      pid: Number(transport.pid),
      async call(name, args = {}) {
        // The client outwaits the server, whose own timeout is a reply worth seeing.
        const result = await client.callTool({ name, arguments: args }, { timeout: 2 * patience * 1000 });
        const fields = /** @type {Reply["fields"] | undefined} */ (result.structuredContent);
        return {
          text: result.content.map((part) => (part.type === "text" ? part.text : "")).join("\n"),
          json: fields ? JSON.stringify(fields) : "",
          fields: fields ?? {},
        };
      },
    });
  } finally {
    await client.close();
  }
}

/**
 * The built server, with its stored runs kept beside the project copy.
 * @param {string} root
 * @param {string[]} flags
 * @returns {Launch}
 */
export const assay = (root, ...flags) => ({
  command: process.execPath,
  args: [executable, "serve", ...flags],
  cwd: root,
  env: { ASSAY_PROJECT_DIR: root, XDG_CACHE_HOME: `${root}-cache` },
});
