import { relative } from "node:path";
import type { CoverageSettings } from "../../protocol/settings.ts";

/** Istanbul's reporters write only to paths from the engine's report folder. */
export function istanbulReporters({ json, html, lcov }: CoverageSettings, folder: string): [string, object][] {
  const reporters: [string, object][] = [["json", { file: relative(folder, json) }]];
  if (html) reporters.push(["html", { subdir: relative(folder, html) }]);
  if (lcov) reporters.push(["lcovonly", { file: relative(folder, lcov) }]);
  return reporters;
}
