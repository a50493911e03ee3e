import type { InspectSettings } from "../../protocol/inspect.ts";
import type { MutatingSettings } from "../../protocol/mutants.ts";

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
  inspect?: Omit<InspectSettings, "top">;
  mutating?: MutatingSettings;
  /** Shuffles as the run did whose failures are being rerun. */
  seedFlag?: string;
  /** A runner with no `tracing` runs everything. */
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

/** Whether the options leave some tests of a file out. */
export const isFiltered = ({ keywords, markers, testNamePattern, filter }: RunOptions): boolean =>
  Boolean(keywords || markers || testNamePattern || filter);
