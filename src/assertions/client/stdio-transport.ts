import {
  type JSONRPCMessage,
  parseJSONRPCMessage,
  serializeMessage,
  type Transport,
} from "@modelcontextprotocol/client";
import { attempt } from "../../system/files.ts";
import { linesOf } from "../../system/lines.ts";
import { PipedProcess } from "../../system/piped-process.ts";
import type { Command } from "../../system/supervisor.ts";
import { withIntegers } from "../exact-integers.ts";
import { lenient } from "./lenient.ts";

/** The SDK's own transport waits long for a server to exit, and leaves behind the children of a launcher such as npx. */
export class SupervisedStdio implements Transport {
  onclose?: () => void;
  onerror?: (error: Error) => void;
  onmessage?: (message: JSONRPCMessage) => void;
  /** Why the server is gone, once it is. */
  ending?: string;
  private server?: PipedProcess;
  private closing?: Promise<void>;

  /** `graceMs`: how long the server gets to exit by itself once its input has ended. */
  constructor(
    private readonly command: Command,
    private readonly graceMs: number,
  ) {}

  // The SDK tells a stdio transport by these two.
  get pid(): number | undefined {
    return this.server?.pid;
  }

  get stderr(): string {
    return this.server?.stderr ?? "";
  }

  async start(): Promise<void> {
    this.server = new PipedProcess(this.command);
    this.read(this.server).catch(() => {}); // its output is destroyed when it is ended
    this.server.ended.then(({ startError, signal, exitCode }) => {
      if (!this.closing)
        this.ending = startError
          ? `the server could not be started: ${startError}`
          : `the server ended (${signal ?? `exit ${exitCode}`})`;
      this.onclose?.();
    });
  }

  private async read({ output }: PipedProcess): Promise<void> {
    for await (const line of linesOf(output)) {
      // Many servers print a banner among their messages.
      const message = attempt(() => parseJSONRPCMessage(lenient(JSON.parse(line))));
      if (message) this.onmessage?.(message);
    }
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.server?.input.write(withIntegers(serializeMessage(message)));
  }

  async close(): Promise<void> {
    this.closing ??= this.server?.end(this.graceMs);
    await this.closing;
  }
}
