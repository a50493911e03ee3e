import type { Tool } from "@modelcontextprotocol/client";
import { attempt } from "../../system/files.ts";
import { withIntegers } from "../exact-integers.ts";
import { isRecord, parseJson } from "../json-values.ts";

type Message = Record<string, unknown>;

/** A request of the client's, and what became of it. */
export interface Exchange {
  method: string;
  params: Message;
  outcome: "no answer" | "ok" | "error" | "cancelled" | "blocked";
  /** Whether the server asked the client's model or user for something meanwhile. */
  askedClient: boolean;
}

export interface ConversationOptions {
  /** The tools whose calls do not reach the server. */
  forbidden: ReadonlySet<string>;
  onAnswer(exchange: Exchange, answer: Message): void;
}

const CALL = "tools/call";
const INVALID_PARAMS = -32602;
const QUESTIONS: unknown[] = ["sampling/createMessage", "elicitation/create"];

export const fieldsOf = (value: unknown): Message => (isRecord(value) ? value : {});
export const recordsIn = (list: unknown): Message[] => (Array.isArray(list) ? list.filter(isRecord) : []);
export const nameOf = ({ params }: Exchange): string => (typeof params.name === "string" ? params.name : "");

/** Marking long integers can fail on a very long line, which is still JSON. */
const parseLine = (line: Buffer): unknown => attempt(() => parseJson(line.toString()) ?? JSON.parse(line.toString()));

/** What a client and a server have said to each other, in either protocol era. */
export class Conversation {
  /** The tool calls, in the order in which they were sent. */
  readonly calls: Exchange[] = [];
  /** From every answer to `tools/list`. */
  readonly tools: Tool[] = [];
  /** The client's roots as paths, once it has told them. */
  roots?: string[];
  /** How many of the client's lines mention a tool call and are not JSON. A lenient server might act on them. */
  unreadable = 0;
  private readonly pending = new Map<unknown, Exchange>();

  constructor(private readonly options: ConversationOptions) {}

  /** Whether the server owes an answer. A subscription is answered only when it ends. */
  get isWaiting(): boolean {
    return [...this.pending.values()].some(({ method }) => method !== "subscriptions/listen");
  }

  /** For a line that must not reach the server, returns what to answer in its place, which may be empty. */
  fromClient(line: Buffer): string | undefined {
    const { forbidden } = this.options;
    const parsed = parseLine(line);
    if (parsed === undefined && /tools\\?\/call/.test(line.toString("latin1"))) {
      this.unreadable++;
      return forbidden.size > 0 ? "" : undefined;
    }
    const messages = recordsIn([parsed].flat());
    const blocked = messages
      .map(({ method, params }) => method === CALL && fieldsOf(params).name)
      .find((name) => typeof name === "string" && forbidden.has(name));
    for (const message of messages) this.noteRequest(message, blocked !== undefined);
    if (blocked === undefined) return undefined;

    // A batch is refused whole, since a part of it would not be the client's bytes.
    const error = { code: INVALID_PARAMS, message: `Assay blocked this request: a trajectory forbids ${blocked}` };
    const answers = messages.flatMap(({ id, method }) =>
      method && id !== undefined ? { jsonrpc: "2.0", id, error } : [],
    );
    return answers.length > 0 ? `${withIntegers(JSON.stringify(Array.isArray(parsed) ? answers : answers[0]))}\n` : "";
  }

  fromServer(line: Buffer): void {
    for (const message of recordsIn([parseLine(line)].flat())) {
      if (QUESTIONS.includes(message.method)) for (const each of this.pending.values()) each.askedClient = true;
      const exchange = this.pending.get(message.id);
      // The server numbers its own requests, and may print JSON logs too.
      if (!exchange || !(message.result || message.error) || message.method) continue;
      this.pending.delete(message.id);
      const result = fieldsOf(message.result);
      exchange.outcome = message.error || result.isError === true ? "error" : "ok";
      if (exchange.method === "tools/list") this.tools.push(...(recordsIn(result.tools) as Tool[]));
      this.options.onAnswer(exchange, message);
    }
  }

  private noteRequest({ id, method, params: given, result }: Message, isBlocked: boolean): void {
    const { roots } = fieldsOf(result);
    if (roots) this.roots = recordsIn(roots).map(({ uri }) => String(uri).replace(/^file:\/\//, ""));
    if (typeof method !== "string") return;
    const params = fieldsOf(given);
    const cancelled = method === "notifications/cancelled" && !isBlocked && this.pending.get(params.requestId);
    if (cancelled) {
      cancelled.outcome = "cancelled";
      this.pending.delete(params.requestId);
    }
    // In the newer era the client answers a question by sending its request again.
    const askedClient = params.inputResponses !== undefined;
    const exchange: Exchange = { method, params, outcome: isBlocked ? "blocked" : "no answer", askedClient };
    if (method === CALL) this.calls.push(exchange);
    if (id !== undefined && !isBlocked) this.pending.set(id, exchange);
  }
}
