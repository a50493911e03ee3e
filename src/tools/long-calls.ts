import { setTimeout as sleep } from "node:timers/promises";
import { combineRuns } from "../model/combine.ts";
import type { Progress, TestRun } from "../model/results.ts";
import { decide, NOTHING_SEEN } from "../model/status.ts";
import { renderRun } from "../render/run-view.ts";
import { RunStore } from "../system/run-store.ts";
import { type Caller, callTool, type Reply, type Tool } from "./tool.ts";

const MOST_UNCOLLECTED = 20;

export interface LongCall {
  id: string;
  /** The root that its result is stored under. */
  root: string;
  /** The tests so far, while it goes on. */
  soFar(): TestRun | undefined;
  /** Its own reply if it has ended, and else `running`. */
  reply(): Reply;
  /** Returns when it ends, at `--max-wait`, or when the caller gives up. */
  wait(signal: AbortSignal): Promise<void>;
}

/** Calls that outlast `--max-wait` answer `running`, go on, and are collected through `details`. */
export class LongCalls {
  private readonly calls = new Map<string, LongCall>();
  private readonly controllers = new Set<AbortController>();

  constructor(private readonly maxWaitSeconds: number) {}

  async call(tool: Tool, given: unknown, caller: Caller): Promise<Reply> {
    if (tool.waitsItself) return callTool(tool, given, caller);
    const id = new RunStore(caller.project).newId();
    const controller = new AbortController();
    const cancel = (): void => controller.abort();
    let isCallerWaiting = true;
    let progress: Progress | undefined;
    let final: Reply | undefined;
    const onProgress = (now: Progress): void => {
      progress = now;
      if (isCallerWaiting) caller.onProgress?.(now);
    };
    const finished = new AbortController();
    this.controllers.add(controller);
    caller.signal.addEventListener("abort", cancel);
    if (caller.signal.aborted) cancel();
    const ended = callTool(tool, given, { ...caller, signal: controller.signal, runId: id, onProgress }).then(
      ({ text, data, images }) => {
        // Without its closures, which hold the whole run.
        final = { text, data, images };
        progress = undefined;
        this.controllers.delete(controller);
        finished.abort();
        return final;
      },
    );
    const soFar = (): TestRun | undefined => (final ? undefined : (progress?.soFar?.() ?? NOTHING_YET));
    const call: LongCall = {
      id,
      root: caller.project.root,
      soFar,
      reply: () => final ?? (tool.whileRunning ?? stillRunning)(soFar() ?? NOTHING_YET, id),
      wait: (signal) => this.waitFor(AbortSignal.any([finished.signal, signal])),
    };

    await call.wait(caller.signal);
    caller.signal.removeEventListener("abort", cancel);
    if (final || controller.signal.aborted) return ended;
    isCallerWaiting = false;
    this.register(call);
    return call.reply();
  }

  /** By default the newest that has not been collected. */
  find(id: string | undefined): LongCall | undefined {
    return id ? this.calls.get(id) : [...this.calls.values()].at(-1);
  }

  /** From now on only the stored run answers for it. */
  forget({ id }: LongCall): void {
    this.calls.delete(id);
  }

  close(): void {
    for (const controller of this.controllers) controller.abort();
  }

  private register(call: LongCall): void {
    this.calls.set(call.id, call);
    const ended = [...this.calls.values()].filter((each) => !each.soFar());
    for (const old of ended.slice(0, -MOST_UNCOLLECTED)) this.forget(old);
  }

  private waitFor(signal: AbortSignal): Promise<void> {
    return sleep(this.maxWaitSeconds * 1000, undefined, { signal }).catch(() => {});
  }
}

const NOTHING_YET: TestRun = { ...combineRuns([]), status: decide({ attempts: [NOTHING_SEEN] }) };
const stillRunning = (run: TestRun, runId: string): Reply => renderRun(run, { runId });
