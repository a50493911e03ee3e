import { existsSync, mkdirSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import picomatch from "picomatch";
import { attempt, isFolder, readText } from "../../system/files.ts";
import type { CoverageOptions, Job, Launch } from "../runner.ts";

/** The variable that turns on the plugin's measurement, and how to read it afterwards. */
export function coverageOf(job: Job, wanted: CoverageOptions): { variable: string } & Pick<Launch, "measured"> {
  const folder = join(job.scratch, "coverage");
  mkdirSync(folder);
  // coverage.py takes folders. The finer match is applied to what it measured.
  const source = wanted.source?.map((pattern) => {
    const literal = resolve(job.workspace.root, pattern);
    const path = existsSync(literal) ? literal : resolve(job.workspace.root, picomatch.scan(pattern).base);
    return isFolder(path) ? path : dirname(path);
  });
  return {
    variable: JSON.stringify({ ...wanted, source, folder }),
    measured: async () => attempt(() => JSON.parse(readText(join(folder, "measured.json")) ?? "")),
  };
}
