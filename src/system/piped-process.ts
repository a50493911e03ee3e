import { PassThrough, type Readable, type Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import type { Ending } from "../model/status.ts";
import { type Command, type StartedTree, SURVEY_MS, startTree } from "./supervisor.ts";

const STDERR_CHARACTERS = 16 * 1024;
/** A process's last output can arrive just after its exit event. */
const LAST_OUTPUT_MS = 50;

/** A supervised process whose standard streams are pipes. */
export class PipedProcess {
  readonly pid?: number;
  readonly input: Writable;
  readonly output: Readable;
  readonly ended: Promise<Ending>;
  /** The end of its error output. */
  stderr = "";
  private readonly started: StartedTree;
  private readonly surveying: NodeJS.Timeout;

  constructor(command: Command, onStderr?: (text: string) => void) {
    this.started = startTree(command, "pipe");
    const { child, exited, survey } = this.started;
    this.pid = child?.pid;
    // A process that did not start has no pipes, and `ended` says why.
    this.input = child?.stdin ?? new PassThrough();
    this.output = child?.stdout ?? new PassThrough();
    child?.stderr?.setEncoding("utf8").on("data", (text: string) => {
      this.stderr = (this.stderr + text).slice(-STDERR_CHARACTERS);
      onStderr?.(text);
    });
    this.input.on("error", () => {}); // `ended` reports a process that is gone
    this.surveying = setInterval(survey, SURVEY_MS).unref();
    const closed = new Promise((resolve) => child?.once("close", resolve));
    this.ended = exited.then(async (ending) => {
      const wait = new AbortController();
      await Promise.race([closed, sleep(LAST_OUTPUT_MS, null, wait).catch(() => {})]);
      wait.abort();
      return ending;
    });
  }

  /** Closes its input, gives it `graceMs` to exit, then ends all that it started. */
  async end(graceMs: number): Promise<void> {
    clearInterval(this.surveying);
    this.input.end();
    const grace = sleep(graceMs, null, { ref: false });
    this.started.survey();
    await Promise.race([this.started.exited, grace]);
    await this.started.end();
    this.output.destroy();
  }
}
