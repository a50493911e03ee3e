import { basename, dirname, relative, resolve } from "node:path";
import picomatch from "picomatch";
import { revised } from "../model/combine.ts";
import { type FileCoverage, merged, narrowed, percentOf, totalsOf } from "../model/coverage.ts";
import { isWithin, splitId } from "../model/ids.ts";
import type { CoverageRun, TestRun } from "../model/results.ts";
import { hasResults } from "../model/status.ts";
import { cut, some } from "../model/text.ts";
import { isNamedAs, isSourcePath } from "../project/ignore.ts";
import type { CoverageOptions } from "../runners/options.ts";
import { RUNNERS } from "../runners/registry.ts";
import { readText, upwards } from "../system/files.ts";
import { WorkTreeChanges } from "../trees/changes.ts";
import { type Caller, limitsFor, runTests, type TestRequest } from "./run-tests.ts";

const MOST_SOURCE_LINES = 50_000;

export interface CoverageRequest extends TestRequest {
  coverage: CoverageOptions;
  changedOnly?: boolean;
  base?: string;
  /** Paths or globs from the root, to leave out. */
  exclude?: string[];
  failUnder?: number;
}

/** Runs the tests under their coverage engines. */
export async function measureCoverage(request: CoverageRequest, caller: Caller): Promise<CoverageRun> {
  const { project } = caller;
  const limits = limitsFor(request, caller);
  const changed = request.changedOnly
    ? await (await WorkTreeChanges.since(request.base, project.git(project.root, limits))).lines()
    : undefined;
  const { measured, ...run } = await runTests(
    { ...request, options: { ...request.options, coverage: { ...request.coverage, spans: request.changedOnly } } },
    caller,
  );
  if (!hasResults(run.status)) return run;
  if (run.failures.some(({ phase }) => phase === "load")) {
    return revised(run, { hasGaps: true }, "No figure is given, because a test file did not load.");
  }

  const isSource = sourceFilter(run, request);
  const files = merged((measured ?? []).flatMap(({ files }) => files))
    .map((file) => ({ ...file, file: project.relative(file.file) }))
    .filter((file) => isSource(file.file) && file.covered.length + file.uncovered.length > 0);
  if (files.length === 0 || measured?.length !== run.suites.filter(({ status }) => status !== "no_tests").length) {
    const message = "The coverage engine measured no source file. Check source and the project's settings.";
    return revised(run, { hasGaps: true }, message);
  }

  const coverage = files
    .map((file) => {
      const lines = changed ? changed.get(resolve(project.root, file.file)) : "all";
      if (lines === "all") return narrowed(file, () => true);
      const within = (line: number): number[] =>
        file.spans?.flatMap(([first, last]) => (line > first && line <= last ? first : [])) ?? [];
      const kept = new Set([...(lines ?? [])].flatMap((line) => [line, ...within(line)]));
      return narrowed(file, (line) => kept.has(line));
    })
    .filter((file) => file.covered.length + file.uncovered.length > 0)
    .sort((a, b) => b.uncovered.length - a.uncovered.length || a.file.localeCompare(b.file));
  addSource(coverage, project.root);

  const { lines } = totalsOf(coverage);
  const isUnder = lines.covered * 100 < (request.failUnder ?? 0) * lines.total;
  const misses = [
    ...measured.flatMap(({ missedFloor }) => missedFloor ?? []),
    ...(isUnder ? [`Line coverage of ${percentOf(lines)}% is under the required ${request.failUnder}%.`] : []),
  ];
  const seen = new Set(measured.flatMap((each) => each.files.map(({ file }) => file)));
  const unmeasured = [...(changed?.keys() ?? [])]
    .filter((file) => !seen.has(file))
    .map((file) => project.relative(file))
    .filter((file) => isSource(file) && wouldBeMeasured(file, run));
  const gap = unmeasured.length > 0 ? `Changed, but not measured by the engine: ${some(unmeasured)}.` : undefined;
  // Lines that were not measured cannot be vouched for.
  if (gap && request.failUnder) misses.push(gap);
  const result = { ...run, coverage, changedOnly: request.changedOnly };
  return revised(result, { floorMissed: misses.length > 0 }, !request.failUnder && gap, ...misses);
}

const wouldBeMeasured = (file: string, { suites }: TestRun): boolean =>
  suites.some(
    ({ folder, framework }) =>
      (folder === "." || isWithin(file, folder)) &&
      isSourcePath(relative(folder, file)) &&
      RUNNERS.find(({ name }) => name === framework)?.language.reads(file),
  );

function sourceFilter(
  run: TestRun,
  { coverage: { source }, exclude = [] }: CoverageRequest,
): (file: string) => boolean {
  // A doctest's file is source; its name, unlike a test's, does not start with "test".
  const withTests = new Set(
    run.tests
      .map(({ id }) => splitId(id))
      .flatMap(({ file, name = "" }) => (/(^|::)test[^:.]*($|\[)/.test(name) ? file : [])),
  );
  const isInTestFolder = (file: string): boolean =>
    upwards(dirname(file)).some((each) => isNamedAs(basename(each), "tests"));
  const isTest = (file: string): boolean =>
    withTests.has(file) || isInTestFolder(file) || RUNNERS.some(({ language }) => language.testFile.test(`/${file}`));
  const atAnyDepth = (glob: string) => (glob.includes("/") ? [glob, glob.replace(/^\*\//, "**/")] : `**/${glob}`);
  const isExcluded = matcher(exclude.flatMap(atAnyDepth));
  const isWanted = source ? matcher(source) : () => true;
  return (file) => isWanted(file) && !isExcluded(file) && !isTest(file);
}

/** Each pattern is a file, a folder or a glob. */
function matcher(patterns: readonly string[]): (file: string) => boolean {
  const bare = patterns.map((pattern) => pattern.replace(/^\.\/|\/$/g, "") || ".");
  const matches = picomatch(
    bare.flatMap((pattern) => [pattern, `${pattern}/**`]),
    { dot: true },
  );
  return (file) => bare.some((path) => path === "." || `${file}/`.startsWith(`${path}/`)) || matches(file);
}

function addSource(files: readonly FileCoverage[], root: string): void {
  let room = MOST_SOURCE_LINES;
  for (const file of files) {
    const text = file.ranges?.length && room > 0 ? readText(resolve(root, file.file))?.split(/\r\n?|\n/) : undefined;
    file.source = file.ranges?.flatMap(([first, last]) =>
      (text?.slice(first - 1, last) ?? []).map((line, offset): [number, string] => [first + offset, cut(line, 200)]),
    );
    room -= file.source?.length ?? 0;
  }
}
