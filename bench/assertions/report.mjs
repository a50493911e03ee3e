// Runs a command that prints a JSON report.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { environment } from "../lib/command.mjs";

/** @typedef {{ cwd: string, env: Record<string, string>, limit: number }} Setting `limit` is in seconds. */

/**
 * The report, or why there is none.
 * @param {string[]} command
 * @param {Setting} setting
 */
export async function readReport([program = "", ...args], { cwd, env, limit }) {
  const child = spawn(program, [...args, "--json"], {
    cwd,
    env: { ...environment, ...env },
    stdio: ["ignore", "pipe", "pipe"],
    detached: true,
  });
  const endGroup = () => {
    try {
      process.kill(-Number(child.pid), "SIGKILL");
    } catch {
      child.kill("SIGKILL");
    }
  };
  let [stdout, stderr, late] = ["", "", false];
  const timer = setTimeout(() => {
    late = true;
    endGroup();
  }, limit * 1000);
  // A server that is stuck in a loop can outlive the command, even one that ends in time.
  child.once("exit", endGroup);
  process.once("exit", endGroup);
  child.stdout.setEncoding("utf8").on("data", (chunk) => {
    stdout += chunk;
  });
  child.stderr.setEncoding("utf8").on("data", (chunk) => {
    stderr += chunk;
  });
  await once(child, "close");
  clearTimeout(timer);
  process.off("exit", endGroup);
  try {
    return { report: JSON.parse(stdout) };
  } catch {
    return { problem: late ? `stopped after ${limit} s` : `no report (${stderr.trim().split("\n")[0]})` };
  }
}
