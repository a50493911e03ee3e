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
 * @param {number} [limit] Seconds, after which it is killed with its workers and has no exit code.
 */
export async function runCommand(program, args, cwd, limit) {
  const detached = Boolean(limit);
  const child = spawn(program, args, { cwd, env: environment, stdio: ["ignore", "pipe", "pipe"], detached });
  const kill = () => {
    try {
      process.kill(-Number(child.pid), "SIGKILL");
    } catch {
      child.kill("SIGKILL");
    }
  };
  const timer = limit ? setTimeout(kill, limit * 1000) : undefined;
  // In a process group of its own, it does not get the terminal's interrupt.
  if (detached) process.once("exit", kill);
  let output = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (chunk) => {
      output += chunk;
    });
  }
  const [exitCode] = await once(child, "close");
  clearTimeout(timer);
  process.off("exit", kill);
  return { output, exitCode: /** @type {number | null} */ (exitCode) };
}
