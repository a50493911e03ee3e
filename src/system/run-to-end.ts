import spawn from "cross-spawn";
import type { Command } from "./supervisor.ts";

/** Blocks until a program that supervises its own children has ended. */
export function runToEnd(
  { program, args, env, cwd }: Omit<Command, "cwd"> & { cwd?: string },
  input = "",
): { stdout: string; complaint: string } {
  const { stdout, stderr, error } = spawn.sync(program, args, {
    env,
    cwd,
    input,
    encoding: "utf8",
    maxBuffer: 1 << 28,
    windowsHide: true,
  });
  return { stdout: stdout ?? "", complaint: error?.message ?? stderr.trim() };
}
