import type { TestRun } from "../model/results.ts";
import { RunStore } from "../system/run-store.ts";
import type { Caller } from "./tool.ts";

/** Stores a result for `details`, and gives its id. A cancelled call does not displace the latest. */
export function storeResult(kind: string, result: object, { project, signal, runId }: Caller): string | undefined {
  return signal.aborted ? undefined : new RunStore(project).save(kind, result, runId);
}

/** Stores a test run. One that started no runner is not stored. */
export const storeRun = (kind: string, run: TestRun, caller: Caller): string | undefined =>
  run.suites.length > 0 ? storeResult(kind, run, caller) : undefined;
