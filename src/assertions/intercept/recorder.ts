import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { messageOf, Refusal } from "../../model/refusal.ts";
import { plain, some } from "../../model/text.ts";
import { attempt, entriesOf, readText } from "../../system/files.ts";
import { writeProblem, writeText } from "../../system/writing.ts";
import { assertionText, stemFor, writeUnlessThere } from "../assertion-file.ts";
import { MODERN } from "../client/session.ts";
import { type Consent, mayCall } from "../consent.ts";
import { type Assertion, assertionShape, type Server } from "../format/assertion.ts";
import { parseTree } from "../format/yaml-tree.ts";
import { goJson, withSortedKeys } from "../json-values.ts";
import type { Secrets } from "../secrets.ts";
import { type Conversation, type Exchange, fieldsOf, nameOf } from "./conversation.ts";
import { type Excerpt, excerptOf, expectationsOf } from "./expected.ts";

const METHODS = ["tools/call", "resources/read", "prompts/get"];
const VERSION_KEY = "io.modelcontextprotocol/protocolVersion";
/** The most that a suite reads of one file. */
const MOST_BYTES = 1024 * 1024;

export interface RecorderOptions {
  folder: string;
  server: Server;
  consent: Consent;
  secrets: Secrets;
}

/** All that a file is made from, with its secrets still in it. */
interface Draft {
  exchange: Exchange;
  excerpt: Excerpt;
  /** The earlier calls that may have changed the answer. */
  setup: Exchange[];
  /** The tools among these calls that may not be called unasked. */
  unasked: string[];
  roots?: string[];
}

interface Rendered {
  text: string;
  /** Why it is marked `skip`. */
  skipped?: string;
}

/** Writes an assertion file for each answer, as it arrives. */
export class Recorder {
  readonly files: (Rendered & { file: string; name: string; draft: Draft })[] = [];
  /** The answers that no file can hold, each with the reason. */
  readonly leftOut: string[] = [];
  /** Why a file could not be written. */
  fault?: string;
  private readonly seen = new Set<string>();
  /** Calls that got a question for an answer. The client sends them again. */
  private readonly unfinished = new Set<Exchange>();
  private number: number;
  private secretCount = 0;

  constructor(private readonly options: RecorderOptions) {
    const problem = writeProblem(options.folder);
    if (problem) throw new Refusal(`no file can be written in ${options.folder}: ${problem}`);
    const numbers = entriesOf(options.folder).map(({ name }) => Number(/^\d{3,6}(?=-)/.exec(name) ?? 0));
    this.number = Math.max(0, ...numbers);
  }

  /** Never throws: the conversation goes on without its record. */
  record(exchange: Exchange, answer: Record<string, unknown>, conversation: Conversation): void {
    if (!METHODS.includes(exchange.method)) return;
    const { resultType, task } = fieldsOf(answer.result);
    const label = nameOf(exchange) || "resource";
    if (resultType === "input_required") return void this.unfinished.add(exchange);
    try {
      if (task || resultType === "task") throw new Error("its answer is a task");
      this.write(label, this.draftOf(exchange, excerptOf(exchange.method, answer), conversation));
    } catch (error) {
      if (error instanceof Refusal) this.fault ??= error.message;
      else this.leftOut.push(`${label}: ${messageOf(error)}`);
    }
    if (this.options.secrets.count > this.secretCount) this.maskAgain();
  }

  /** An answer may hold a token that shows as one only when a later call passes it back. */
  maskAgain(): void {
    this.secretCount = this.options.secrets.count;
    for (const each of this.files) {
      try {
        const now = this.render(each.name, each.draft);
        if (now.text === each.text || readText(each.file) !== each.text) continue;
        writeText(each.file, now.text);
        Object.assign(each, now);
      } catch (error) {
        this.fault ??= `${each.file} may hold a secret: ${messageOf(error)}`;
      }
    }
  }

