import { resolve } from "node:path";
import type { CoverageSettings } from "../../protocol/settings.ts";
import { istanbulReporters } from "../shared/coverage.ts";

export interface VitestCoverage {
  provider?: string;
  include?: string[];
  exclude?: string[];
  reporter?: unknown;
  reportsDirectory?: string;
  thresholds?: object;
}

/** The project's coverage settings with Assay's report added. Its own reports are written only if it asks for some. */
export function withCoverage(
  theirs: VitestCoverage,
  wanted: CoverageSettings,
  root: string,
  installed?: string,
): object {
  const hasReports = theirs.reporter !== undefined || theirs.reportsDirectory !== undefined;
  const folder = hasReports ? resolve(root, theirs.reportsDirectory ?? "coverage") : wanted.folder;
  const reporters = hasReports ? [theirs.reporter ?? ["html", "clover", "json"]].flat() : [];
  // More files would change what the project's thresholds are held against.
  const guess = theirs.include || wanted.source || (theirs.thresholds && !wanted.all) ? undefined : wanted.guess;
  return {
    ...theirs,
    provider: theirs.provider ?? installed,
    enabled: true,
    reportOnFailure: true,
    reportsDirectory: folder,
    reporter: [...reporters, ...istanbulReporters(wanted, folder)],
    ...(guess && { include: guess.include, exclude: [...guess.exclude, ...(theirs.exclude ?? [])] }),
    ...(wanted.source && { include: wanted.source }),
  };
}
