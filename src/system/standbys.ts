import type { IOType } from "node:child_process";
import type { Writable } from "node:stream";
import { statOf } from "./files.ts";
import { type Command, type StartedTree, startTree } from "./supervisor.ts";

const MOST_STANDBYS = 3;
const IDLE_MS = 10 * 60 * 1000;

interface Standby {
  identity: string;
  started: StartedTree;
  jobs?: Writable;
  timer: NodeJS.Timeout;
}

/** Its working folder and the script that it starts. */
const slotOf = ({ cwd, args }: Command): string => JSON.stringify([cwd, args[0]]);

/**
 * A standby serves only a run that would start the same command, with the same environment, in the very same folder:
 * a process stays in one that has been moved or replaced.
 */
function identityOf(command: Command): string {
  const { ino, birthtimeMs } = statOf(command.cwd) ?? {};
  return JSON.stringify([command, ino, birthtimeMs]);
}

/** Processes that a server starts early. Each waits for one job on a pipe, serves it and exits. */
export class Standbys {
  private readonly waiting = new Map<string, Standby>();
  private closed = false;

  /** With `isEager`, the next process starts while a run goes on, for runs that follow one another at once. */
  constructor(private readonly options: { isEager?: boolean } = {}) {}

  /** Keeps one for each runner in each folder. */
  prepare(command: Command, jobDescriptor = 0): void {
    const slot = slotOf(command);
    if (this.closed || this.waiting.has(slot)) return;
    for (const oldest of [...this.waiting.keys()].slice(0, 1 - MOST_STANDBYS)) this.discard(oldest);
    const started = startTree(command, Array<IOType>(4).fill("ignore").with(jobDescriptor, "pipe"));
    const jobs = started.child?.stdio[jobDescriptor] as Writable | undefined;
    jobs?.on("error", () => {});
    const timer = setTimeout(() => this.discard(slot), IDLE_MS).unref();
    this.waiting.set(slot, { identity: identityOf(command), started, jobs, timer });
    started.exited.then(() => this.waiting.get(slot)?.started === started && this.discard(slot));
  }

  /** Hands `job` to the standby for this command, if there is one. The caller then supervises it. */
  take(command: Command, job: object, jobDescriptor = 0): StartedTree | undefined {
    if (this.options.isEager) setImmediate(() => this.prepare(command, jobDescriptor));
    const slot = slotOf(command);
    const standby = this.waiting.get(slot);
    if (standby?.identity !== identityOf(command)) {
      this.discard(slot);
      return undefined;
    }
    this.waiting.delete(slot);
    clearTimeout(standby.timer);
    standby.jobs?.end(`${JSON.stringify(job)}\n`);
    return standby.started;
  }

  close(): void {
    this.closed = true;
    for (const slot of this.waiting.keys()) this.discard(slot);
  }

  private discard(slot: string): void {
    const standby = this.waiting.get(slot);
    this.waiting.delete(slot);
    clearTimeout(standby?.timer);
    void standby?.started.end();
  }
}
