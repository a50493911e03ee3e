import type { Problem, ResultEvent, RunEvent, TestRef } from "./events.ts";
import type { CoverageSettings } from "./settings.ts";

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
