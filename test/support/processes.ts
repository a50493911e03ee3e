import { spawnSync } from "node:child_process";

/** A zombie has ended; in a container nothing may ever collect it. */
export function isRunning(pid: number): boolean {
  const { stdout, error } = spawnSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" });
  if (error) throw error;
  return /^[^Z]/.test(stdout.trim());
}
