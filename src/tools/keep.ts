import type { TestRun } from "../model/results.ts";
import { RunStore } from "../system/run-store.ts";
import type { Caller } from "./tool.ts";

/** Stores a result for `details`, and gives its id. A cancelled call does not displace the latest. */
export function keep(kind: string, result: object, { workspace, signal, runId }: Caller): string | undefined {
  return signal.aborted ? undefined : new RunStore(workspace.root).save(kind, result, runId);
}

/** Nor does one that started no runner. */
export const keepRun = (kind: string, run: TestRun, caller: Caller): string | undefined =>
  run.suites.length > 0 ? keep(kind, run, caller) : undefined;
