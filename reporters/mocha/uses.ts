import { openChannel } from "../shared/channel.ts";
import { traceFiles } from "../shared/trace.ts";
import type { RecordEvent } from "../shared/uses.ts";

/** Any file can add a root hook or alter a shared module, so all depend on everything. Only writes need watching. */
export function traceWrites(events: string): void {
  const send = openChannel<RecordEvent>(events);
  const seen = new Set<string>();
  send({ type: "indivisible", reason: "Mocha's files share hooks and modules" });
  traceFiles((path, how) => {
    if (how !== "written" || seen.has(path)) return;
    seen.add(path);
    send({ type: "used", path, how });
  });
}
