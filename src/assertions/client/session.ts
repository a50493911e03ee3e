import { basename, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Client, ClientCapabilities, ElicitResult, RequestOptions, Transport } from "@modelcontextprotocol/client";
import { Refusal } from "../../model/refusal.ts";
import type { Env } from "../../system/environment.ts";
import { withIntegers } from "../exact-integers.ts";
import type { Server } from "../format/assertion.ts";
import { isRecord } from "../json-values.ts";
import type { Notification } from "../notifications.ts";
import type { Placeholders } from "../placeholders.ts";
import { expanded } from "./server-settings.ts";
import { SupervisedStdio } from "./stdio-transport.ts";

type Sdk = typeof import("./sdk.ts");

export const MODERN = "2026-07-28";
const MOST_NOTIFICATIONS = 100_000;
const GRACE_MS = 10;
/** Ending the docker command would leave its container running. */
const DOCKER_GRACE_MS = 5000;

/** A connection to the server under test. */
export class Session {
  client!: Client;
  readonly notifications: Notification[] = [];
  private transport?: Transport;
  /** Ends the session that an HTTP server keeps. */
  private terminate?: () => Promise<void>;

  constructor(
    private readonly server: Server,
    private readonly placeholders: Placeholders,
    private readonly env: Env,
  ) {}

  /** The older handshake is tried first, as existing suites expect; a server that refuses it gets the newer one. */
  async open(options: RequestOptions): Promise<void> {
    const { protocol } = this.server;
    try {
      await this.connect(protocol === MODERN, options);
    } catch (error) {
      const text = `${error} ${JSON.stringify(Reflect.get(Object(error), "data"))}`;
      const isRefusal = text.includes(MODERN) || /unsupported protocol|method not found/i.test(text);
      if (protocol || !isRefusal) throw error;
      await this.close();
      await this.connect(true, options).catch(() => Promise.reject(error));
    }
  }

  get isModern(): boolean {
    return this.client.getProtocolEra() === "modern";
  }

  /** Absent for a server that is reached over HTTP. */
  get localServer(): SupervisedStdio | undefined {
    return this.transport instanceof SupervisedStdio ? this.transport : undefined;
  }

  async close(): Promise<void> {
    const { transport } = this;
    if (this.terminate) await Promise.race([this.terminate().catch(() => {}), sleep(500, null, { ref: false })]);
    await transport?.close();
  }

  private async connect(modern: boolean, options: RequestOptions): Promise<void> {
    options.signal?.throwIfAborted();
    const isRemote = this.server.transport === "http" || this.server.transport === "sse";
    this.transport = isRemote ? undefined : this.startServer();
    const sdk = await import("./sdk.ts");
    options.signal?.throwIfAborted();
    this.client = this.createClient(sdk, modern);
    this.transport ??= this.reachServer(sdk);
    // The client chains its own handler after this one.
    this.transport.onmessage = (message) => {
      if ("method" in message && !("id" in message) && this.notifications.length < MOST_NOTIFICATIONS)
        this.notifications.push(message);
    };
    await this.client.connect(this.transport, options);
  }

  private createClient(sdk: Sdk, modern: boolean): Client {
    const { roots = [], sampling, elicitation = {} } = this.server.client_capabilities ?? {};
    const capabilities: ClientCapabilities = {
      ...(roots.length > 0 && { roots: { listChanged: true } }),
      ...(sampling && { sampling: {} }),
      ...(Object.keys(elicitation).length > 0 && { elicitation: {} }),
    };
    // Servers may know the client of existing suites by this name.
    const client = new sdk.Client(
      { name: "mcp-assert", version: "1.0" },
      { capabilities, versionNegotiation: { mode: modern ? { pin: MODERN } : "legacy" } },
    );
    if (capabilities.roots) {
      const paths = roots.map((root) => this.placeholders.fillOrDrop(root));
      client.setRequestHandler("roots/list", () => ({
        roots: paths.map((path) => ({ uri: `file://${path}`, name: basename(path) })),
      }));
    }
    if (sampling) {
      const { text = "", model, stop_reason } = sampling;
      client.setRequestHandler("sampling/createMessage", () => ({
        role: "assistant",
        content: { type: "text", text },
        model: model || "mock",
        stopReason: stop_reason || "end_turn",
      }));
    }
    if (capabilities.elicitation) client.setRequestHandler("elicitation/create", () => elicited(elicitation));
    return client;
  }

  private reachServer(sdk: Sdk): Transport {
    const { transport, url, headers } = this.server;
    if (!url || !URL.canParse(url)) throw new Refusal(`the ${transport} transport needs a valid server.url`);
    const options = {
      requestInit: { headers: expanded(headers, this.env) },
      fetch: (to: string | URL, init?: RequestInit) =>
        fetch(to, typeof init?.body === "string" ? { ...init, body: withIntegers(init.body) } : init),
    };
    if (transport === "sse") return new sdk.SSEClientTransport(new URL(url), options);
    const http = new sdk.StreamableHTTPClientTransport(new URL(url), options);
    this.terminate = () => http.terminateSession();
    return http;
  }

  private startServer(): SupervisedStdio {
    const { url, command, docker } = this.server;
    if (!command)
      throw new Refusal(
        url ? "server.url needs transport: http or sse" : "no server is given. Set server.command, or pass --server",
      );
    const env = expanded(this.server.env, this.env);
    const args = this.placeholders.fill(this.server.args ?? []);
    const start = { cwd: process.cwd(), env: { ...this.env, ...env } };
    if (!docker) return new SupervisedStdio({ ...start, program: command, args }, GRACE_MS);

    const fixture = this.placeholders.fixture && resolve(this.placeholders.fixture);
    // Only the names go on the command line, where other users could read the values.
    const variables = Object.keys(env).flatMap((name) => ["-e", name]);
    const mount = fixture ? ["-v", `${fixture}:${fixture}`] : [];
    const dockerArgs = ["run", "--rm", "-i", ...mount, ...variables, docker, command, ...args];
    return new SupervisedStdio({ ...start, program: "docker", args: dockerArgs }, DOCKER_GRACE_MS);
  }
}

function elicited({ action, content, ...rest }: Record<string, unknown>): ElicitResult {
  if (action === "decline" || action === "cancel") return { action };
  return { action: "accept", content: (isRecord(content) ? content : rest) as ElicitResult["content"] };
}
