import { closeSync, openSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Ending } from "../model/status.ts";
import { attempt } from "./files.ts";
import { OutputFile } from "./output-file.ts";
import { withScratch } from "./scratch.ts";
import { type Command, supervise } from "./supervisor.ts";

export interface Limits {
  seconds: number;
  /** On the clock of `performance.now()`. */
  deadline: number;
  signal: AbortSignal;
}

export const DEFAULT_TIMEOUT_SECONDS = 300;
export const LONGEST_TIMEOUT_SECONDS = 86_400;

export const limitsOf = (seconds: number, signal: AbortSignal): Limits => ({
  seconds,
  signal,
  deadline: performance.now() + seconds * 1000,
});

export interface Captured extends Ending {
  stdout: string;
  /** Its end only. */
  stderr: string;
}

/** Runs a helper program under supervision, for what it prints. `input` is a file for it to read. */
export function capture(command: Command, { deadline, signal }: Limits, input?: string): Promise<Captured> {
  return withScratch(async (scratch) => {
    const path = join(scratch, "stdout");
    const stdin = input ? attempt(() => openSync(input, "r")) : undefined;
    const stdout = openSync(path, "w");
    const stderr = new OutputFile(join(scratch, "stderr"));
    try {
      const ending = await supervise(command, { stdin, stdout, stderr: stderr.descriptor, deadline, signal });
      return { ...ending, stdout: readFileSync(path, "utf8"), stderr: stderr.end() };
    } finally {
      if (stdin !== undefined) closeSync(stdin);
      closeSync(stdout);
      stderr.close();
    }
  });
}

/** The ending of work that was refused before its process started, which may be because the time ran out. */
export const refusedWithin = ({ deadline }: Limits, { message }: Error): Ending =>
  performance.now() < deadline ? { startError: message } : { stoppedFor: "timeout" };
