import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { repository } from "../../scripts/dependencies.mjs";
import type { Project } from "./project.ts";

export const executable = join(repository, "dist", "assay.js");

/** Starts the built executable in `project`, on pipes. It is stopped when the test ends. */
export function startCli(project: Project, ...args: string[]) {
  const child = spawn(process.execPath, [executable, ...args], { cwd: project.root, env: project.env });
  onTestFinished(() => void child.kill());
  return child;
}

/** Runs a command to its end. */
export async function runCli(project: Project, ...args: string[]) {
  const child = startCli(project, ...args);
  child.stdin.end();
  const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);
  return { code: child.exitCode, stdout, stderr };
}
