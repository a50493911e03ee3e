import type { Frame, RunEvent } from "../../protocol/events.ts";
import type { Measured } from "../model/coverage.ts";
import type { Fact } from "../model/diagnosis.ts";
import type { TestRun } from "../model/results.ts";
import type { Ending, ExitMeaning } from "../model/status.ts";
import type { Workspace } from "../project/workspace.ts";
import type { Limits } from "../system/capture.ts";
import type { ProcessTree } from "../system/process-tree.ts";
import type { Standbys } from "../system/standbys.ts";
import type { Command, StartedTree } from "../system/supervisor.ts";

/** A file or folder to run, or only the named tests of a file. */
export interface Target {
  path: string;
  names?: string[];
}

/** A package's script, and what the command that calls it passes on. */
export interface PackageScript {
  folder: string;
  name: string;
  args?: string[];
  env?: Record<string, string>;
  /** The package whose test script the chain of calls starts from. */
  caller?: string;
}

/** What a script that runs around several suites has done, and will do. */
export interface OuterScript {
  folder: string;
  /** The variables that only its shell could work out. */
  env: Record<string, string>;
  /** The files that the script is known to write. They are up to date now. */
  outputs: string[];
  /** Commands follow the runner, and may check what all the tests did. */
  goesOn?: boolean;
}

/** One command of a package's test script. */
export interface ScriptStep {
  /** The package, and which of its commands for this runner it is. */
  folder: string;
  index: number;
  /** Set where another package's test script calls this one. */
  called?: PackageScript;
  /** Equal for commands that start a runner in the same way. */
  signature: string;
  /** As a reply names it. Set only where the script starts the runner several times. */
  command?: string;
  /** It sets nothing that could choose or change tests. */
  isPlain: boolean;
  /** Its working folder. */
  home: string;
  /** The paths that it is limited to, where that is certain. Some runners take them for parts of a name. */
  limits?: string[];
  /** Other commands get the same targets, so this one runs only those that it would run anyway. */
  shared?: boolean;
}

/** What one start of a runner covers. */
export interface Suite {
  runner: Runner;
  /** The package's folder, which is the runner's working folder. */
  home: string;
  /** Empty for all that the runner finds by itself. */
  targets: Target[];
  /** Folders to leave out, because their tests are other suites. */
  except?: string[];
  /** The options that earlier failures ran with, where the call gives none of its own. */
  way?: RunOptions;
  step?: ScriptStep;
  /** An inner package, which the suite around it may turn out to have run already. */
  inner?: boolean;
  /** It runs only the targets that the suites before it have not reached. */
  isFallback?: boolean;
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
  /** A regular expression, or pytest's `-k` expression. */
  testNamePattern?: string;
  /** A file filter in the runner's own terms, or the nearest thing it has. */
  filter?: string;
  shard?: string;
  /** An absolute path. */
  config?: string;
  updateSnapshots?: boolean;
  /** Milliseconds for each test. */
  testTimeout?: number;
  /** For a runner that does not list this, Assay reruns the failures itself. */
  retries?: number;
  project?: string;
  browser?: string;
  trace?: string;
  headed?: boolean;
  forbidOnly?: boolean;
  coverage?: CoverageOptions;
  /** Shuffles as the run did whose failures are being rerun. */
  seedFlag?: string;
  /** A runner that does not list this keeps no record, and runs everything. */
  changed_only?: boolean;
}

/** Every runner honours these. */
export const COMMON_OPTIONS = [
  "keywords",
  "pattern",
  "maxfail",
  "workers",
  "args",
  "testNamePattern",
  "testTimeout",
] as const;

/** The caller's arguments, after the seed to repeat unless they or the `scripted` ones name a seed. */
export function withSeed({ seedFlag, args = [] }: RunOptions, scripted: readonly string[] = []): string[] {
  const isNamed = [...scripted, ...args].some((arg) => arg.split("=")[0] === seedFlag?.split("=")[0]);
  return seedFlag && !isNamed ? [seedFlag, ...args] : args;
}

