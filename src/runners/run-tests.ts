import { resolve } from "node:path";
import { combineRuns } from "../model/combine.ts";
import { splitId } from "../model/ids.ts";
import { Refusal } from "../model/refusal.ts";
import type { Progress, TestRun } from "../model/results.ts";
import { languagesOf } from "../project/interpreter.ts";
import { settingsFor } from "../project/settings.ts";
import type { Workspace } from "../project/workspace.ts";
import { DEFAULT_TIMEOUT_SECONDS, type Limits, limitsOf } from "../system/capture.ts";
import type { Standbys } from "../system/standbys.ts";
import { FailedTests } from "./failed-tests.ts";
import { runSuites } from "./run-suites.ts";
import type { RunOptions, Suite } from "./runner.ts";
import { type Selection, selectSuites } from "./selection.ts";

export interface TestRequest extends Selection {
  options: RunOptions;
  listing?: boolean;
  verbosity?: number;
  /** Whether to report what passing tests print. */
  showsOutput?: boolean;
  timeoutSeconds?: number;
  /** Of a larger call that this is part of. */
  limits?: Limits;
}

export interface Caller {
  workspace: Workspace;
  signal: AbortSignal;
  unabridged?: boolean;
  /** False under `--no-record`. */
  record?: boolean;
  standbys?: Standbys;
  /** From `--timeout`: the limit of a call that gives none. */
  timeoutSeconds?: number;
  onProgress?(progress: Progress): void;
}

/** What a call says of its own time limit. */
type Timing = Pick<TestRequest, "timeoutSeconds" | "path">;

export function secondsFor({ timeoutSeconds, path = "." }: Timing, { workspace, ...caller }: Caller): number {
  const set = settingsFor(resolve(workspace.root, splitId(path).file), workspace).find(({ timeout }) => timeout);
  return timeoutSeconds ?? caller.timeoutSeconds ?? set?.timeout ?? DEFAULT_TIMEOUT_SECONDS;
}

export const limitsFor = (timing: Timing, caller: Caller): Limits =>
  limitsOf(secondsFor(timing, caller), caller.signal);

/** Runs, or lists, every suite that the request reaches, one after another within one time limit. */
export async function runTests(request: TestRequest, caller: Caller): Promise<TestRun> {
  const { workspace, signal } = caller;
  const { options } = request;
  const timeoutSeconds = secondsFor({ ...request, path: request.path ?? request.nodeIds?.[0] }, caller);
  if (options.changed_only && caller.record === false)
    throw new Refusal("changed_only needs the record, which --no-record turns off.");
  const limits = request.limits ?? limitsOf(timeoutSeconds, signal);
  const suites = await selectSuites(request, workspace, limits);
  if (suites.length === 0) {
    const message = new FailedTests(workspace).read() ? "No failures are left to rerun." : "No run is on record.";
    return { ...combineRuns([]), message: `${message} Run without last_failed.` };
  }
  refuseUnsupported(options, suites, workspace);
  if (suites.length > 1 && (options.coverage?.html || options.coverage?.lcov)) {
    throw new Refusal("Each suite would overwrite the report of the last. Give the path of one.");
  }

  return runSuites(suites, request, caller, { limits, timeoutSeconds });
}

function refuseUnsupported(options: RunOptions, suites: readonly Suite[], { root }: Workspace): void {
  const { interpreter, ...others } = options;
  // In a mixed repository, a Python is plainly meant for its Python suites, and a Node for the others.
  const languages = interpreter === undefined ? undefined : languagesOf(interpreter, root);
  if (languages && !suites.some(({ runner }) => languages.includes(runner.language))) {
    const kind = languages.includes("python") ? "is no Node" : "is a Node";
    throw new Refusal(`interpreter: "${interpreter}" ${kind}, so it does not work with ${suites[0]?.runner.name}.`);
  }
  for (const name of Object.keys(others) as (keyof RunOptions)[]) {
    if (options[name] === undefined || name === "changed_only" || name === "retries") continue;
    const unable = suites.filter(({ runner }) => !runner.options.includes(name));
    if (unable[0])
      throw new Refusal(`${name} does not work with ${unable[0].runner.name}. Leave it out, or narrow path.`);
  }
}
