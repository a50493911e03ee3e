import type { RunEvent } from "./events.ts";
import { append, openFile } from "./real-fs.ts";

// Bound now, because tests patch it.
const { stringify } = JSON;

/** Each event is one synchronous append, so it survives a hang or an exit, and several processes can share the file. */
export function openChannel<Event = RunEvent>(path: string): (event: Event) => void {
  const descriptor = openFile(path, "a");
  return (event) => void append(descriptor, `${stringify(event)}\n`);
}