export interface CoverageOptions {
  branch?: boolean;
  /** Whether files that no test loads count. They do by default. */
  all?: boolean;
  /** Also say which lines belong to a statement that starts earlier. */
  spans?: boolean;
  /** Paths or globs from the root. */
  source?: string[];
  /** Absolute paths for the engine's own reports. */
  html?: string;
  lcov?: string;
}

export interface Job extends Omit<Suite, "runner"> {
  options: RunOptions;
  /** List the tests and run none. */
  listing: boolean;
  verbosity: number;
  /** Named tests may have ceased to exist. */
  lenient: boolean;
  /** Whether to record what each test depends on, for a later `changed_only`. */
  record: boolean;
  /** The run is narrowed, so a coverage floor for the whole suite does not apply. */
  liftsFloor?: boolean;
  /** Whether to report what passing tests print. */
  showsOutput?: boolean;
  outer?: OuterScript;
  /** Present in a server that may start processes early. */
  standbys?: Standbys;
  workspace: Workspace;
  limits: Limits;
  scratch: string;
  /** The files that the reporter appends its events to, and the runner its output. */
  events: string;
  output: string;
  /** What has to follow the runner, however the run ends. */
  afterwards: ((exitCode: number) => Promise<LateFailure | undefined>)[];
}

/** A failure after the runner. With an `ending`, that is how the run ended. */
export interface LateFailure {
  message: string;
  ending?: Ending;
}

export type Place = Pick<Job, "home" | "workspace" | "limits">;

export type { Measured };

export interface Launch {
  command: Command;
  /** A standby that has been handed the job, in place of starting `command`. */
  started?: StartedTree;
  /** Called when the run is over, with the tests that were reported. */
  after?(run: TestRun): void;
  exitMeaning(code: number): ExitMeaning;
  /** Completes what the reporter could only record raw. */
  translate?(event: RunEvent): Iterable<RunEvent>;
  /** What `translate` was still holding back when the run ended. */
  flush?(): Iterable<RunEvent>;
  /** What the coverage engine measured, once the run is over. */
  measured?(): Promise<Measured | undefined>;
  /** What is known of the run before it starts. */
  known?: RunEvent[];
  /** What may explain a run that is not green. */
  unlessGreen?(): (string | undefined)[];
  /** The stacks of a run that is stuck, each outermost first. */
  stuckStacks?(tree: ProcessTree): Promise<Frame[][]>;
  /** The stacks that a dying runner printed. */
  crashStacks?(output: string): Frame[][];
  /** The terminal text without what the runner prints on every run. */
  quieten?(output: string): string;
  /** Better words than the runner's for a failure to start or to end. */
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
  /** A folder with no file of such a name is not asked about. */
  signFile: RegExp;
  claim(folder: string): Claim;
  /** Whether a file is in its language. */
  reads(file: string): boolean;
  /** Paths that look like its tests. This only settles whether a doubtful suite is worth starting. */
  testFile: RegExp;
  /** Those of them that hold no tests. */
  supportFile?: RegExp;
  /** For `assay doctor`: the newest version that `npm run test:matrix` covers. */
  newestTested?: string;
  /** Whether it runs only in a folder that it claims. */
  needsPackage: boolean;
  /** It runs only when it is asked for, owns the path, or is the only runner there is. */
  onRequest?: boolean;
  /** Whether a path in a package that it claims is its own, whichever runner the package prefers. */
  owns?(path: string, home: string): boolean;
  steps?(folder: string, called?: PackageScript): ScriptStep[];
  /** Whether a path holds its tests, for a runner whose suites belong to no package. */
  standsAlone?(path: string): boolean;
  /** For `assay doctor`: its own version, then what it runs on. */
  inspect(place: Place): Promise<Fact[]>;
  prepare(job: Job): Promise<Launch>;
}
