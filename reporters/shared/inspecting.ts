// Loads the code for `inspect`, or for the probes of `mutate`, only in a run that needs it.
import { join } from "node:path";
import type { TestRef } from "../../protocol/events.ts";
import type { Settings } from "../../protocol/settings.ts";

export interface Inspector {
  /** Lets code that runs with another global object report too. */
  reach(global: object): void;
  begin(test: TestRef): void;
  end(test: TestRef): void;
}

export type InspectorSettings = Pick<Settings, "events" | "inspect" | "mutating">;

let started: Inspector | undefined;

/** A thread has one. It must start after anything else that uses V8's coverage, since the last sets the mode. */
export function inspectorFor({ events, inspect, mutating }: InspectorSettings): Inspector | undefined {
  if (mutating) return require(join(__dirname, "../probes/probes.cjs")).probesFor(mutating.log);
  if (!inspect) return undefined;
  started ??= require(join(__dirname, "../inspect", inspect.places.length > 0 ? "stops.cjs" : "calls.cjs")).start(
    events,
    inspect,
  );
  return started;
}
