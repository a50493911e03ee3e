import type { Outcome } from "../../../../protocol/events.ts";

export interface TestOutcome {
  id: string;
  outcome: Outcome;
}

/** How to get each test's outcome from a runner with no help from Assay. */
export interface Runner {
  /** Arguments and variables that add a report, written to `file` in the runner's working folder. */
  reporting(file: string): { args?: string[]; env?: Record<string, string> };
  /** `relative` turns an absolute path into one from the project's root. */
  read(report: string, relative: (path: string) => string): TestOutcome[];
  /** The arguments with which a person names these tests. */
  naming(ids: string[]): string[];
  /** The arguments that rerun the last failures, if the runner can do so test by test. */
  lastFailed?: string[];
  /** One of Assay's results as the report would put it, where the report says less. */
  asReported?(test: TestOutcome): TestOutcome;
}

export const fileOf = (id: string): string => id.slice(0, id.indexOf("::"));
const nameOf = (id: string): string => id.slice(id.indexOf("::") + 2);
export const filesOf = (ids: string[]): string[] => [...new Set(ids.map(fileOf))];

/** A pattern for exactly these tests, in runners that match suites and name joined by spaces. */
export function namePattern(ids: string[]): string {
  const names = ids.map((id) => nameOf(id).replaceAll(" > ", " "));
  return `^(${names.map((name) => name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|")})$`;
}
