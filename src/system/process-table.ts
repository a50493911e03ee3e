import { execFileSync } from "node:child_process";
import { closeSync, openSync, readdirSync, readFileSync, readlinkSync, readSync } from "node:fs";
import { attempt } from "./files.ts";

export interface ProcessRow {
  pid: number;
  parent: number;
  /** The session on Linux, the process group elsewhere. */
  family: number;
  /** With the pid, this identifies a process even after the pid has been reused. */
  started: string;
  hasVariable(name: string): boolean;
}

const PS_TIMEOUT_MS = 10_000;

/** The live processes of a POSIX system, or nothing if it will not list them, as a sandbox may not. */
export function processTable(): ProcessRow[] | undefined {
  const table = attempt(process.platform === "linux" ? fromProc : fromPs);
  return table?.some(({ pid }) => pid === process.pid) ? table : undefined;
}

/** Empty if the process has just ended, or is another user's. */
const environmentOf = (pid: string): string => attempt(() => readFileSync(`/proc/${pid}/environ`, "latin1")) ?? "";

// Read for every process after every run, where readFileSync's buffers would cost more than the reading.
const line = Buffer.alloc(1024);

function statLineOf(pid: string): string {
  const descriptor = attempt(() => openSync(`/proc/${pid}/stat`, "r"));
  if (descriptor === undefined) return "";
  const length = attempt(() => readSync(descriptor, line)) ?? 0;
  closeSync(descriptor);
  return line.toString("latin1", 0, length);
}

function fromProc(): ProcessRow[] {
  // The /proc of another pid namespace has numbers that mean other processes here.
  if (readlinkSync("/proc/self") !== String(process.pid)) return [];
  return readdirSync("/proc").flatMap((pid) => {
    const stat = /^\d+$/.test(pid) ? statLineOf(pid) : "";
    // The command's name, in brackets, may hold spaces and brackets itself.
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    if (!stat || fields[0] === "Z") return [];
    return {
      pid: Number(pid),
      parent: Number(fields[1]),
      family: Number(fields[3]),
      started: fields[19] ?? "",
      hasVariable: (name: string) => environmentOf(pid).includes(`${name}=`),
    };
  });
}

function fromPs(): ProcessRow[] {
  const withEnvironment = process.platform === "darwin" ? "-E" : "-e";
  const args = ["-axww", withEnvironment, "-o", "pid=,ppid=,pgid=,stat=,lstart=,command="];
  const table = execFileSync("/bin/ps", args, {
    encoding: "latin1",
    maxBuffer: 1 << 28,
    env: { LC_ALL: "C" },
    stdio: ["ignore", "pipe", "ignore"],
    timeout: PS_TIMEOUT_MS,
  });
  return table.split("\n").flatMap((row) => {
    const [, pid, parent, group, state, started, command] =
      /^\s*(\d+)\s+(\d+)\s+(\d+)\s+(\S+)\s+(.{24})(.*)/.exec(row) ?? [];
    if (!started || state?.startsWith("Z")) return [];
    const hasVariable = (name: string): boolean => command?.includes(`${name}=`) ?? false;
    return { pid: Number(pid), parent: Number(parent), family: Number(group), started, hasVariable };
  });
}
