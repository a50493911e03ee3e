import { join, relative, sep } from "node:path";
import libCoverage, { type FileCoverageData } from "istanbul-lib-coverage";
import type { CoverageSettings } from "../../../protocol/settings.ts";
import type { FileCoverage, Hit, Measured, Range } from "../../model/coverage.ts";
import { NOT_SOURCE_GLOBS } from "../../project/ignore.ts";
import { isFolder, readJson } from "../../system/files.ts";
import type { Job } from "../job.ts";

const EXTENSIONS = "{js,jsx,cjs,mjs,ts,tsx,cts,mts,vue,svelte}";

/** What every JavaScript engine needs to know, in the terms of istanbul, whose data format they all write. */
export function coverageSettings({ options, folder, scratch }: Job): CoverageSettings | undefined {
  const wanted = options.coverage;
  if (!wanted) return undefined;
  const source = wanted.source?.map((pattern) => {
    const path = relative(folder.path, join(folder.project.root, pattern)).replaceAll(sep, "/");
    return isFolder(join(folder.path, path)) ? `${path && `${path}/`}**/*.${EXTENSIONS}` : path;
  });
  const guess =
    wanted.all === false ? undefined : { include: [`**/*.${EXTENSIONS}`], exclude: source ? [] : NOT_SOURCE_GLOBS };
  const reports = join(scratch, "coverage");
  return { ...wanted, source, guess, folder: reports, json: join(reports, "coverage-final.json") };
}

export async function readIstanbul(job: Job): Promise<Measured | undefined> {
  const data = readJson<Record<string, FileCoverageData>>(coverageSettings(job)?.json ?? "");
  const files = data && Object.values(data).map(fromIstanbul);
  return files && { files: files.filter(({ covered }) => covered.length > 0 || job.options.coverage?.all !== false) };
}

function fromIstanbul(data: FileCoverageData): FileCoverage {
  const lines = Object.entries(libCoverage.createFileCoverage(data).getLineCoverage());
  const linesWhere = (covered: boolean): number[] =>
    lines.flatMap(([line, hits]) => (hits > 0 === covered ? Number(line) : []));
  return {
    file: data.path,
    covered: linesWhere(true),
    uncovered: linesWhere(false),
    spans: spansOf(data),
    statements: Object.entries(data.statementMap).map(([key, { start }]): Hit => [start.line, Boolean(data.s[key])]),
    branches: Object.entries(data.branchMap).flatMap(([key, { loc, line }]) =>
      (data.b[key] ?? []).map((hits): Hit => [loc?.start.line ?? line, hits > 0]),
    ),
    functions: Object.entries(data.fnMap).map(([key, { name, decl }]) => ({
      name: name.startsWith("(") ? `anonymous at ${decl.start.line}` : name,
      line: decl.start.line,
      entered: Boolean(data.f[key]),
    })),
  };
}

/** Only statements that hold no other, so that a change inside a block counts for its own statement alone. */
function spansOf({ statementMap }: FileCoverageData): Range[] {
  const all = Object.values(statementMap)
    .map(({ start, end }): Range => [start.line, end.line])
    .sort((a, b) => a[0] - b[0] || b[1] - a[1]);
  return all.filter(([first, last], index) => last > first && (all[index + 1]?.[0] ?? Infinity) > last);
}
