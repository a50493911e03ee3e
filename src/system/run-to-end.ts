import spawn from "cross-spawn";

/** Blocks until a program that supervises its own children has ended. */
export function runToEnd(program: string, args: string[], input: string): { stdout: string; complaint: string } {
  const { stdout, stderr, error } = spawn.sync(program, args, {
    input,
    encoding: "utf8",
    maxBuffer: 1 << 28,
    windowsHide: true,
  });
  return { stdout: stdout ?? "", complaint: error?.message ?? stderr.trim() };
}
