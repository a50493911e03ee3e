// Reports the project's calls under a test, as far as time allows. A condition decides cheaply whether to pause.
import type { Debugger as Protocol, Runtime } from "node:inspector";
import { types } from "node:util";
import { threadId } from "node:worker_threads";
import type { TestRef } from "../../protocol/events.ts";
import { type InspectSettings, UNSEEN } from "../../protocol/inspect.ts";
import type { Inspector } from "../shared/inspecting.ts";
import { Allowance } from "./allowance.ts";
import { type Debugger, nowMs } from "./debugger.ts";
import type { Followed } from "./followed.ts";
import { type Report, startInspector, type Watcher } from "./inspector.ts";
import { type Call, isSuspendable, OpenCalls } from "./open-calls.ts";
import { errorText, printed } from "./printing.ts";
import { ProjectScripts } from "./project-scripts.ts";

const ROOM = 300;
// Bound now, because tests spy on it.
const { fromEntries } = Object;
type Frames = Protocol.CallFrame[];

class Calls implements Watcher {
  private readonly scripts: ProjectScripts;
  private readonly open = new OpenCalls();
  private readonly allowance: Allowance;
  /** By the promise that it gave. */
  private readonly promised = new Map<object, Call[]>();
  private readonly settled = new Set<object>();
  /** What the condition that asked for this pause wants done in it. */
  private asked: { at: number; then: (frames: Frames) => void }[] = [];
  private endWatch?: () => void;
  private test?: TestRef;
  /** The test's own call that is under way. What runs from a timer or an event meanwhile is taken to be its doing. */
  private awaited?: Call;
  /** An exception may have ended calls that are still on record as open. */
  private hasThrown = false;
  private calls = 0;

  constructor(
    wanted: InspectSettings,
    private readonly debug: Debugger,
    private readonly report: Report,
  ) {
    this.scripts = new ProjectScripts(wanted.top, debug);
    this.allowance = new Allowance(wanted.focus, report);
    debug.bridge.enter = debug.guarded(this.entering.bind(this));
    debug.bridge.leave = debug.guarded(this.leaving.bind(this));
    debug.enable(
      (parsed) => this.scripts.add(parsed),
      (pause) => this.paused(pause),
    );
  }

  restart(test: TestRef | undefined): void {
    this.readSettled();
    for (const call of this.open.stack) this.closeThrown(call);
    this.follow(false);
    this.allowance.restart();
    this.test = test;
    if (test) this.follow(true);
  }

  private follow(isOn: boolean): void {
    this.endWatch?.();
    const settle = (promise: object): unknown => this.promised.has(promise) && this.settled.add(promise);
    this.endWatch = isOn
      ? this.open.watchPromises(
          settle,
          this.debug.guarded(() => this.readSettled()),
        )
      : undefined;
    this.open.clear();
    this.promised.clear();
    this.awaited = undefined;
    this.scripts.follow(isOn);
    this.debug.post("Debugger.setPauseOnExceptions", { state: isOn ? "all" : "none" });
  }

  private pauseTo(then: (frames: Frames) => void): true {
    this.asked.push({ at: nowMs(), then });
    return true;
  }

  private entering(key: number, values: unknown[]): boolean {
    const fn = this.scripts.functions[key] as Followed;
    const { latestPromise } = this.open;
    if (this.allowance.isOver()) return this.pauseTo(() => {});
    const outermost = this.open.innermost?.outermost;
    // Only the frames can tell who the caller is.
    const isUnsure = this.hasThrown || (this.open.stack.length === 0 && !outermost?.skipped.has(fn));
    if (!outermost || isUnsure || this.allowance.allows(outermost, fn))
      return this.pauseTo((frames) => this.enter(fn, values, frames, latestPromise));
    if (fn.open > 0 && !fn.shape.loopsFirst) fn.skipped++;
    return this.allowance.skip(outermost, fn) && fn.open === 0 && this.pauseTo(() => this.scripts.rest(fn));
  }

  private leaving(key: number): boolean {
    const fn = this.scripts.functions[key] as Followed;
    if (this.allowance.isOver() || (fn.open > 0 && fn.skipped === 0)) return this.pauseTo(() => {});
    fn.skipped = Math.max(fn.skipped - 1, 0);
    return false;
  }

