import { relative } from "node:path";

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

/** Istanbul's reporters write only to paths from the engine's report folder. */
export function istanbulReporters(
  { json, html, lcov }: CoverageSettings,
  folder: string,
): [string, Record<string, string>][] {
  const reporters: [string, Record<string, string>][] = [["json", { file: relative(folder, json) }]];
  if (html) reporters.push(["html", { subdir: relative(folder, html) }]);
  if (lcov) reporters.push(["lcovonly", { file: relative(folder, lcov) }]);
  return reporters;
}
