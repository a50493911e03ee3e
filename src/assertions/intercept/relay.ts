import type { Readable, Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../model/refusal.ts";
import type { Ending } from "../../model/status.ts";
import { rawLinesOf } from "../../system/lines.ts";
import { PipedProcess } from "../../system/piped-process.ts";
import type { Command } from "../../system/supervisor.ts";
import type { Conversation } from "./conversation.ts";

/** How long a server gets to exit by itself. The SDK's clients send SIGTERM two seconds after they close its input. */
const GRACE_MS = 1000;
/** After a signal, a client may soon kill Assay, and the report must come first. */
const HURRIED_GRACE_MS = 100;

/** The streams that the client takes for the server's. */
export interface ClientStreams {
  stdin: Readable;
  stdout: Writable;
  stderr: Writable;
}

/**
 * Passes lines between a client and a server until either ends or `signal` aborts, and then ends the server.
 * Returns what went wrong, if anything. Whole lines are passed, so that a refusal never lands inside a message.
 */
export async function relay(
  command: Command,
  client: ClientStreams,
  conversation: Conversation,
  signal: AbortSignal,
): Promise<string | undefined> {
  const server = new PipedProcess(command, (text) => client.stderr.write(text));
  const stopped = new Promise<void>((resolve) =>
    signal.aborted ? resolve() : signal.addEventListener("abort", () => resolve()),
  );
  let breakage: string | undefined;
  let onBreak = (_error: unknown): void => {};
  const broken = new Promise<void>((resolve) => {
    onBreak = (error) => {
      breakage ??= `the relay broke: ${messageOf(error)}`;
      resolve();
    };
  });
  client.stdout.on("error", onBreak);
  server.input.on("error", onBreak);

  let hasClientEnded = false;
  let onFinished = (): void => {};
  const finished = new Promise<void>((resolve) => {
    onFinished = () => hasClientEnded && !conversation.isWaiting && resolve();
  });
  async function passRequests(): Promise<void> {
    for await (const line of rawLinesOf(client.stdin)) {
      const refusal = conversation.fromClient(line);
      if (refusal !== undefined) client.stdout.write(refusal);
      else if (server.input.writable) server.input.write(line);
    }
    hasClientEnded = true;
    server.input.end();
    onFinished();
  }
  async function passAnswers(): Promise<void> {
    for await (const line of rawLinesOf(server.output)) {
      // First, so that an answer that the client has seen is on disk.
      conversation.fromServer(line);
      client.stdout.write(line);
      onFinished();
    }
  }
  passRequests().catch(onBreak);
  const outputEnded = passAnswers().catch(onBreak);

  await Promise.race([finished, stopped, broken, server.ended, outputEnded]);
  const isEarly = !hasClientEnded && !signal.aborted;
  server.input.end();
  let timer: NodeJS.Timeout | undefined;
  const grace = new Promise<undefined>((resolve) => {
    timer = setTimeout(() => resolve(undefined), GRACE_MS);
    stopped.then(() => sleep(HURRIED_GRACE_MS, undefined)).then(resolve);
  });
  const [ending] = await Promise.all([Promise.race([server.ended, grace]), Promise.race([outputEnded, grace])]);
  clearTimeout(timer);
  // Judged now, since ending the server breaks the streams too.
  const fault = faultOf(ending, isEarly, breakage);
  client.stdin.destroy();
  await server.end(0);
  const unsent = new Promise<Error | null | undefined>((resolve) => client.stdout.write("", resolve));
  const error = client.stdout.writableLength > 0 && (await Promise.race([unsent, stopped]));
  return fault ?? (error ? `the relay broke: ${error.message}` : undefined);
}

/** `ending` is absent if the server still runs. */
function faultOf(ending: Ending | undefined, isEarly: boolean, breakage?: string): string | undefined {
  if (ending?.startError) return `the server could not be started: ${ending.startError}`;
  if (ending && ending.exitCode !== 0) return `the server ended (${ending.signal ?? `exit ${ending.exitCode}`})`;
  if (breakage || !isEarly) return breakage;
  return `the server ${ending ? "ended (exit 0)" : "closed its output"} before the client was done`;
}
