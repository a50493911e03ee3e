// Makes the system look different to the built executable, by a script that Node loads first. Its children are real.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { executable, type Project } from "../support/index.ts";

export function alterSystem(project: Project, ...changes: string[]): void {
  const script = join(project.scratch, "altered-system.cjs");
  writeFileSync(
    script,
    `const fs = require("node:fs"), processes = require("node:child_process");
    const failure = (call, code) => Object.assign(new Error(call + " " + code), { code });
    if (process.argv[1] === ${JSON.stringify(executable)}) {
      ${changes.map((change) => `{ ${change} }`).join("\n")}
      require("node:module").syncBuiltinESMExports();
    }`,
  );
  project.env.NODE_OPTIONS = `--require ${JSON.stringify(script)}`;
}

export const platform = (name: NodeJS.Platform): string =>
  `Object.defineProperty(process, "platform", { value: "${name}" });`;

/** Each of `calls` throws when its first argument matches. */
const throwing = (module: string, calls: string[], first: RegExp, code: string): string => `
  for (const name of ${JSON.stringify(calls)}) {
    const real = ${module}[name];
    ${module}[name] = (...args) => {
      if (${first}.test(args[0])) throw failure(name, "${code}");
      return real(...args);
    };
  }`;

export const refusingToStart = (program: RegExp): string =>
  throwing("processes", ["spawn", "execFileSync"], program, "EPERM");

export const refusingToRead = (path: RegExp): string =>
  throwing("fs", ["readdirSync", "readFileSync", "readlinkSync", "openSync"], path, "EACCES");

export const noRoomFor = (path: RegExp): string => `
  ${throwing("fs", ["writeFileSync"], path, "ENOSPC")}
  ${throwing("fs.promises", ["copyFile"], path, "ENOSPC").replace("= (...args)", "= async (...args)")}`;

export const refusingToRemove = (path: RegExp): string => throwing("fs", ["rmSync"], path, "EBUSY");

/** As for another user's processes. A child's own `kill` emits the error. */
export const REFUSING_SIGNALS = `
  const real = process.kill;
  process.kill = (pid) => {
    real(pid, 0);
    throw failure("kill", "EPERM");
  };
  processes.ChildProcess.prototype.kill = function () {
    this.emit("error", failure("kill", "EPERM"));
    return false;
  };`;

export const MACOS_SANDBOX = [platform("darwin"), refusingToStart(/\/ps$/)];
