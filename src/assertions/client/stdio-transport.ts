import type { JSONRPCMessage, Transport } from "@modelcontextprotocol/client";
import { cut } from "../../model/text.ts";
import { attempt } from "../../system/files.ts";
import { linesOf } from "../../system/lines.ts";
import { PipedProcess } from "../../system/piped-process.ts";
import type { Command } from "../../system/supervisor.ts";
import { withIntegers } from "../exact-integers.ts";
import { parseJson } from "../json-values.ts";
import { lenient } from "./lenient.ts";

const STRAY_CHARACTERS = 4096;
/** A server may print an answer as a log line, and then send it. */
const SECOND_COPY_MS = 500;

/** The SDK's own transport waits long for a server to exit, and leaves behind the children of a launcher such as npx. */
export class SupervisedStdio implements Transport {
  onclose?: () => void;
  onerror?: (error: Error) => void;
  onmessage?: (message: JSONRPCMessage) => void;
  /** Why the connection is lost, once it is. */
  ending?: string;
  /** Whether that was for an unreadable answer, from a server that still ran. */
  spoiltAnswer = false;
  /** The first lines of its standard output that were no messages. */
  strayOutput = "";
  private readonly unanswered = new Set<unknown>();
  private readonly server: PipedProcess;
  private closing?: Promise<void>;

  /** Starts the server at once. `graceMs`: how long it gets to exit by itself once its input has ended. */
  constructor(
    command: Command,
    private readonly graceMs: number,
  ) {
    this.server = new PipedProcess(command);
    this.read(this.server).catch(() => {}); // its output is destroyed when it is ended
  }

  // The SDK tells a stdio transport by these two.
  get pid(): number | undefined {
    return this.server.pid;
  }

  get stderr(): string {
    return this.server.stderr;
  }

  /** From now on, `stderr` and `strayOutput` hold only what is new. */
  forgetOutput(): void {
    this.strayOutput = "";
    this.server.stderr = "";
  }

  async start(): Promise<void> {
    this.server.ended.then(({ startError, signal, exitCode }) => {
      if (!this.closing)
        this.ending ??= startError
          ? `the server could not be started: ${startError.replace(/ENOENT$/, "$& (no such program. Check PATH, or give its path)")}`
          : `the server ended (${signal ?? `exit ${exitCode}`})`;
      this.onclose?.();
    });
  }

  private async read({ output }: PipedProcess): Promise<void> {
    const sdk = import("./sdk.ts");
    for await (const line of linesOf(output)) {
      const { parseJSONRPCMessage } = await sdk;
      const message = attempt(() => parseJSONRPCMessage(lenient(JSON.parse(line))));
      if (!message) this.noteStray(line);
      else {
        if (!("method" in message)) this.unanswered.delete(message.id);
        this.onmessage?.(message);
      }
    }
  }

  /** Many servers print a banner among their messages. That alone fails no assertion, but a spoilt answer does. */
  private noteStray(line: string): void {
    if (line.trim() && this.strayOutput.length < STRAY_CHARACTERS)
      this.strayOutput += `${cut(line, STRAY_CHARACTERS)}\n`;
    const start = line.search(/\{\s*"(jsonrpc|id|result|error)"/);
    const { jsonrpc, id, method } = Object(parseJson(line.slice(Math.max(start, 0))));
    if (!jsonrpc || method || !this.unanswered.has(id)) return;
    setTimeout(() => {
      if (this.closing || !this.unanswered.has(id)) return;
      this.spoiltAnswer = true;
      this.ending ??=
        start > 0
          ? "no client can read the answer, because stray text on stdout comes before it on its line"
          : "the answer is not a valid JSON-RPC message";
      this.onclose?.();
    }, SECOND_COPY_MS).unref();
  }

  async send(message: JSONRPCMessage): Promise<void> {
    if ("method" in message && "id" in message) this.unanswered.add(message.id);
    this.server.input.write(`${withIntegers(JSON.stringify(message))}\n`);
  }

  async close(): Promise<void> {
    this.closing ??= this.server.end(this.graceMs);
    await this.closing;
  }
}
