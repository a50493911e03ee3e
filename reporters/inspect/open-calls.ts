// Which followed calls are under way, and which of them led to the code that is running.
import type { Debugger as Protocol } from "node:inspector";
import { promiseHooks } from "node:v8";
import type { Followed } from "./followed.ts";

/** A call that no other followed call led to, and what has been spent under it. */
export interface Outermost {
  id: string;
  /** The milliseconds that it gets, and the test's total at which they are gone. */
  share: number;
  until: number;
  counts: Map<Followed, number>;
  unfollowed: Set<string | undefined>;
  skipped: Set<Followed>;
}

export interface Call {
  id: string;
  fn: Followed;
  outermost: Outermost;
  /** How many frames the stack had as it began. */
  depth: number;
  /** The latest exception that was thrown inside it. */
  thrown?: string;
  isOver?: boolean;
  /** For a call that can be suspended: the one of that kind which began before it, on the same chain of promises. */
  previous?: Call;
}

const keyOf = ({ functionLocation: at }: Protocol.CallFrame): string =>
  `${at?.scriptId} ${at?.lineNumber} ${at?.columnNumber}`;

export class OpenCalls {
  /** Those that cannot be suspended, outermost first. */
  stack: Call[] = [];
  /** An async function makes its promise just before its first statement. */
  latestPromise?: object;
  private chain?: Call;
  private latest?: Outermost;
  private readonly chains = new WeakMap<object, Call>();
  private readonly functions = new Map<string, Followed>();

  /** Gives the function that ends the watch. Node's async hooks would add properties to the promises. */
  watchPromises(onSettled: (promise: object) => void, onTurn: () => void): () => void {
    return promiseHooks.createHook({
      init: (promise) => {
        this.latestPromise = promise;
        if (this.chain) this.chains.set(promise, this.chain);
      },
      before: (promise) => {
        this.chain = this.chains.get(promise);
        onTurn();
      },
      after: () => {
        this.chain = undefined;
      },
      settled: onSettled,
    }) as () => void;
  }

  /** A guess where the stack is empty: the test's own code runs on the chain of a call that it has left suspended. */
  get innermost(): Call | undefined {
    const call = this.stack.at(-1) ?? this.suspendable();
    return call?.fn.shape.kind === "generator" && call.outermost !== this.latest ? undefined : call;
  }

  add(call: Call, frame: Protocol.CallFrame): void {
    this.functions.set(keyOf(frame), call.fn);
    this.latest = call.outermost;
    if (isSuspendable(call.fn)) {
      call.previous = this.suspendable();
      this.chain = call;
    } else this.stack.push(call);
  }

  functionOf(frame: Protocol.CallFrame | undefined): Followed | undefined {
    return frame && this.functions.get(keyOf(frame));
  }

  /** Takes off the calls whose frames are gone, which an exception has ended. */
  unwound(frames: Protocol.CallFrame[]): Call[] {
    const first = this.stack.findIndex(({ fn, depth }) => this.functionOf(frames[frames.length - depth]) !== fn);
    return first < 0 ? [] : this.stack.splice(first);
  }

  /** The innermost followed call among the frames. */
  on(frames: Protocol.CallFrame[]): Call | undefined {
    for (const [index, frame] of frames.entries()) {
      const fn = this.functionOf(frame);
      const call =
        fn &&
        (isSuspendable(fn) ? this.suspendable(fn) : this.stack.find(({ depth }) => depth === frames.length - index));
      if (call) return call;
    }
    return undefined;
  }

  suspendable(fn?: Followed): Call | undefined {
    let call = this.chain;
    while (call && (call.isOver || (fn && call.fn !== fn))) call = call.previous;
    return call;
  }

  clear(): void {
    this.stack = [];
    this.chain = this.latestPromise = undefined;
  }
}

export const isSuspendable = ({ shape: { kind } }: Followed): boolean => kind === "async" || kind === "generator";
