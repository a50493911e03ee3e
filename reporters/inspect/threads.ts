// Brings the inspector into the worker threads that the tests start.
import { syncBuiltinESMExports } from "node:module";
import { join } from "node:path";
import threads, { type WorkerOptions } from "node:worker_threads";
import type { TestRef } from "../../protocol/events.ts";
import type { InspectorSettings } from "../shared/inspecting.ts";

export type ThreadSettings = InspectorSettings & { test?: TestRef };

const KEY = "assay:inspect";
export const PRELOAD = `--require=${join(__dirname, "thread.cjs")}`;

export const tellNewThreads = (settings: ThreadSettings): void => threads.setEnvironmentData(KEY, settings);
export const toldByParent = (): ThreadSettings => threads.getEnvironmentData(KEY) as ThreadSettings;

export function followThreads(): void {
  threads.Worker = new Proxy(threads.Worker, {
    construct(target, [file, options]: [string, WorkerOptions?], kind) {
      const execArgv = [...(options?.execArgv ?? process.execArgv), PRELOAD];
      try {
        return Reflect.construct(target, [file, { ...options, execArgv }], kind);
      } catch (error) {
        // A thread inherits flags that it may not be given.
        if (Object(error).code !== "ERR_WORKER_INVALID_EXEC_ARGV") throw error;
        return Reflect.construct(target, [file, options], kind);
      }
    },
  });
  syncBuiltinESMExports();
}
