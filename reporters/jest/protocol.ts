import type { Problem, ResultEvent, RunEvent, TestRef } from "../../src/model/events.ts";
import type { CoverageSettings } from "../shared/coverage.ts";

export interface JestExtra {
  /** Set over those of the command line. */
  options: Record<string, unknown>;
  /** The caller's own arguments, as opposed to the test script's. */
  args: string[];
  filter?: string;
  maxfail?: number;
  coverage?: CoverageSettings;
}

/**
 * A test's outcome can change until its file ends, and Jest starts a file again when its worker dies. So these events
 * name a `unit`, one file in one project, and stand only as far as no later one replaces them.
 */
export type UnitEvent = { unit: string } & (
  | { type: "collected"; events: RunEvent[] }
  | { type: "began"; test: TestRef }
  | { type: "ended"; test: TestRef; result?: ResultEvent; firstTry?: Problem }
  /** An error that may be about to end the process. */
  | { type: "uncaught"; problem: Problem }
  | { type: "closed"; test: TestRef; problem?: Problem }
);

export type JestEvent = RunEvent | UnitEvent;

export interface ProjectConfig {
  /** `name` before Jest 28. */
  id?: string;
  name?: string;
  displayName?: { name: string };
}

export interface GlobalConfig {
  bail?: number;
  randomize?: boolean;
  seed?: number;
  reporters?: [string, unknown][];
  /** The settings' path. Jest hands this config to its workers, and leaves it out of the transform cache's key. */
  assaySettings?: string;
}

/** Marks a file's result whose tests were reported as they ran. */
export const REPORTED = "assayReported";

export const idOf = (config: ProjectConfig): string | undefined => config.id ?? config.name;

export const unitOf = (file: string, config: ProjectConfig): string => `${idOf(config)} ${file}`;

export const fileRef = (file: string, config: ProjectConfig): TestRef => ({ file, project: config.displayName?.name });
