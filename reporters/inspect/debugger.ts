// A session with this thread's own debugger, which answers each message at once.
import type { Debugger as Protocol, Runtime, Session } from "node:inspector";
import { connect } from "../shared/scripts.ts";

/** The global through which a breakpoint's condition reaches Assay. */
export const BRIDGE = "__assay__";

// Bound now, because tests fake the clock.
const { bigint } = process.hrtime;
export const nowMs = (): number => Number(bigint()) / 1e6;

export class Debugger {
  /** Conditions call its members. */
  readonly bridge: Record<string, unknown> = {};
  private readonly session: Session;

  /** An error in a listener or a condition goes to `onFault`, since V8 would swallow it. */
  constructor(private readonly onFault: (error: unknown) => void) {
    const session = connect();
    if (!session) throw new Error("This Node is built without its inspector.");
    this.session = session;
    this.reach(globalThis);
  }

  reach(global: object): void {
    Object.defineProperty(global, BRIDGE, { value: this.bridge, configurable: true });
  }

  /** Nothing if V8 refuses. */
  post<Result>(method: string, parameters: object = {}): Result | undefined {
    let answer: Result | undefined;
    this.session.post(method, parameters, (_, result) => {
      answer = result as Result | undefined;
    });
    return answer;
  }

  guarded<Args extends unknown[], Result>(action: (...args: Args) => Result): (...args: Args) => Result | undefined {
    return (...args) => {
      try {
        return action(...args);
      } catch (error) {
        // The test is about to run out of stack by itself.
        if (!/call stack size/.test(String(error))) this.onFault(error);
        return undefined;
      }
    };
  }

  /** It first lists the scripts that are loaded already. The run goes on after each pause. */
  enable(
    onScript: (script: Protocol.ScriptParsedEventDataType) => void,
    onPause: (pause: Protocol.PausedEventDataType) => void,
  ): void {
    this.session.on("Debugger.scriptParsed", ({ params }) => params.url && this.guarded(onScript)(params));
    this.session.on("Debugger.paused", ({ params }) => {
      this.guarded(onPause)(params);
      this.post("Debugger.resume");
    });
    // Without a limit, V8 keeps the text of every condition that it has compiled.
    this.post("Debugger.enable", { maxScriptsCacheSize: 0 });
  }

  /** The run pauses there whenever `condition` is true. */
  breakAt(location: Protocol.Location, condition: string): string | undefined {
    return this.post<Protocol.SetBreakpointReturnType>("Debugger.setBreakpoint", { location, condition })?.breakpointId;
  }

  remove(breakpointId: string | undefined): void {
    if (breakpointId) this.post("Debugger.removeBreakpoint", { breakpointId });
  }

  /** Where the run can stop. With no `end`, in the function around `start`. */
  locations(start: Protocol.Location, end?: Protocol.Location): Protocol.BreakLocation[] {
    const range = { start, end, restrictToFunction: !end };
    return (
      this.post<Protocol.GetPossibleBreakpointsReturnType>("Debugger.getPossibleBreakpoints", range)?.locations ?? []
    );
  }

  /** The value itself, of which the protocol gives only a handle. */
  unwrapped({ objectId, value, unserializableValue: text }: Runtime.RemoteObject): unknown {
    if (text) return text.endsWith("n") ? BigInt(text.slice(0, -1)) : Number(text);
    if (!objectId) return value;
    const functionDeclaration = `function () { "use strict"; ${BRIDGE}.held = this; }`;
    this.post("Runtime.callFunctionOn", { objectId, functionDeclaration });
    return this.takeHeld();
  }

  /** Without `then`, which would count as handling a rejection. Nothing while it is pending. */
  outcomeOf(promise: object): { isRejected: boolean; value: unknown } | undefined {
    const [state, value] = this.slotsOf(promise, "[[PromiseState]]", "[[PromiseResult]]");
    return state && state !== "pending" ? { isRejected: state === "rejected", value } : undefined;
  }

  /** What V8 keeps in an object's internal slots. */
  slotsOf(object: object, ...names: string[]): unknown[] {
    const objectGroup = "assay";
    this.bridge.held = object;
    const handle = this.post<Runtime.EvaluateReturnType>("Runtime.evaluate", {
      expression: `${BRIDGE}.held`,
      objectGroup,
    });
    this.takeHeld();
    const asked = { objectId: handle?.result.objectId, ownProperties: true };
    const slots = this.post<Runtime.GetPropertiesReturnType>("Runtime.getProperties", asked)?.internalProperties ?? [];
    const values = names.map((wanted) => {
      const slot = slots.find(({ name }) => name === wanted)?.value;
      return slot && this.unwrapped(slot);
    });
    this.post("Runtime.releaseObjectGroup", { objectGroup });
    return values;
  }

  private takeHeld(): unknown {
    const { held } = this.bridge;
    this.bridge.held = undefined;
    return held;
  }
}
