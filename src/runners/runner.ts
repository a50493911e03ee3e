import { basename, dirname } from "node:path";
import type { Frame, RunEvent } from "../../protocol/events.ts";
import type { Measured } from "../model/coverage.ts";
import type { Fact } from "../model/diagnosis.ts";
import type { ExitMeaning } from "../model/status.ts";
import type { BuildOutput } from "../project/build-outputs.ts";
import type { Folder } from "../project/folder.ts";
import type { Interpreter } from "../project/interpreter.ts";
import type { Project } from "../project/project.ts";
import type { PackageScript } from "../project/scripts/statements.ts";
import type { ProcessTree } from "../system/process-tree.ts";
import type { Command } from "../system/supervisor.ts";
import type { Place } from "../trees/tree.ts";
import type { Config } from "./configs.ts";
import type { Job, ScriptStep } from "./job.ts";
import type { RunOptions } from "./options.ts";

/**
 * A test runner. It says where it is used, makes a command, and reads its reporter's events. The engine does the
 * rest: it starts the process, and applies standbys, the record and retries.
 */
export interface Runner<Event = RunEvent, Start extends Launch = Launch> {
  name: string;
  language: Language;
  /** The options that it honours. Any other is refused. */
  options: readonly (keyof RunOptions)[];
  /** The files that tell it which tests to run and how, beyond those of its language. */
  configs?: readonly Config[];
  detect(folder: Folder): Detection;
  command(job: Job): Promise<Start>;
  decoder(job: Job): Decoder<Event>;
  /** For `assay doctor`: its own version, then what it runs on. */
  versions(place: Place): Promise<Fact[]>;
  /** For a runner whose reporter sees what each test uses. Without it, `changed_only` runs everything. */
  tracing?(job: Job, launch: Start): Tracing;
  /** For a runner whose process can start before its job is known. */
  standby?(job: Job, launch: Start): Standby | undefined;
  /** Unless a project says otherwise, each test file gets modules and globals of its own. */
  isolatesFiles?: boolean;
  /** Its reporter answers a `TrialRequest`: in a fork of the loaded tests, or by loading them anew. */
  staysUp?: "forks" | "reloads";
  /** What the coverage engine measured, once the run is over. */
  coverage?(job: Job, launch: Start): Promise<Measured | undefined>;
}

/** What the runners of one language have in common. */
export interface Language {
  name: string;
  reads(file: string): boolean;
  /** Matches `folder/name` of the files that look like tests. This only settles whether a suite is worth starting. */
  testFile: RegExp;
  /** Those of them that hold no tests. */
  supportFile?: RegExp;
  /** For a file that only its text shows to hold tests. */
  holdsTests?(file: string): boolean;
  /** Whether a text seems to define tests, whatever its file is called. */
  definesTests(text: string): boolean;
  /** Whether a file's text still has the test that an id's last part names. */
  defines?(text: string, leaf: string): boolean;
  /** The files that configure each of its runners. */
  configs: readonly Config[];
  /** Whether its tests run only in a folder that a runner detects. */
  needsPackage: boolean;
  /** Whether a path holds its tests, where those belong to no package. */
  standsAlone?(path: string, project: Project): boolean;
  /** The packages that a folder declares, and whose tests run with its own. */
  members?(folder: Folder): Folder[];
  interpreter(place: Place, given?: string): Promise<Interpreter>;
  /** The stacks of a run that is stuck, each outermost first. */
  stacksOf?(processes: ProcessTree, scratch: string): Promise<Frame[][]>;
  /** What may explain a run that is not green. */
  hints?(job: Job): (string | undefined)[];
}

/** How sure it is that a folder is a package with this runner. The highest of a language wins. */
export const Confidence = { none: 0, possible: 1, configured: 2, scripted: 3 } as const;
export type Confidence = (typeof Confidence)[keyof typeof Confidence];

export interface Detection {
  confidence: Confidence;
  /** It runs only when it is asked for, owns the path, or is the only runner there is. */
  onRequest?: boolean;
  /** Whether a path in this package is its own, whichever runner the package prefers. */
  owns?(path: string): boolean;
  /** The commands that start it in the package's test script, or in one that another package calls. */
  steps?(called?: PackageScript): ScriptStep[];
  /** A closer look, once the folder is known to be a package. Nothing if it is for the language's usual runner. */
  takesOver?(place: Place, interpreter?: string): Promise<Takeover | undefined>;
}

export interface Takeover {
  reason: string;
  /** The files that it leaves to the usual runner; or the `only` ones that it takes, beside that runner. */
  except?: string[];
  only?: string[];
  /** Its commands, where the project has several. */
  steps?: ScriptStep[];
}

export interface Launch {
  command: Command;
  /** What only this runner's reporter needs, in its settings. */
  extra?: unknown;
  /** What is known of the run before it starts. */
  events?: RunEvent[];
  /** The build output that nothing has brought up to date. */
  builds?: BuildOutput[];
  /** Whether the floor was met, where a program around the runner checks it. */
  checkFloor?(): Promise<boolean>;
}

/** Turns what one run's reporter wrote into the events that all runners share. */
export interface Decoder<Event = RunEvent> {
  decode(event: Event): Iterable<RunEvent>;
  /** What `decode` was still holding back when the run ended. */
  flush(): Iterable<RunEvent>;
  /** `output` is the end of the terminal text, which serves only to explain. */
  readExit(code: number | undefined, output: string): Exit;
}

export interface Exit {
  meaning: ExitMeaning;
  /** Without what the runner prints on every run. */
  output: string;
  /** Better words than the runner's for a failure to start or to end. */
  diagnosis?: string;
  /** The stacks that a dying runner printed. */
  stacks?: Frame[][];
}

export interface Tracing {
  /** What else tells one way of starting the runner from another. */
  key: unknown;
  /** Whether each test file loads its own modules, and is run or left out whole. */
  byFile: boolean;
  /** Why the run can neither use nor change the record. */
  unrepeatable?: string;
  /** Why no test file may be left out. */
  needsAllFiles?: string;
}

export interface Standby {
  /** It waits for one `StandbyJob` on `descriptor`. */
  command: Command;
  descriptor: number;
  args: string[];
}

export const looksLikeTest = ({ testFile, holdsTests }: Language, file: string): boolean =>
  testFile.test(`${basename(dirname(file))}/${basename(file)}`) || Boolean(holdsTests?.(file));
