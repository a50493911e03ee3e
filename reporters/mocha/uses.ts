import { openChannel } from "../../protocol/channel.ts";
import type { RecordEvent, Use } from "../../protocol/uses.ts";
import { isInstalled, isToolsSearch, traceFiles } from "../shared/trace.ts";

let tracing = false;

/** Any file can add a root hook or alter a shared module, so what one uses counts for all. */
export function traceUses(events: string): void {
  if (tracing) return;
  tracing = true;
  const send = openChannel<RecordEvent>(events);
  const seen = new Set<string>();
  const note = (path: string, how: Use): void => {
    if (seen.has(`${how} ${path}`) || isToolsSearch(how)) return;
    seen.add(`${how} ${path}`);
    send({ type: "used", path, how });
  };
  send({ type: "needsAllFiles", reason: "Mocha's files share hooks and modules" });
  for (const path of Object.keys(require.cache)) if (!isInstalled(path)) note(path, "read");
  traceFiles(note);
}
