import { readFileSync } from "node:fs";
import type { InspectSettings } from "./inspect.ts";
import type { MutatingSettings } from "./mutants.ts";

/** What Assay asks of a reporter. All paths are real ones. */
export interface Settings<Extra = unknown> {
  /** The files that the reporter appends its events to, and the runner its output. */
  events: string;
  output: string;
  scratch: string;
  listing: boolean;
  /** The files and folders to run; empty for all. */
  paths: string[];
  /** The folders to leave out. */
  except?: string[];
  /** The tests wanted from a file. Files not named here run whole. */
  names: Record<string, string[]>;
  /** The `paths` narrow the files that the script gives the runner, and do not replace them. */
  keepsOwnFiles: boolean;
  /** The run is narrowed, so a coverage floor for the whole suite does not apply. */
  liftsFloor: boolean;
  /** The floor is to be checked even if a test fails. */
  needsFloorVerdict: boolean;
  /** A test in `names` may have ceased to exist. */
  allowsMissing: boolean;
  /** Whether to report what passing tests print. */
  showsOutput: boolean;
  /** Present when uses are to be reported. */
  record?: FileRecordSettings & Partial<PythonRecordSettings>;
  /** Present in a run for `inspect`. */
  inspect?: InspectSettings;
  /** Present in a run for `mutate`. */
  mutating?: MutatingSettings;
  /** What only this runner's reporter needs. */
  extra: Extra;
}

interface FileRecordSettings {
  /** The test files to leave out. */
  unaffected?: string[];
  /** For `changed_only`: the files that need not run first. */
  later?: string[];
}

interface PythonRecordSettings {
  /** The top of the repository. */
  top: string;
  /** Whether to wait for the answer to each question. */
  selects: boolean;
  /** The run may leave out some tests of a file, for reasons of its own. */
  isFiltered: boolean;
  /** The files to outline whether or not they are loaded, and those that need no outline. */
  changed: string[];
  outlined: string[];
}

export const SETTINGS_VARIABLE = "ASSAY_SETTINGS";

export const readSettings = <Extra>(path: string): Settings<Extra> => JSON.parse(readFileSync(path, "utf8"));

/** Reads the settings and removes the variable, so that a runner started by a test does not report into this run. */
export function takeSettings<Extra>(): (Settings<Extra> & { path: string }) | undefined {
  const path = process.env[SETTINGS_VARIABLE];
  delete process.env[SETTINGS_VARIABLE];
  return path ? { ...readSettings<Extra>(path), path } : undefined;
}

export interface CoverageSettings {
  /** A private folder, and the file in it that Assay reads. */
  folder: string;
  json: string;
  /** Globs from the package, which replace the project's own. */
  source?: string[];
  /** Globs for a project that does not say which files are its source, so that unloaded ones count too. */
  guess?: { include: string[]; exclude: string[] };
  all?: boolean;
  html?: string;
  lcov?: string;
}

export const STANDBY_FLAG = "--standby";
/** Not standard input, which an import may have made non-blocking. */
export const JOB_DESCRIPTOR = 3;

export interface StandbyJob {
  /** What would follow `node` in a cold start. */
  args: string[];
  settings: string;
  output: string;
}
