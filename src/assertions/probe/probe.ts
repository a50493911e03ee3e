import { setTimeout as sleep } from "node:timers/promises";
import { SdkError, SdkErrorCode, SdkHttpError, type Tool } from "@modelcontextprotocol/client";
import type { Answer } from "../../model/assertion-results.ts";
import { messageOf, Refusal } from "../../model/refusal.ts";
import type { Fault } from "../../model/server-faults.ts";
import { head, plain } from "../../model/text.ts";
import { asAnswer, isTurnedAway, type Requests } from "../client/requests.ts";
import { stderrLine } from "../client/server-output.ts";
import { redactor, unbuffered } from "../client/server-settings.ts";
import type { Server } from "../format/assertion.ts";
import type { SuiteOptions } from "../judge.ts";
import { Secrets } from "../secrets.ts";
import { type Listing, listOn } from "../server-tools.ts";
import { TimedOut, Workbench } from "../workbench.ts";
import { faultInAnswer, faultInProcess } from "./faults.ts";

/** The time for each call, unless `--timeout` says otherwise. */
export const PROBE_TIMEOUT_MS = 15_000;
const START_MS = 30_000;
/** How long a death or stray text may follow an answer and still be put down to that call. */
const SETTLE_MS = 100;

export interface Outcome {
  answer?: Answer;
  fault?: Fault;
  /** No answer came in time, but progress did. */
  stillWorking?: boolean;
  duration_ms: number;
}

/** A connection for made-up calls. It judges each, and starts the server again after a death or a hang. */
export class Probe {
  private readonly bench: Workbench;
  private readonly redact: (text: string) => string;
  private isAfterCall = false;

  constructor(
    private readonly server: Server,
    private readonly options: SuiteOptions,
  ) {
    this.bench = new Workbench(unbuffered(server), options.fixture, options.env);
    const [declared, secrets] = [redactor(server, options.env), new Secrets(options.env)];
    secrets.inServer(server);
    this.redact = (text) => secrets.inText(declared(text));
  }

  /** Starts the server. `fault` is what it did wrong before any call. */
  async list(timeoutMs = Math.max(START_MS, this.options.timeoutMs)): Promise<Listing & { fault?: Fault }> {
    const listing = await listOn(this.bench, this.server, { ...this.options, timeoutMs }).catch((error) => {
      throw new Refusal(this.redact(messageOf(error)));
    });
    return { ...listing, fault: this.reported(faultInProcess(this.bench.localServer)) };
  }

  /** Whether the server is running, or can be started. */
  async connects(timeoutMs = Math.max(START_MS, this.options.timeoutMs)): Promise<boolean> {
    if (this.bench.isReady || this.isAfterCall) return true;
    const isUp = await this.bench.use(timeoutMs, this.options.signal, async () => true).catch(() => false);
    if (this.options.signal.aborted) throw new Refusal("interrupted");
    if (!isUp) await this.close();
    return isUp;
  }

  /** Refuses if the server cannot be started again. With `settles`, it also waits for what follows the answer. */
  async call(tool: Tool, args: Record<string, unknown>, settles = false): Promise<Outcome> {
    const late = this.isAfterCall ? await this.lateFault(0) : undefined;
    if (late) return { fault: late, duration_ms: 0 };
    if (!this.bench.isReady) await this.list();
    const started = performance.now();
    const { answer, fault, stillWorking } = await this.ask(tool, args);
    const duration_ms = Math.round(performance.now() - started);
    if (this.options.signal.aborted) throw new Refusal("interrupted");
    if (settles && answer) await sleep(SETTLE_MS);
    const inProcess = faultInProcess(this.bench.localServer);
    const worst = inProcess?.kind === "stray_output" ? (fault ?? inProcess) : (inProcess ?? fault);
    const outcome = { answer, fault: this.reported(worst), stillWorking, duration_ms };
    this.isAfterCall = true;
    if (!answer || this.bench.localServer?.ending) await this.close();
    return outcome;
  }

  /** A death or stray text since the last answer. */
  async lateFault(waitMs = SETTLE_MS): Promise<Fault | undefined> {
    if (waitMs > 0) await sleep(waitMs);
    const fault = this.reported(faultInProcess(this.bench.localServer));
    if (fault) await this.close();
    return fault;
  }

  /** A server's text as a report may show it. */
  excerpt(text: string): string {
    return head(plain(this.redact(this.bench.withPlaceholder(text))).trim(), { characters: 400, lines: 5 });
  }

  /** The next call gets a new server. */
  async close(): Promise<void> {
    this.isAfterCall = false;
    await this.bench.close();
  }

  private async ask(tool: Tool, args: Record<string, unknown>): Promise<Omit<Outcome, "duration_ms">> {
    const { timeoutMs, signal } = this.options;
    let used: Requests | undefined;
    try {
      const answer = await this.bench.use(timeoutMs, signal, (requests, placeholders) => {
        used = requests;
        requests.wantsProgress = true;
        requests.session.notifications.length = 0;
        return requests.callTool(tool.name, placeholders.fill(args)).catch(asAnswer);
      });
      return { answer, fault: faultInAnswer(answer, tool, args, this.bench.localServer?.stderr) };
    } catch (error) {
      if (error instanceof TimedOut) {
        if (performance.now() - (used?.lastProgressAt ?? -Infinity) < timeoutMs / 2) return { stillWorking: true };
        return { fault: { kind: "hang", message: `no answer within ${timeoutMs / 1000} s` } };
      }
      const { cause } = Object(error);
      if (cause instanceof SdkHttpError) {
        const text = `HTTP ${cause.status}: ${cause.data.text ?? ""}`;
        if (isTurnedAway(cause))
          throw new Refusal(`the server let no more be checked. It answered ${this.excerpt(text)}`);
        return cause.status < 500
          ? { answer: { text, isError: true } }
          : { fault: { kind: "exception", message: text } };
      }
      const isMalformed = cause instanceof SdkError && cause.code === SdkErrorCode.InvalidResult;
      return { fault: { kind: isMalformed ? "invalid_answer" : "died", message: messageOf(error) } };
    }
  }

  /** Takes the server's output, so that no later call is blamed for it. */
  private reported(fault: Fault | undefined): Fault | undefined {
    const server = this.bench.localServer;
    const output = fault?.kind === "stray_output" ? undefined : fault && stderrLine(server, this.redact);
    server?.forgetOutput();
    return fault && { kind: fault.kind, message: this.excerpt(fault.message), output };
  }
}
