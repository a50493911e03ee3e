import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import picomatch from "picomatch";
import type { Measured } from "../../model/coverage.ts";
import { sourceFilesIn } from "../../project/ignore.ts";
import { isFolder, readJson, realPath } from "../../system/files.ts";
import type { Job } from "../job.ts";
import type { CoverageOptions } from "../options.ts";

const dataFolder = ({ scratch }: Job): string => join(scratch, "coverage");

/** Writes what the reporter is to measure with coverage.py, and gives that file. */
export function requestCoverage(job: Job, wanted: CoverageOptions): string {
  const { root } = job.folder.project;
  const folder = dataFolder(job);
  // coverage.py takes folders. The finer match is applied to what it measured.
  const source = wanted.source?.map((pattern) => {
    const literal = resolve(root, pattern);
    const path = existsSync(literal) ? literal : resolve(root, picomatch.scan(pattern).base);
    return isFolder(path) ? path : dirname(path);
  });
  const files = (source ?? [job.folder.path]).flatMap((each) => sourceFilesIn(realPath(each)));
  const request = join(job.scratch, "coverage.json");
  mkdirSync(folder);
  writeFileSync(
    request,
    JSON.stringify({ ...wanted, source, folder, files: files.filter((file) => file.endsWith(".py")) }),
  );
  return request;
}

export const readCoverage = async (job: Job): Promise<Measured | undefined> =>
  readJson(join(dataFolder(job), "measured.json"));
