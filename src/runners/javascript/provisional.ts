import type { ResultEvent, RunEvent } from "../../../protocol/events.ts";
import type { Launch } from "../runner.ts";

/** Holds a reporter's first word on a test, for a run that ends before it is confirmed. Keys must be unique. */
export function provisionalResults(): Pick<Launch, "translate" | "flush"> {
  const held = new Map<string | undefined, ResultEvent>();
  const confirmed = new Set<string | undefined>();
  return {
    *translate(raw): Generator<RunEvent> {
      const event = raw as RunEvent | { type: "provisional"; result: ResultEvent };
      if (event.type === "provisional") {
        if (confirmed.has(event.result.key)) return;
        held.set(event.result.key, event.result);
        yield { ...event.result, type: "finish" };
        return;
      }
      if (event.type === "result") {
        held.delete(event.key);
        confirmed.add(event.key);
      }
      yield event;
    },
    flush: () => held.values(),
  };
}
