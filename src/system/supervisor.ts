import { type ChildProcess, type StdioOptions, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Ending } from "../model/status.ts";
import { log } from "./log.ts";
import { ProcessTree } from "./process-tree.ts";

export interface Command {
  program: string;
  args: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
}

export interface Supervision {
  /** Descriptors of files. A pipe would let a stray child stall the reply. */
  stdout: number;
  stderr: number;
  /** On the clock of `performance.now()`. */
  deadline: number;
  signal: AbortSignal;
  /** The command, if it is already running. */
  started?: StartedTree;
  /** Called about ten times a second, until the process ends or is to be stopped. */
  onTick?(): void;
  /** The last look at a run that is about to be stopped. */
  beforeStop?(tree: ProcessTree, why: "timeout" | "cancelled"): Promise<void>;
}

const TICK_MS = 100;
const TICKS_PER_SURVEY = 3;
export const SURVEY_MS = TICK_MS * TICKS_PER_SURVEY;
const TEARDOWN_MS = 1000;
const WATCHDOG = 'while read -r line; do members=$line; done; kill -s KILL -- "-$1" $members';
const POSIX = process.platform !== "win32";

export interface StartedTree {
  child: ChildProcess;
  exited: Promise<Ending>;
  /** Absent if the command could not be started. */
  tree?: ProcessTree;
  /** Learns of new members, and passes word of them to the watchdog. */
  survey(): void;
  end(): Promise<void>;
}

/** Starts a command, without a shell, so that all that it starts can be found again. */
export function startTree(command: Command, stdio: StdioOptions): StartedTree {
  // A name of its own, so that a run inside a run belongs to both.
  const marker = `ASSAY_RUN_${randomBytes(8).toString("hex")}`;
  log("DEBUG", `starting ${JSON.stringify([command.program, ...command.args])} in ${command.cwd}`);
  const env = { ...command.env, [marker]: "1" };
  const child = spawn(command.program, command.args, {
    cwd: command.cwd,
    env,
    stdio,
    detached: POSIX,
    windowsHide: true,
  });
  const exited = new Promise<Ending>((resolve) => {
    child.once("error", (error) => resolve({ startError: error.message }));
    child.once("exit", (code, signal) => resolve(signal ? { signal } : { exitCode: code ?? undefined }));
  });
  const tree = child.pid === undefined ? undefined : new ProcessTree(child.pid, marker);
  child.once("exit", () => tree?.noteLeaderEnded());
  const watchdog = POSIX && child.pid !== undefined ? startWatchdog(child.pid) : undefined;
  return {
    child,
    exited,
    tree,
    survey: () => void watchdog?.stdin?.write(`${tree?.survey().join(" ")}\n`),
    async end() {
      await tree?.end();
      watchdog?.kill("SIGKILL");
    },
  };
}

/** Runs a command with no standard input. When this returns, no member of its `ProcessTree` is left. */
export async function supervise(command: Command, supervision: Supervision): Promise<Ending> {
  if (supervision.signal.aborted && !supervision.started) return { stoppedFor: "cancelled" };
  const { child, exited, tree, survey, end } =
    supervision.started ?? startTree(command, ["ignore", supervision.stdout, supervision.stderr]);
  if (!tree) return exited;
  try {
    const ending = await watch(exited, survey, supervision);
    if (ending.stoppedFor) {
      await supervision.beforeStop?.(tree, ending.stoppedFor);
      survey();
      // An interrupt lets the runner tear down its fixtures, which may hold more than processes.
      if (POSIX && child.kill("SIGINT")) await Promise.race([exited, sleep(TEARDOWN_MS, null, { ref: false })]);
    }
    return ending;
  } finally {
    await end();
  }
}

function watch(
  exited: Promise<Ending>,
  survey: () => void,
  { deadline, signal, onTick }: Supervision,
): Promise<Ending> {
  const { promise, resolve, reject } = withResolvers<Ending>();
  const cancel = (): void => resolve({ stoppedFor: "cancelled" });
  let ticks = 0;
  const timer = setInterval(() => {
    try {
      onTick?.();
      if (++ticks % TICKS_PER_SURVEY === 0) survey();
      if (performance.now() >= deadline) resolve({ stoppedFor: "timeout" });
    } catch (error) {
      reject(error);
    }
  }, TICK_MS);
  signal.addEventListener("abort", cancel);
  if (signal.aborted) cancel();
  exited.then(resolve);
  return promise.finally(() => {
    clearInterval(timer);
    signal.removeEventListener("abort", cancel);
  });
}

/** `Promise.withResolvers` needs Node 22. */
function withResolvers<T>(): PromiseWithResolvers<T> {
  const resolvers = {} as PromiseWithResolvers<T>;
  resolvers.promise = new Promise<T>((resolve, reject) => Object.assign(resolvers, { resolve, reject }));
  return resolvers;
}

/** Ends the run's process group and last known members if Assay is killed outright, which closes this one's input. */
function startWatchdog(group: number): ChildProcess {
  const watchdog = spawn("/bin/sh", ["-c", WATCHDOG, "assay-watchdog", String(group)], {
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
  });
  watchdog.stdin.on("error", () => {});
  return watchdog.on("error", () => {}); // a system without a shell goes without this last resort
}