  private draftOf(exchange: Exchange, excerpt: Excerpt, { calls, tools, roots }: Conversation): Draft {
    const at = calls.indexOf(exchange);
    // A setup step that fails would fail the assertion.
    const setup = (at < 0 ? calls : calls.slice(0, at)).filter(
      (call) => !/error|blocked/.test(call.outcome) && !this.unfinished.has(call) && !mayCall(nameOf(call), tools, []),
    );
    const called = new Set([...(at < 0 ? [] : [exchange]), ...setup].map(nameOf));
    const unasked = [...called].filter((name) => !mayCall(name, tools, this.options.consent));
    return { exchange, excerpt, setup, unasked, roots };
  }

  private write(label: string, draft: Draft): void {
    // The same question with the same answer adds nothing.
    const key = goJson(withSortedKeys([blockOf(draft.exchange), draft.excerpt]));
    if (this.seen.has(key)) return;
    for (let isWritten = false; !isWritten; this.number++) {
      const name = `${String(this.number + 1).padStart(3, "0")}-${stemFor(label, new Set())}`;
      const file = join(this.options.folder, `${name}.yaml`);
      const rendered = this.render(name, draft);
      isWritten = writeUnlessThere(file, rendered.text);
      if (isWritten) this.files.push({ ...rendered, file, name, draft });
    }
    this.seen.add(key);
  }

  private render(name: string, { exchange, excerpt, setup, unasked, roots }: Draft): Rendered {
    const { server, secrets } = this.options;
    const [kind, block] = blockOf(exchange);
    const given = { args: server.args ?? [], setup: setup.map(callOf), block };
    if (Buffer.byteLength(goJson(given)) > MOST_BYTES) throw new Error("its arguments and setup are over 1 MiB");
    // Once beforehand, since a secret may come first under a harmless name.
    secrets.inValue([given, Object.fromEntries(excerpt.structured)]);
    const masked = { ...secrets.inValue(given), args: secrets.inWords(given.args) };
    const skipped = [
      unasked.length > 0 &&
        `${unasked[0] === nameOf(exchange) ? "it calls" : "its answer may depend on"} ${some(unasked)}, which may write`,
      !isDeepStrictEqual(masked, given) && "a secret in it is masked",
      [exchange, ...setup].some(({ askedClient }) => askedClient) && "the server asked the client for input",
      kind !== "assert" && goJson(block).includes("{{fixture}}") && "a run would replace its {{fixture}}",
    ]
      .filter(Boolean)
      .join("; ");
    const assertion: Assertion = {
      name,
      skip: skipped ? true : undefined,
      server: {
        command: server.command,
        args: masked.args.length > 0 ? masked.args : undefined,
        protocol: fieldsOf(exchange.params._meta)[VERSION_KEY] === MODERN ? MODERN : undefined,
        client_capabilities: roots?.length ? { roots } : undefined,
      },
      setup: setup.length > 0 ? masked.setup : undefined,
      [kind]: { ...masked.block, expect: expectationsOf(excerpt, secrets) },
    };
    const comment = skipped && `# Skipped, because ${plain(skipped).replace(/\s/g, " ")}.\n`;
    return { text: checkedText(comment, assertion), skipped: skipped || undefined };
  }
}

export const callOf = (exchange: Exchange): { tool: string; args?: Record<string, unknown> } => ({
  tool: nameOf(exchange),
  args: (exchange.params.arguments ?? undefined) as Record<string, unknown> | undefined,
});

function blockOf(exchange: Exchange): [kind: keyof Assertion, block: object] {
  const { tool: name, args } = callOf(exchange);
  if (exchange.method === "resources/read") return ["assert_resources", { read: exchange.params.uri }];
  if (exchange.method === "prompts/get") return ["assert_prompts", { get: { name, arguments: args } }];
  return ["assert", callOf(exchange)];
}

/** A client can send what the format cannot say, such as a list for arguments. */
function checkedText(comment: string, assertion: Assertion): string {
  const text = comment + assertionText(assertion);
  if (Buffer.byteLength(text) > MOST_BYTES) throw new Error("its file would be over 1 MiB");
  const [read, meant] = [attempt(() => assertionShape.read(parseTree(text), "")), assertion].map(withSortedKeys);
  if (!read || goJson(read) !== goJson(meant)) throw new Error("an assertion file cannot hold its values exactly");
  return text;
}
