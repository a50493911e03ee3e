import type { LoggingLevel, RequestOptions, Tool } from "@modelcontextprotocol/client";
import type { Answer } from "../../model/assertion-results.ts";
import { goJson, parseJson } from "../json-values.ts";
import type { Session } from "./session.ts";

const LOG_LEVEL_KEY = "io.modelcontextprotocol/logLevel";

const answerOf = (text: string): Answer => ({ text, isError: false });
/** Go leaves out an empty optional field. */
const orAbsent = <Value>(value: Value): Value | undefined =>
  Array.isArray(value) && value.length === 0 ? undefined : value || undefined;

/** For `catch`: makes an answer of the server's JSON-RPC error, and passes any other failure on. */
export async function asAnswer(error: unknown): Promise<Answer> {
  const { ProtocolError, SdkHttpError } = await import("./sdk.ts");
  // The SDK reads an error's body only in the newer era.
  const sent = error instanceof SdkHttpError ? Object(parseJson(String(error.data.text))).error : undefined;
  const { code, message } = error instanceof ProtocolError ? error : Object(sent);
  if (typeof code !== "number" || (error instanceof SdkHttpError && isTurnedAway(error))) throw error;
  return { text: String(message), isError: true, errorCode: code };
}

/** Whether the client was stopped at the door, for its credentials or its pace. */
export const isTurnedAway = ({ status }: { status: number }): boolean => [401, 403, 429].includes(status);

/** The requests of an assertion, each with its result as the text that expectations see. */
export class Requests {
  /** Whether tool calls ask for progress notifications. */
  wantsProgress = false;
  /** On the clock of `performance.now()`. */
  lastProgressAt?: number;
  private logLevel?: LoggingLevel;
  private readonly subscriptions = new Map<string, { close(): Promise<void> }>();

  constructor(
    readonly session: Session,
    private readonly options: RequestOptions,
  ) {}

  /** Not `callTool`, which would hold the result to an output schema whether or not the assertion asks for that. */
  async callTool(name: string, args: Record<string, unknown>): Promise<Answer> {
    const params = { name, arguments: args, ...(this.logLevel && { _meta: { [LOG_LEVEL_KEY]: this.logLevel } }) };
    const onprogress = (): void => {
      this.lastProgressAt = performance.now();
    };
    const options = this.wantsProgress ? { ...this.options, onprogress } : this.options;
    const result = await this.session.client.request({ method: "tools/call", params }, options);
    const text = (result.content ?? []).flatMap((item) => (item.type === "text" ? item.text : [])).join("\n");
    const media = (result.content ?? []).filter((item) => item.type !== "text");
    return { text, isError: result.isError === true, structured: result.structuredContent, media };
  }

  async listTools(): Promise<Tool[]> {
    // The SDK would say so on stdout, which may be JSON.
    if (!this.session.client.getServerCapabilities()?.tools) return [];
    return (await this.session.client.listTools(undefined, this.options)).tools;
  }

  async listResources(cursor?: string): Promise<Answer> {
    const pages = await this.pages(cursor, (params) =>
      this.session.client.request({ method: "resources/list", params }, this.options),
    );
    const resources = pages
      .flatMap((page) => page.resources)
      .map(({ uri, name, description, mimeType }) => ({
        uri,
        name,
        description: orAbsent(description),
        mimeType: orAbsent(mimeType),
      }));
    return answerOf(goJson({ resources }));
  }

  async readResource(uri: string): Promise<Answer> {
    const { contents } = await this.session.client.request({ method: "resources/read", params: { uri } }, this.options);
    const texts = contents.map((each) =>
      "text" in each ? each.text : `<blob mimeType="${each.mimeType ?? ""}" len=${each.blob.length}>`,
    );
    return answerOf(texts.join("\n"));
  }

  async listPrompts(cursor?: string): Promise<Answer> {
    const pages = await this.pages(cursor, (params) =>
      this.session.client.request({ method: "prompts/list", params }, this.options),
    );
    const prompts = pages
      .flatMap((page) => page.prompts)
      .map((prompt) => ({
        name: prompt.name,
        description: orAbsent(prompt.description),
        arguments: orAbsent(
          prompt.arguments?.map(({ name, description, required }) => ({
            name,
            description: orAbsent(description),
            required: orAbsent(required),
          })),
        ),
      }));
    return answerOf(goJson({ prompts }));
  }

  async getPrompt(name: string, args: Record<string, string>): Promise<Answer> {
    const { description, messages } = await this.session.client.getPrompt({ name, arguments: args }, this.options);
    const texts = messages.map(({ content }) => (content.type === "text" ? content.text : goJson(content)));
    return answerOf([...(description ? [description] : []), ...texts].join("\n"));
  }

  async complete(
    type: "ref/prompt" | "ref/resource",
    name: string,
    argument: { name: string; value: string },
  ): Promise<Answer> {
    const ref = type === "ref/prompt" ? { type, name } : { type, uri: name };
    const { values, total, hasMore } = (await this.session.client.complete({ ref, argument }, this.options)).completion;
    return answerOf(goJson({ completion: { values, total: orAbsent(total), hasMore: orAbsent(hasMore) } }));
  }

  /** The newer revision has no such request: the level goes with each call. */
  async setLogLevel(level: LoggingLevel): Promise<void> {
    if (this.session.isModern) this.logLevel = level;
    else await this.session.client.setLoggingLevel(level, this.options);
  }

  async subscribe(uri: string): Promise<void> {
    const { client, isModern } = this.session;
    if (isModern) this.subscriptions.set(uri, await client.listen({ resourceSubscriptions: [uri] }, this.options));
    else await client.subscribeResource({ uri }, this.options);
  }

  async unsubscribe(uri: string): Promise<void> {
    if (this.session.isModern) await this.subscriptions.get(uri)?.close();
    else await this.session.client.unsubscribeResource({ uri }, this.options);
  }

  private async pages<Page extends { nextCursor?: string }>(
    first: string | undefined,
    ask: (params: { cursor?: string }) => Promise<Page>,
  ): Promise<Page[]> {
    const pages: Page[] = [];
    let cursor = first || undefined;
    do {
      const page = await ask({ cursor });
      pages.push(page);
      cursor = page.nextCursor;
    } while (cursor);
    return pages;
  }
}
