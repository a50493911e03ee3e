import fs from "node:fs";
import type { RunEvent } from "../../src/model/events.ts";

// Bound now, because tests patch these.
const { openSync, writeSync } = fs;
const { stringify } = JSON;

/** Each event is one synchronous append, so it survives a hang or an exit, and several processes can share the file. */
export function openChannel<Event = RunEvent>(path: string): (event: Event) => void {
  const descriptor = openSync(path, "a");
  return (event) => void writeSync(descriptor, `${stringify(event)}\n`);
}
