import type { ChildProcess, StdioOptions } from "node:child_process";
import { randomBytes } from "node:crypto";
import { basename } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import spawn from "cross-spawn";
import { messageOf } from "../model/refusal.ts";
import type { Ending } from "../model/status.ts";
import { type Env, findOnPath } from "./environment.ts";
import { log } from "./log.ts";
import { ProcessTree } from "./process-tree.ts";
import { guard } from "./watchdog.ts";

export interface Command {
  program: string;
  args: string[];
  cwd: string;
  env: Env;
}

export interface Supervision {
  /** Descriptors of files. A pipe would let a stray child stall the reply. */
  stdout: number;
  stderr: number;
  stdin?: number;
  /** On the clock of `performance.now()`. */
  deadline: number;
  signal: AbortSignal;
  /** The command, if it is already running. */
  started?: StartedTree;
  /** Called about ten times a second, until the process ends or is to be stopped. */
  onTick?(): void;
  /** Called much more often, for as long as `whileTrue` says. */
  quickTick?: { everyMs: number; whileTrue(): boolean; run(): void };
  /** The last look at a run that is about to be stopped. */
  beforeStop?(tree: ProcessTree, why: "timeout" | "cancelled"): Promise<void>;
}

const TICK_MS = 100;
const TICKS_PER_SURVEY = 3;
export const SURVEY_MS = TICK_MS * TICKS_PER_SURVEY;
const TEARDOWN_MS = 1000;
const POSIX = process.platform !== "win32";

export interface StartedTree {
  /** Absent, like `tree`, if the command could not be started. */
  child?: ChildProcess;
  exited: Promise<Ending>;
  tree?: ProcessTree;
  /** Looks for new members, and sends their pids to the watchdog. */
  survey(): void;
  end(): Promise<void>;
}

/** Starts a command so that all that it starts can be found again. `exited` reports a failure to start. */
export function startTree(command: Command, stdio: StdioOptions): StartedTree {
  // Each run has its own variable, so that the processes of a nested run belong to both.
  const marker = `ASSAY_RUN_${randomBytes(8).toString("hex")}`;
  log("DEBUG", `starting ${JSON.stringify([command.program, ...command.args])} in ${command.cwd}`);
  let child: ChildProcess;
  try {
    child = start({ ...command, env: { ...command.env, [marker]: "1" } }, stdio);
  } catch (error) {
    // Node emits a few errors, such as ENOENT, and throws the others, such as EPERM.
    return notStarted(Promise.resolve(startFailure(error)));
  }
  const { pid } = child;
  const exited = new Promise<Ending>((resolve) => {
    // A signal that is refused is an error too, and no ending.
    child.on("error", (error) => error.message.startsWith("kill ") || resolve(startFailure(error)));
    child.once("exit", (code, signal) => resolve(signal ? { signal } : { exitCode: code ?? undefined }));
  });
  if (pid === undefined) return notStarted(exited);
  const tree = new ProcessTree(pid, marker, exited);
  const guarded = guard({ pids: [-pid] });
  return {
    child,
    exited,
    tree,
    survey: () => guarded.update({ pids: [-pid, ...tree.survey()] }),
    async end() {
      // Neither a process that cannot be ended nor a pipe to it may keep Assay from exiting.
      if (!(await tree.end())) child.unref();
      for (const pipe of child.stdio) pipe?.destroy();
      guarded.release();
    },
  };
}

/** No shell reads the arguments. Only cmd.exe can run a `.cmd` or `.bat`, and cross-spawn quotes each argument for it. */
function start({ program, args, cwd, env }: Command, stdio: StdioOptions): ChildProcess {
  // Windows would try the project's folder first, and take its `git.js` for git.
  const found = !POSIX && basename(program) === program && findOnPath(program, env);
  return spawn(found || program, args, { cwd, env, stdio, detached: POSIX, windowsHide: true });
}

const notStarted = (exited: Promise<Ending>): StartedTree => ({ exited, survey() {}, async end() {} });

const startFailure = (error: unknown): Ending => ({
  startError: messageOf(error).replace(/ (EPERM|EACCES)$/, "$& (the system does not permit it)"),
});

/** Runs a command, by default with no standard input. When this returns, no member of its `ProcessTree` is left. */
export async function supervise(command: Command, supervision: Supervision): Promise<Ending> {
  if (supervision.signal.aborted && !supervision.started) return { stoppedFor: "cancelled" };
  const { child, exited, tree, survey, end } =
    supervision.started ?? startTree(command, [supervision.stdin ?? "ignore", supervision.stdout, supervision.stderr]);
  if (!child || !tree) return exited;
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

function watch(exited: Promise<Ending>, survey: () => void, supervision: Supervision): Promise<Ending> {
  const { deadline, signal, onTick, quickTick } = supervision;
  let timer: NodeJS.Timeout;
  let quickTimer: NodeJS.Timeout | undefined;
  let cancel: () => void;
  let ticks = 0;
  return new Promise<Ending>((resolve, reject) => {
    timer = setInterval(() => {
      try {
        onTick?.();
        if (++ticks % TICKS_PER_SURVEY === 0) survey();
        if (performance.now() >= deadline) resolve({ stoppedFor: "timeout" });
      } catch (error) {
        reject(error);
      }
    }, TICK_MS);
    const tickQuickly = (): void => {
      try {
        if (!quickTick?.whileTrue()) return;
        quickTick.run();
        quickTimer = setTimeout(tickQuickly, quickTick.everyMs);
      } catch (error) {
        reject(error);
      }
    };
    tickQuickly();
    cancel = () => resolve({ stoppedFor: "cancelled" });
    signal.addEventListener("abort", cancel);
    if (signal.aborted) cancel();
    exited.then(resolve);
  }).finally(() => {
    clearInterval(timer);
    clearTimeout(quickTimer);
    signal.removeEventListener("abort", cancel);
  });
}
