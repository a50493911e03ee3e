// Any file can add a root hook or alter a shared module, so what one uses counts for all, and all run or none does.
import { openChannel } from "../../protocol/channel.ts";
import { Selection } from "../../protocol/selection.ts";
import type { RecordEvent } from "../../protocol/uses.ts";
import { traceNativeUses } from "../shared/native-uses.ts";
import { isInstalled } from "../shared/trace.ts";
import type { Mocha, MochaSettings } from "./types.ts";

let tracing = false;

export function traceUses(settings: MochaSettings): void {
  if (tracing) return;
  tracing = true;
  const send = openChannel<RecordEvent>(settings.events);
  for (const path of Object.keys(require.cache)) if (!isInstalled(path)) send({ type: "used", path, how: "read" });
  process.once("exit", traceNativeUses(undefined, settings));
}

/** For when every file has loaded, which shows that the edits do not keep one from loading. */
export function leaveOutIfUnaffected(mocha: Mocha, settings: MochaSettings): void {
  if (!settings.record || mocha.isWorker) return;
  const send = openChannel<RecordEvent>(settings.events);
  const selection = new Selection(settings);
  const unaffected: RecordEvent[] = [];
  // A worker may be ended before it says what it entered.
  const isSeen = !mocha.options.parallel;
  if (
    isSeen &&
    mocha.files.length > 0 &&
    mocha.files.every((file) => selection.skipsUnaffected(file, (event) => unaffected.push(event)))
  ) {
    Object.assign(mocha.suite, { suites: [], tests: [], _onlySuites: [], _onlyTests: [] });
    mocha.options.failZero = false;
    for (const event of unaffected) send(event);
  } else send({ type: "needsAllFiles", reason: "Mocha's files share hooks and modules", isSeen });
}
