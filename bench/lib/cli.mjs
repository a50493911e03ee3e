import { spawnSync } from "node:child_process";
import { environment } from "./command.mjs";
import { assay, executable } from "./mcp.mjs";

/**
 * A command's `--json` result, which unlike a reply has nothing cut.
 * @param {string} root
 * @param {string[]} args
 */
export const wholeResult = (root, args) => wholeRun(root, args).result;

/**
 * The same, with the command's exit code.
 * @param {string} root
 * @param {string[]} args
 */
export function wholeRun(root, args) {
  const { stdout, stderr, status } = spawnSync(process.execPath, [executable, ...args, "--json"], {
    cwd: root,
    env: { ...environment, ...assay(root).env },
    encoding: "utf8",
    maxBuffer: Number.POSITIVE_INFINITY,
  });
  if (!stdout) throw new Error(`assay ${args.join(" ")} printed no result:\n${stderr}`);
  return { result: JSON.parse(stdout), exitCode: status };
}
