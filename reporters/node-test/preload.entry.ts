// Loaded with --require, which `node --test` hands on to the process of each test file.
import { realpathSync } from "node:fs";
import { isMainThread } from "node:worker_threads";
import type { NodeTestExtra } from "../../protocol/node-test.ts";
import { Selection } from "../../protocol/selection.ts";
import { takeSettings } from "../../protocol/settings.ts";
import { inspectorFor } from "../shared/inspecting.ts";
import { traceNativeUses } from "../shared/native-uses.ts";
import { FileRun } from "./file-run.ts";
import { watchTests } from "./internals.ts";

const settings = isMainThread && process.env.NODE_TEST_CONTEXT ? takeSettings<NodeTestExtra>() : undefined;
if (settings) {
  const file = realpathSync.native(process.argv[1] ?? "");
  // Node reads a path as a glob, which may match more.
  const selection = new Selection(settings);
  if (!selection.keepsFile(file) || selection.skipsUnaffected(file, () => {})) process.exit(0);
  const run = new FileRun(file, settings);
  watchTests(run);
  watchProcess(run, settings.record && traceNativeUses(file, settings));
  inspectorFor(settings);
  watchOutput(run, process.stdout);
  watchOutput(run, process.stderr);
}

/** Without listeners, which would change what Node does with an unhandled rejection. */
function watchProcess(run: FileRun, atExit?: () => void): void {
  const emit = process.emit as (...args: unknown[]) => boolean;
  // node:test has one listener for each; a second is the project's.
  const isUnhandled = (event: string): boolean => process.listenerCount(event) <= 1;
  process.emit = function (this: unknown, ...args: unknown[]) {
    const [event, value] = args;
    if (event === "uncaughtExceptionMonitor" && isUnhandled("uncaughtException"))
      run.uncaught(value, "uncaught exception");
    if (event === "unhandledRejection" && isUnhandled(event)) run.uncaught(value, "unhandled rejection");
    if (event === "beforeExit") run.drained();
    if (event === "exit") run.exiting(Number(value));
    const result = emit.apply(this, args);
    // The project's own listeners are part of the test.
    if (event === "exit") atExit?.();
    return result;
  } as typeof process.emit;
}

/** Only text: node:test sends its own events down stdout as buffers. */
function watchOutput(run: FileRun, stream: NodeJS.WriteStream): void {
  const write = stream.write as (...args: unknown[]) => boolean;
  stream.write = function (this: unknown, ...args: unknown[]) {
    if (typeof args[0] === "string") run.printed(args[0]);
    return write.apply(this, args);
  };
}
