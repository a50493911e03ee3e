import { join, relative, sep } from "node:path";
import libCoverage, { type FileCoverageData } from "istanbul-lib-coverage";
import picomatch from "picomatch";
import type { CoverageSettings } from "../../../protocol/settings.ts";
import type { FileCoverage, Hit, Range } from "../../model/coverage.ts";
import { isFolder, readText } from "../../system/files.ts";
import type { CoverageOptions, Job, Measured } from "../runner.ts";

const EXTENSIONS = "{js,jsx,cjs,mjs,ts,tsx,cts,mts,vue,svelte}";
/** What is not the project's source, where its settings do not say what is. */
const NOT_SOURCE = [
  "**/{node_modules,test,tests,__tests__,__mocks__,__fixtures__}/**",
  "**/.*/**",
  "{coverage,fixtures,dist,build,out,vendor,doc,docs,example,examples,bench,benchmark,benchmarks,scripts,public,e2e}/**",
  `**/*.{config,conf,setup,workspace,test,spec,stories,bench,min,d}.${EXTENSIONS}`,
  `**/{.*,Gruntfile,gulpfile}.${EXTENSIONS}`,
];

/** What every JavaScript engine needs to know, in the terms of istanbul, whose data format they all write. */
export function coverageSettings(job: Job, wanted: CoverageOptions): CoverageSettings {
  const fromHome = (pattern: string): string =>
    relative(job.home, join(job.workspace.root, pattern)).replaceAll(sep, "/");
  const source = wanted.source?.map((pattern) => {
    const path = fromHome(pattern);
    return isFolder(join(job.home, path)) ? `${path && `${path}/`}**/*.${EXTENSIONS}` : path;
  });
  const guess =
    wanted.all === false ? undefined : { include: [`**/*.${EXTENSIONS}`], exclude: source ? [] : NOT_SOURCE };
  return {
    ...wanted,
    source,
    guess,
    folder: join(job.scratch, "coverage"),
    json: join(job.scratch, "coverage", "coverage-final.json"),
  };
}

export function readIstanbul({ json, all }: CoverageSettings): Measured | undefined {
  const text = readText(json);
  if (text === undefined) return undefined;
  const files = Object.values<FileCoverageData>(JSON.parse(text)).map(fromIstanbul);
  return { files: all === false ? files.filter(({ covered }) => covered.length > 0) : files };
}

export const isGuessedSource = (path: string): boolean => !picomatch.isMatch(path, NOT_SOURCE, { dot: true });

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
