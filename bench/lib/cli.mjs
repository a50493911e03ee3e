import { spawnSync } from "node:child_process";
import { environment } from "./command.mjs";
import { assay, executable } from "./mcp.mjs";

/**
 * A command's `--json` result, which unlike a reply has nothing cut.
 * @param {string} root
 * @param {string[]} args
 */
export function wholeResult(root, args) {
  const { stdout, stderr } = spawnSync(process.execPath, [executable, ...args, "--json"], {
    cwd: root,
    env: { ...environment, ...assay(root).env },
    encoding: "utf8",
    maxBuffer: Number.POSITIVE_INFINITY,
  });
  if (!stdout) throw new Error(`assay ${args.join(" ")} printed no result:\n${stderr}`);
  return JSON.parse(stdout);
}
