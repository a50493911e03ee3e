import type { Problem, RunEvent, TestRef } from "../../../protocol/events.ts";
import type { JestEvent, UnitEvent } from "../../../protocol/jest.ts";
import type { Protocol } from "../javascript/decoder.ts";

interface Unit {
  collected: boolean;
  running: Map<string | undefined, TestRef>;
  /** Each test's latest result. */
  held: Map<string | undefined, RunEvent[]>;
  uncaught?: Problem;
}

/** Holds each file's results until Jest is done with the file, so that a test which runs again counts once. */
export class Units implements Protocol<JestEvent> {
  private readonly open = new Map<string, Unit>();

  decode(event: JestEvent): RunEvent[] {
    if (!("unit" in event)) return [event];
    const unit: Unit = this.open.get(event.unit) ?? { collected: false, running: new Map(), held: new Map() };
    this.open.set(event.unit, unit);
    switch (event.type) {
      case "collected": {
        const isRepeat = unit.collected;
        unit.collected = true;
        return isRepeat ? [] : event.events;
      }
      case "began":
        unit.running.set(event.test.key, event.test);
        return [{ type: "start", ...event.test }];
      case "ended": {
        const { test, result, firstTry } = event;
        const retry: RunEvent[] = firstTry ? [{ type: "retry", ...test, problem: firstTry }] : [];
        unit.running.delete(test.key);
        if (result) unit.held.set(test.key, [...retry, result]);
        return [{ type: "finish", ...test }];
      }
      case "uncaught":
        unit.uncaught = event.problem;
        return [];
      case "closed":
        this.open.delete(event.unit);
        return [{ type: "loaded", file: event.test.file }, ...settled(unit), ...fileFailure(unit, event)];
    }
  }

  /** The results of files that were cut off. */
  flush(): RunEvent[] {
    return [...this.open.values()].flatMap(settled);
  }
}

/** A test that was cut off in a later try has no outcome. */
const settled = ({ held, running }: Unit): RunEvent[] =>
  [...held].flatMap(([key, events]) => (running.has(key) ? [] : events));

/** A file that did not load, or whose worker died. That is put down to the test that was running, if one was. */
function fileFailure(unit: Unit, { test, problem }: Extract<UnitEvent, { type: "closed" }>): RunEvent[] {
  if (!problem) return [];
  const running = [...unit.running.values()];
  const error = { type: "result", outcome: "error" } as const;
  if (unit.uncaught && running.length === 0 && unit.held.size > 0) {
    return [{ ...error, ...test, phase: "unhandled error", problem: unit.uncaught, outsideTests: true }];
  }
  const phase = running.length > 0 ? "crash" : unit.held.size > 0 ? "teardown" : "load";
  return [
    ...running.map((each): RunEvent => ({ type: "finish", ...each })),
    { ...error, ...(running.at(-1) ?? test), phase, problem, outsideTests: phase !== "crash" },
  ];
}
