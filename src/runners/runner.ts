import type { Frame, RunEvent } from "../model/events.ts";
import type { ExitMeaning } from "../model/status.ts";
import type { Workspace } from "../project/workspace.ts";
import type { Limits } from "../system/capture.ts";
import type { ProcessTree } from "../system/process-tree.ts";
import type { Command } from "../system/supervisor.ts";

/** A file or folder to run, or only the named tests of a file. */
export interface Target {
  path: string;
  names?: string[];
}

/** What one start of a runner covers. */
export interface Suite {
  runner: Runner;
  /** The package's folder, which is the runner's working folder. */
  home: string;
  /** Empty for all that the runner finds by itself. */
  targets: Target[];
  /** The options that earlier failures ran with, where the call gives none of its own. */
  way?: RunOptions;
}

/** What a caller may ask of a runner, by the names that a refusal gives. */
export interface RunOptions {
  markers?: string;
  keywords?: string;
  pattern?: string;
  maxfail?: number;
  workers?: number;
  interpreter?: string;
  args?: string[];
}

export interface Job extends Omit<Suite, "runner"> {
  options: RunOptions;
  /** List the tests and run none. */
  listing: boolean;
  verbosity: number;
  /** Named tests may have ceased to exist. */
  lenient: boolean;
  workspace: Workspace;
  limits: Limits;
  scratch: string;
  /** The file that the reporter appends its events to. */
  events: string;
}

export interface Launch {
  command: Command;
  exitMeaning(code: number): ExitMeaning;
  /** Completes what the reporter could only record raw. */
  translate?(event: RunEvent): Iterable<RunEvent>;
  /** The stacks of a run that is stuck, each outermost first. */
  stuckStacks?(tree: ProcessTree): Promise<Frame[][]>;
  /** The stacks that a dying runner printed. */
  crashStacks?(output: string): Frame[][];
  /** The terminal text without what the runner prints on every run. */
  quieten?(output: string): string;
  /** Better words than the runner's for a failure to start. */
  diagnose?(output: string): string | undefined;
}

/** How sure it is that a folder is the home of a runner's suite. The strongest claim of a language wins. */
export const Claim = { none: 0, possible: 1, configured: 2, scripted: 3 } as const;
export type Claim = (typeof Claim)[keyof typeof Claim];

export interface Runner {
  name: string;
  language: string;
  /** The options that it honours. Any other is refused. */
  options: readonly (keyof RunOptions)[];
  claim(folder: string): Claim;
  /** Whether a file is in its language. */
  reads(file: string): boolean;
  /** Paths that look like its tests. This only settles whether a doubtful suite is worth starting. */
  testFile: RegExp;
  /** Whether it runs only in a folder that it claims. */
  needsPackage: boolean;
  prepare(job: Job): Promise<Launch>;
}
