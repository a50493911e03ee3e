import { spawn } from "node:child_process";
import { once } from "node:events";

// These change how runners cache and print, and a user's shell does not have them.
const unusual = new Set(["PYTHONDONTWRITEBYTECODE", "PYTHONUNBUFFERED", "CI"]);

/** The environment of everything that is measured. */
export const environment = /** @type {Record<string, string>} */ (
  Object.fromEntries(Object.entries(process.env).filter(([name]) => !unusual.has(name)))
);

/**
 * Runs a native command and returns what an agent's shell would show it.
 * @param {string} program
 * @param {string[]} args
 * @param {string} cwd
 */
export async function runCommand(program, args, cwd) {
  const child = spawn(program, args, { cwd, env: environment, stdio: ["ignore", "pipe", "pipe"] });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (chunk) => {
      output += chunk;
    });
  }
  const [exitCode] = await once(child, "close");
  return { output, exitCode: /** @type {number | null} */ (exitCode) };
}
