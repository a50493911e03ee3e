import { delimiter, dirname } from "node:path";
import { findNewerPython } from "../../scripts/newer-python.mjs";
import { programIn, pythonEnvironment } from "../../scripts/toolchains.mjs";
import { withServer } from "../lib/mcp.mjs";
import { timed } from "../lib/timing.mjs";
import { pythonOf } from "./copy.mjs";

// It sets no upper bound on the MCP library, and does not start on version 2.
const requirements = ["mcp-pytest-runner==0.2.1", "mcp==1.30.0"];

const python = findNewerPython();

/** Markdown that explains empty peer cells, if there are any. */
export const peerNotes = python ? [] : ["The peer is skipped: it needs Python 3.12 or later, and none was found."];

/**
 * One timed call to mcp-pytest-runner, or undefined where it cannot be installed.
 * @param {string} root
 * @param {string} tool
 * @param {Record<string, unknown>} args
 */
export async function callPeer(root, tool, args) {
  if (!python) return undefined;
  const command = programIn(pythonEnvironment("mcp-pytest-runner", requirements, python), "mcp-pytest-runner");
  // It runs the `pytest` on PATH, which must be the project's own.
  const env = { PATH: `${dirname(pythonOf(root))}${delimiter}${process.env.PATH}` };
  return withServer({ command, cwd: root, env }, (server) => timed(() => server.call(tool, args)));
}
