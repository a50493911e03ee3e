import { join } from "node:path";
import { nodeModules } from "../../scripts/toolchains.mjs";
import { withServer } from "../lib/mcp.mjs";
import { timed } from "../lib/timing.mjs";

const packages = ["@djankies/vitest-mcp@0.5.1", "vitest@4.1.12"];

/**
 * One timed run of the Vitest tests under `src` by @djankies/vitest-mcp, which refuses the root as a target.
 * @param {string} root
 */
export function callPeer(root) {
  const entry = join(nodeModules("vitest-mcp", packages), "@djankies", "vitest-mcp", "dist", "index.js");
  return withServer({ command: process.execPath, args: [entry], cwd: root }, async (server) => {
    await server.call("set_project_root", { path: root });
    return timed(() => server.call("run_tests", { target: "src" }));
  });
}
