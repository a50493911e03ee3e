import { PassThrough, type Readable, type Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import type { Ending } from "../model/status.ts";
import { type Command, SURVEY_MS, startTree } from "./supervisor.ts";

const KEPT_CHARACTERS = 16 * 1024;
/** What a process wrote last can arrive just after word of its exit. */
const LAST_WORDS_MS = 50;

/** A supervised process that is spoken to over pipes. */
export interface Conversation {
  pid?: number;
  input: Writable;
  output: Readable;
  /** The end of it. */
  errorOutput(): string;
  ended: Promise<Ending>;
  /** Closes its input, waits `patience` milliseconds at most, then ends all that it started. */
  end(patience: number): Promise<void>;
}

export function startConversation(command: Command): Conversation {
  const { child, exited, survey, end } = startTree(command, "pipe");
  // A process that did not start has no pipes, and `ended` says why.
  const stdin = child?.stdin ?? new PassThrough();
  const stdout = child?.stdout ?? new PassThrough();
  const stderr = child?.stderr ?? new PassThrough();
  let errors = "";
  stderr.setEncoding("utf8").on("data", (text: string) => {
    errors = (errors + text).slice(-KEPT_CHARACTERS);
  });
  stdin.on("error", () => {}); // `ended` tells of a process that is gone
  const surveying = setInterval(survey, SURVEY_MS).unref();
  const closed = new Promise((resolve) => child?.once("close", resolve));
  return {
    pid: child?.pid,
    input: stdin,
    output: stdout,
    errorOutput: () => errors,
    ended: exited.then((ending) => Promise.race([closed, sleep(LAST_WORDS_MS)]).then(() => ending)),
    async end(patience) {
      clearInterval(surveying);
      survey();
      stdin.end();
      await Promise.race([exited, sleep(patience, null, { ref: false })]);
      await end();
      stdout.destroy();
      stderr.destroy();
    },
  };
}
