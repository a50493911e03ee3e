import { resolve } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { RequestOptions } from "@modelcontextprotocol/client";
import { messageOf } from "../model/refusal.ts";
import type { Part } from "../model/text.ts";
import type { Env } from "../system/environment.ts";
import { Requests } from "./client/requests.ts";
import { stderrLine, strayLine } from "./client/server-output.ts";
import { Session } from "./client/session.ts";
import type { SupervisedStdio } from "./client/stdio-transport.ts";
import { type FixtureCopies, FixtureCopy } from "./fixture.ts";
import type { Server } from "./format/assertion.ts";
import { FIXTURE, Placeholders } from "./placeholders.ts";

export class TimedOut extends Error {}

/** A server and its copy of the fixture, for one assertion or, under reuse, for several in turn. */
export class Workbench {
  private copy?: FixtureCopy;
  private stateAtStart?: string;
  private session?: Session;

  constructor(
    private readonly server: Server,
    private readonly fixture: string | undefined,
    private readonly env: Env,
    private readonly copies?: FixtureCopies,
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
    const expire = (): void => limit.abort(new TimedOut(`timed out after ${milliseconds / 1000} s`));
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
        const result = await work(new Requests(session, options), new Placeholders(this.fixturePath));
        // What the server wrote to stderr before it answered may still be waiting in that pipe.
        await nextTurn();
        return result;
      };
      return await Promise.race([start(), aborted]);
    } catch (error) {
      const { cause } = Object(error);
      const reason =
        messageOf(options.signal.aborted ? options.signal.reason : error) + (cause ? `: ${messageOf(cause)}` : "");
      const ending = this.localServer?.ending;
      throw !ending && limit.signal.aborted ? new TimedOut(reason) : new Error(ending ?? reason, { cause: error });
    } finally {
      clearTimeout(timer);
    }
  }

  /** Absent before the first use, and for a server that is reached over HTTP. */
  get localServer(): SupervisedStdio | undefined {
    return this.session?.localServer;
  }

  /** What the server has written besides its messages since this use began, as lines for a failure's report. */
  outputLines(redact: (text: string) => string): Part[] {
    const lacksFixture = !this.fixture && this.server.args?.some((arg) => arg.includes(FIXTURE));
    return [
      strayLine(this.localServer, redact),
      stderrLine(this.localServer, redact),
      lacksFixture && `The server's command holds ${FIXTURE}, which needs --fixture.`,
    ];
  }

  /** Whether the next use finds its server running. What one use wrote to the fixture must not reach the next. */
  get isReady(): boolean {
    return this.session !== undefined && !this.localServer?.ending && this.copy?.state === this.stateAtStart;
  }

  /** The fixture's copy is deleted before anyone reads a report, so its path gives way to `{{fixture}}` or another. */
  withPlaceholder(text: string, name = "{{fixture}}"): string {
    return this.fixturePath ? text.replaceAll(this.fixturePath, () => name) : text;
  }

  async close(): Promise<void> {
    const { session, copy } = this;
    this.session = this.copy = undefined;
    await session?.close();
    if (copy && this.copies) this.copies.giveBack(copy);
    else copy?.remove();
  }

  private async prepare(options: RequestOptions): Promise<Session> {
    if (!this.isReady) await this.close();
    if (this.session) {
      this.localServer?.forgetOutput();
      return this.session;
    }
    if (this.fixture && !this.server.docker) this.copy = this.copies?.take() ?? new FixtureCopy(this.fixture);
    const session = new Session(this.server, new Placeholders(this.fixturePath), this.env);
    this.session = session;
    await Promise.all([session.open(options), nextTurn().then(() => this.copies?.catchUp())]);
    this.stateAtStart = this.copy?.state;
    return session;
  }
}