  private paused({ callFrames: frames, reason, data }: Protocol.PausedEventDataType): void {
    const asked = this.asked.splice(0);
    // Building the frames takes most of a pause.
    const started = asked[0]?.at ?? nowMs() - 1;
    if (!this.endWatch) return;
    for (const call of this.open.unwound(frames)) this.closeThrown(call);
    const isException = /^(exception|promiseRejection)$/.test(reason);
    // V8 runs a statement's conditions again when it throws.
    for (const { then } of isException ? [] : asked) then(frames);
    const [top] = frames;
    this.hasThrown = isException;
    if (this.hasThrown) this.threw(data as Runtime.RemoteObject);
    else if (top?.returnValue && this.open.stack.at(-1)?.depth === frames.length) this.returned(top);
    if (!this.open.innermost) this.scripts.wake();
    this.allowance.spend(nowMs() - started);
    if (!this.allowance.isSpent) return;
    this.report({ kind: "unfollowed" });
    this.follow(false);
  }

  private enter(fn: Followed, values: unknown[], frames: Frames, promise: object | undefined): void {
    const { name, file, span, parameters, kind, loopsFirst } = fn.shape;
    const [top, ...callers] = frames as [Protocol.CallFrame, ...Frames];
    const same = this.open.stack.at(-1)?.depth === frames.length ? this.open.stack.at(-1) : undefined;
    const isResumed = isSuspendable(fn) && !callers.some((each) => this.open.functionOf(each) === fn);
    const looping = isResumed ? this.open.suspendable(fn) : !this.hasThrown && same;
    if (loopsFirst && looping) {
      this.allowance.count(looping);
      return;
    }
    if (same) this.closeThrown(this.open.stack.pop() as Call);

    const caller = this.open.on(callers);
    const from = caller ? undefined : this.scripts.lineIn(this.test?.file, callers);
    const parent = caller ?? (from ? undefined : (this.open.suspendable() ?? this.awaited));
    if (parent && !this.allowance.allows(parent.outermost, fn)) {
      this.allowance.skip(parent.outermost, fn);
      return;
    }
    const id = `${process.pid}.${threadId}.${this.calls++}`;
    const call: Call = { id, fn, depth: frames.length, outermost: parent?.outermost ?? this.allowance.open(id, from) };
    this.allowance.count(call);
    this.open.add(call, top);
    if (!parent) this.scripts.wake();
    if (from && kind === "async") this.awaited = call;
    if (kind === "async" && promise) this.await(promise, call);
    else if (!isSuspendable(fn)) {
      fn.open++;
      fn.armReturns();
    }
    const args = fromEntries(parameters.map((each, index) => [each, printed(values[index], ROOM)]));
    const number = parent ? undefined : this.allowance.outermostCalls;
    this.report({ kind: "call", id, parent: parent?.id, name, file, span, args, number, from });
    if (kind === "generator") this.report({ kind: "returned", id, value: "<generator>" });
  }

  private returned({ returnValue, this: self }: Protocol.CallFrame): void {
    const call = this.open.stack.pop() as Call;
    const value = this.debug.unwrapped(
      returnValue && (returnValue.objectId || call.fn.shape.kind !== "constructor") ? returnValue : self,
    );
    call.fn.open--;
    this.report({ kind: "returned", id: call.id, value: printed(value, ROOM) });
    if (!types.isPromise(value)) return;
    if (this.open.stack.length === 0 && call.outermost.id === call.id) this.awaited = call;
    this.await(value, call);
    this.settled.add(value);
  }

  private await(promise: object, call: Call): void {
    this.promised.set(promise, [...(this.promised.get(promise) ?? []), call]);
  }

  /** A promise has its outcome only once the hook that announces it has returned. */
  private readSettled(): void {
    for (const promise of this.settled) {
      const outcome = this.debug.outcomeOf(promise);
      for (const call of this.promised.get(promise) ?? []) {
        if (!outcome) continue;
        call.isOver = true;
        if (call === this.awaited) this.awaited = undefined;
        const value = outcome.isRejected ? errorText(outcome.value) : printed(outcome.value, ROOM);
        this.report({ kind: outcome.isRejected ? "raised" : "returned", id: call.id, value });
      }
      if (outcome) this.promised.delete(promise);
    }
    this.settled.clear();
  }

  private threw(error: Runtime.RemoteObject): void {
    const thrown = this.open.stack.length > 0 ? errorText(this.debug.unwrapped(error)) : undefined;
    for (const call of this.open.stack) {
      call.thrown = thrown;
      call.fn.skipped = 0;
    }
  }

  private closeThrown({ id, fn, thrown }: Call): void {
    fn.open--;
    // V8 cannot stop at a return through `finally`, or at a throw in a statement whose condition is false.
    this.report({ kind: thrown ? "raised" : "returned", id, value: thrown ?? UNSEEN });
  }
}

export const start = (events: string, wanted: InspectSettings): Inspector =>
  startInspector(events, wanted, (debug, report) => new Calls(wanted, debug, report));
