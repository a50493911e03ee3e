import type { IOType } from "node:child_process";
import type { Writable } from "node:stream";
import { type Command, type StartedTree, startTree } from "./supervisor.ts";

const MOST_STANDBYS = 2;
const IDLE_MS = 10 * 60 * 1000;

interface Standby {
  /** The whole command, environment included: a standby serves only a run that would start the same one. */
  command: string;
  started: StartedTree;
  jobs?: Writable;
  timer: NodeJS.Timeout;
}

/** Processes that a server starts early. Each waits for one job on a pipe, serves it and exits. */
export class Standbys {
  private readonly waiting = new Map<string, Standby>();
  private closed = false;

  /** Keeps one for each working folder. */
  prepare(command: Command, jobDescriptor = 0): void {
    if (this.closed || this.waiting.has(command.cwd)) return;
    for (const oldest of [...this.waiting.keys()].slice(0, 1 - MOST_STANDBYS)) this.discard(oldest);
    const started = startTree(command, Array<IOType>(4).fill("ignore").with(jobDescriptor, "pipe"));
    const jobs = started.child?.stdio[jobDescriptor] as Writable | undefined;
    jobs?.on("error", () => {});
    const timer = setTimeout(() => this.discard(command.cwd), IDLE_MS).unref();
    this.waiting.set(command.cwd, { command: JSON.stringify(command), started, jobs, timer });
    started.exited.then(() => this.waiting.get(command.cwd)?.started === started && this.discard(command.cwd));
  }

  /** Hands `job` to the standby for this command, if there is one. The caller then supervises it. */
  take(command: Command, job: object): StartedTree | undefined {
    const standby = this.waiting.get(command.cwd);
    if (standby?.command !== JSON.stringify(command)) {
      this.discard(command.cwd);
      return undefined;
    }
    this.waiting.delete(command.cwd);
    clearTimeout(standby.timer);
    standby.jobs?.end(`${JSON.stringify(job)}\n`);
    return standby.started;
  }

  close(): void {
    this.closed = true;
    for (const folder of this.waiting.keys()) this.discard(folder);
  }

  private discard(folder: string): void {
    const standby = this.waiting.get(folder);
    this.waiting.delete(folder);
    clearTimeout(standby?.timer);
    void standby?.started.end();
  }
}
