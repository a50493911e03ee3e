import type { Progress } from "../../model/results.ts";
import type { Status } from "../../model/status.ts";
import type { WatchReport, WatchRun, WatchState } from "../../render/watch-view.ts";
import { type Change, Reruns } from "./reruns.ts";

/** A pause lasts as long as the run before it, within these bounds. */
const SHORTEST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 30_000;

/** What the loop needs of a tool's reply. */
export interface Reply {
  data: { status: Status };
  text: string;
}

export interface LoopOptions {
  alwaysFull?: boolean;
  verify(full: boolean, signal: AbortSignal, onProgress: (progress: Progress) => void): Promise<Reply>;
  /** Resolves once every change up to now has been given to `onChanges`. */
  settle(): Promise<void>;
  show(state: WatchState): void;
}

/** Runs `verify` whenever it is due, one run at a time. */
export class WatchLoop {
  private readonly reruns = new Reruns();
  private wanted?: WatchRun;
  private current?: { run: WatchRun; controller: AbortController };
  private last?: WatchReport;
  private pause?: NodeJS.Timeout;
  private wake?: () => void;

  constructor(private readonly options: LoopOptions) {}

  /** Resolves when `signal` has aborted and the last run has ended. */
  async run(signal: AbortSignal): Promise<void> {
    signal.addEventListener("abort", () => {
      this.current?.controller.abort();
      this.wake?.();
    });
    this.request();
    while (!signal.aborted) {
      if (this.wanted) await this.runOnce(this.wanted);
      else await this.nextRequest();
    }
    clearTimeout(this.pause);
  }

  /** Asks for a run, in place of any that is going on. A full run stays due until one has finished. */
  request({ causes = [], full = false }: Partial<WatchRun> = {}): void {
    clearTimeout(this.pause);
    this.wanted = {
      causes: [...new Set([...(this.wanted?.causes ?? []), ...causes])],
      full: full || Boolean(this.options.alwaysFull || this.wanted?.full || this.current?.run.full),
    };
    this.last &&= { ...this.last, isStale: true };
    this.current?.controller.abort();
    this.wake?.();
  }

  onChanges(changes: readonly Change[]): void {
    if (!this.current) this.reruns.betweenRuns(changes);
    const causes = this.current ? this.reruns.duringRun(changes) : changes.map(({ name }) => name);
    if (causes.length > 0) this.request({ causes });
  }

  private nextRequest(): Promise<void> {
    return new Promise((resolve) => {
      this.wake = resolve;
    });
  }

  private async runOnce(run: WatchRun): Promise<void> {
    const { verify, settle, show } = this.options;
    const controller = new AbortController();
    const started = performance.now();
    this.wanted = undefined;
    this.current = { run, controller };
    this.reruns.runStarts();
    const showRunning = (progress?: Progress): void => show({ running: { ...run, progress }, last: this.last });
    showRunning();
    const reply = await verify(run.full, controller.signal, showRunning);
    await settle();
    this.current = undefined;
    if (controller.signal.aborted) return;

    const { changed, next } = this.reruns.runEnded();
    this.last = { status: reply.data.status, text: reply.text, endedAt: new Date(), changed, isStale: next !== "rest" };
    show({ last: this.last });
    const rerun = (): void => this.request({ causes: changed });
    const pause = Math.min(Math.max(performance.now() - started, SHORTEST_PAUSE_MS), LONGEST_PAUSE_MS);
    if (next === "rerun") rerun();
    if (next === "pause") this.pause = setTimeout(rerun, pause);
  }
}
