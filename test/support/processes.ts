import { spawnSync } from "node:child_process";
import { expect } from "vitest";

/** A zombie has ended; in a container nothing may ever collect it. */
export function isRunning(pid: number): boolean {
  const { stdout, error } = spawnSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" });
  if (error) throw error;
  return /^[^Z]/.test(stdout.trim());
}

/** Waits until a server's standby has done its imports: it sleeps, and its memory has stopped growing. */
export async function untilStandbyIsIdle(server: number): Promise<void> {
  const seen: (string | undefined)[] = [];
  const isIdle = (): boolean => {
    const { stdout } = spawnSync("ps", ["-Aww", "-o", "ppid=,stat=,rss=,args="], { encoding: "utf8" });
    seen.unshift(new RegExp(`^ *${server} +S\\S* +(\\d+) .*--standby`, "m").exec(stdout)?.[1]);
    return seen[0] !== undefined && seen[0] === seen[1] && seen[0] === seen[2];
  };
  await expect.poll(isIdle).toBe(true);
}
