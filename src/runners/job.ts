// What the engine hands to a runner.
import type { Ending } from "../model/status.ts";
import type { Folder } from "../project/folder.ts";
import type { Interpreter } from "../project/interpreter.ts";
import type { PackageScript } from "../project/scripts/statements.ts";
import type { Place } from "../trees/tree.ts";
import type { RunOptions } from "./options.ts";

/** A file or folder to run, or only the named tests of a file. */
export interface Target {
  path: string;
  names?: string[];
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
  cwd: string;
  /** The paths that it is limited to, where that is certain. Some runners take them for parts of a name. */
  limits?: string[];
  /** Other commands get the same targets, so this one runs only those that it would run anyway. */
  shared?: boolean;
}

/** What one start of a runner covers. */
export interface SuiteScope {
  /** The package's folder, which is the runner's working folder. */
  folder: Folder;
  /** Empty for all that the runner finds by itself. */
  targets: Target[];
  /** Files and folders to leave out, because their tests are other suites. */
  except?: string[];
  step?: ScriptStep;
}

/** How a suite is to run. */
export interface RunSettings extends Omit<Place, "folder"> {
  options: RunOptions;
  /** List the tests and run none. */
  listing?: boolean;
  verbosity?: number;
  /** Whether to report what passing tests print. */
  showsOutput?: boolean;
  /** Named tests may have ceased to exist. */
  allowsMissing?: boolean;
  /** A test file that does not load is not to keep the others from running. */
  keepsGoing?: boolean;
  /** Some of the suite's tests are left out, so what its test script does after them is not judged. */
  isNarrowed?: boolean;
  /** A coverage floor for the whole suite does not apply. */
  liftsFloor?: boolean;
  /** Failures may yet be excused, so the floor is to be checked even if a test fails. */
  needsFloorVerdict?: boolean;
  /** Old failures are not to count, so the test script goes on as if the tests had passed. */
  excusesFailures?: boolean;
  outer?: OuterScript;
}

export interface Job extends SuiteScope, RunSettings {
  interpreter: Interpreter;
  /** A private folder, which goes when the job ends. */
  scratch: string;
  /** The engine may start the next run's process early. */
  mayStandBy?: boolean;
  /** What has to follow the runner, however the run ends. */
  cleanUps: ((exitCode: number) => Promise<LateFailure | undefined>)[];
}

/** A failure after the runner. With an `ending`, that is how the run ended. */
export interface LateFailure {
  message: string;
  ending?: Ending;
}

/** Runs the job's clean-ups, each once, and gives the first that failed. */
export async function cleanUp({ cleanUps }: Pick<Job, "cleanUps">, exitCode: number): Promise<LateFailure | undefined> {
  const failures: (LateFailure | undefined)[] = [];
  for (const finish of cleanUps.splice(0)) failures.push(await finish(exitCode));
  return failures.find(Boolean);
}
