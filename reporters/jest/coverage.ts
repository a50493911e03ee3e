import { join } from "node:path";
import type { RunEvent } from "../../protocol/events.ts";
import type { CoverageSettings } from "../../protocol/settings.ts";
import { istanbulReporters } from "../shared/coverage.ts";

export interface JestCoverage {
  rootDir: string;
  collectCoverage: boolean;
  collectCoverageFrom?: string[];
  coverageDirectory: string;
  coverageReporters: unknown[];
  coverageThreshold?: object;
}

const DEFAULT_REPORTERS = "clover,json,lcov,text";

/** The project's coverage settings with Assay's report added. Its own reports are written only if it asks for some. */
export function withCoverage(theirs: JestCoverage, wanted: CoverageSettings): Partial<JestCoverage> {
  const hasReports =
    theirs.collectCoverage ||
    theirs.coverageDirectory !== join(theirs.rootDir, "coverage") ||
    [...theirs.coverageReporters].sort().join() !== DEFAULT_REPORTERS;
  const folder = hasReports ? theirs.coverageDirectory : wanted.folder;
  // More files would change what the project's thresholds are held against.
  const guess =
    theirs.collectCoverageFrom?.length || (theirs.coverageThreshold && !wanted.all) ? undefined : wanted.guess;
  const guessed = guess && [...guess.include, ...guess.exclude.map((pattern) => `!${pattern}`)];
  return {
    collectCoverage: true,
    collectCoverageFrom: wanted.source ?? guessed ?? theirs.collectCoverageFrom,
    coverageDirectory: folder,
    coverageReporters: [...(hasReports ? theirs.coverageReporters : []), ...istanbulReporters(wanted, folder)],
  };
}

interface CoverageReporter {
  _checkThreshold(...args: unknown[]): unknown;
  getLastError(): unknown;
}

/** A missed floor has the exit code of a failed test, so only the reporter that checks it can tell them apart. */
export function watchFloor(prototype: CoverageReporter, send: (event: RunEvent) => void): void {
  const check = prototype._checkThreshold;
  if (!check) return;
  prototype._checkThreshold = function (...args) {
    const result = check.apply(this, args);
    send({ type: "floor", state: this.getLastError() ? "missed" : "met" });
    return result;
  };
}
