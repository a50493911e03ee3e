// What the parts of the engine pass to one another.
import type { RunEvent, Uncollected } from "../../protocol/events.ts";

import type { Progress, TestRun } from "../model/results.ts";
import type { RunSettings, SuiteScope } from "../runners/job.ts";
import type { RunOptions } from "../runners/options.ts";
import type { Runner } from "../runners/runner.ts";
import type { Standbys } from "../system/standbys.ts";

export type AnyRunner = Runner<unknown>;

/** One runner, started in one folder. */
export interface Suite extends SuiteScope {
  runner: AnyRunner;
  /** Why that runner, where its confidence does not say. */
  reason?: string;
  /** The options that earlier failures ran with, where the call gives none of its own. */
  options?: RunOptions;
  /** An inner package, which the suite around it may turn out to have run already. */
  inner?: boolean;
  /** It runs only the targets that the suites before it have not reached. */
  isFallback?: boolean;
}

export interface Execution extends RunSettings {
  /** Whether to record what each test depends on, for a later `changed_only`. */
  record?: boolean;
  /** The tests and test files that `changed_only` is not to leave out. */
  mustRun?(id: string): boolean;
  standbys?: Standbys;
  /** Keep every failure whole, whatever memory that takes. */
  unabridged?: boolean;
  onProgress?(progress: Progress): void;
  onEvent?(event: RunEvent): void;
}

export interface SuiteRun {
  run: TestRun;
  /** Ids of the tests that were cut off, and of those asked for that do not exist. */
  interrupted: string[];
  missing: string[];
  /** The test files that the runner took up. */
  reached: string[];
  uncollected: Uncollected[];
  /** What may explain a run that is not green. */
  hints?: (string | undefined)[];
}

/** The test files that each suite took up. */
export type Reached = ReadonlyMap<Suite, readonly string[]>;
