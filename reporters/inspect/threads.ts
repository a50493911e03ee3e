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
      const flags = options?.execArgv ?? process.execArgv;
      const startWith = (some: string[]): object =>
        Reflect.construct(target, [file, { ...options, execArgv: [...some, PRELOAD] }], kind);
      try {
        return startWith(flags);
      } catch (error) {
        const { code, message } = Object(error);
        if (code !== "ERR_WORKER_INVALID_EXEC_ARGV" || options?.execArgv) throw error;
        // A thread may not be given the flags that hold for the whole process. The error lists them.
        const refused: string[] = message.replace(/^.*?: /, "").split(", ");
        return startWith(flags.filter((each) => !refused.includes(each)));
      }
    },
  });
  syncBuiltinESMExports();
}
