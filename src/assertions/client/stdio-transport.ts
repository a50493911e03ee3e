import {
  type JSONRPCMessage,
  parseJSONRPCMessage,
  serializeMessage,
  type Transport,
} from "@modelcontextprotocol/client";
import { type Conversation, startConversation } from "../../system/conversation.ts";
import { attempt } from "../../system/files.ts";
import { linesOf } from "../../system/lines.ts";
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
  private conversation?: Conversation;
  private closing?: Promise<void>;

  /** `patience`: milliseconds that the server gets to leave by itself once its input has ended. */
  constructor(
    private readonly command: Command,
    private readonly patience: number,
  ) {}

  // The SDK tells a stdio transport by these two.
  get pid(): number | undefined {
    return this.conversation?.pid;
  }

  get stderr(): string {
    return this.conversation?.errorOutput() ?? "";
  }

  async start(): Promise<void> {
    const conversation = startConversation(this.command);
    this.conversation = conversation;
    this.read(conversation).catch(() => {}); // its output is destroyed when it is ended
    conversation.ended.then(({ startError, signal, exitCode }) => {
      if (!this.closing)
        this.ending = startError
          ? `the server could not be started: ${startError}`
          : `the server ended (${signal ?? `exit ${exitCode}`})`;
      this.onclose?.();
    });
  }

  private async read({ output }: Conversation): Promise<void> {
    for await (const line of linesOf(output)) {
      // Many servers print a banner among their messages.
      const message = attempt(() => parseJSONRPCMessage(lenient(JSON.parse(line))));
      if (message) this.onmessage?.(message);
    }
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.conversation?.input.write(withIntegers(serializeMessage(message)));
  }

  async close(): Promise<void> {
    this.closing ??= this.conversation?.end(this.patience);
    await this.closing;
  }
}
