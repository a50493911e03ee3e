import { resolve } from "node:path";
import type { RequestOptions } from "@modelcontextprotocol/client";
import { messageOf } from "../model/refusal.ts";
import type { Env } from "../system/environment.ts";
import { Requests } from "./client/requests.ts";
import { Session } from "./client/session.ts";
import { FixtureCopy } from "./fixture.ts";
import type { Server } from "./format/assertion.ts";
import { Placeholders } from "./placeholders.ts";

/** A server and its copy of the fixture, for one assertion or, under reuse, for several in turn. */
export class Workbench {
  private copy?: FixtureCopy;
  private stateAtStart?: string;
  private session?: Session;

  constructor(
    private readonly server: Server,
    private readonly fixture: string | undefined,
    private readonly env: Env,
  ) {}

  /** The path that `{{fixture}}` stands for. A container mounts the fixture itself. */
  get fixturePath(): string | undefined {
    return this.copy?.path ?? (this.fixture && resolve(this.fixture));
  }

  /** Runs `work` on an open session. One deadline spans the start and all requests. */
  async use<T>(
    milliseconds: number,
    signal: AbortSignal,
    work: (requests: Requests, placeholders: Placeholders) => Promise<T>,
  ): Promise<T> {
    const limit = new AbortController();
    const expire = (): void => limit.abort(new Error(`timed out after ${milliseconds / 1000} s`));
    const timer = setTimeout(expire, milliseconds);
    if (milliseconds === 0) expire();
    const options = { signal: AbortSignal.any([signal, limit.signal]), timeout: 2 ** 31 - 1 };
    // Not every step of every transport heeds a signal.
    const aborted = new Promise<never>((_, reject) =>
      options.signal.addEventListener("abort", () => reject(options.signal.reason)),
    );
    try {
      options.signal.throwIfAborted();
      const start = async (): Promise<T> => {
        const session = await this.prepare(options);
        return work(new Requests(session, options), new Placeholders(this.fixturePath));
      };
      return await Promise.race([start(), aborted]);
    } catch (error) {
      const { cause } = Object(error);
      const reason =
        messageOf(options.signal.aborted ? options.signal.reason : error) + (cause ? `: ${messageOf(cause)}` : "");
      throw new Error(this.session?.localServer?.ending ?? reason);
    } finally {
      clearTimeout(timer);
    }
  }

  get errorOutput(): string {
    return this.session?.localServer?.stderr ?? "";
  }

  async close(): Promise<void> {
    const { session, copy } = this;
    this.session = this.copy = undefined;
    await session?.close();
    copy?.remove();
  }

  private async prepare(options: RequestOptions): Promise<Session> {
    // What one assertion wrote must not reach the next.
    if (this.session?.localServer?.ending || this.copy?.state !== this.stateAtStart) await this.close();
    if (this.session) return this.session;
    if (this.fixture && !this.server.docker) this.copy = new FixtureCopy(this.fixture);
    const session = new Session(this.server, new Placeholders(this.fixturePath), this.env);
    this.session = session;
    await session.open(options);
    this.stateAtStart = this.copy?.state;
    return session;
  }
}
