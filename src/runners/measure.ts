import { resolve } from "node:path";
import picomatch from "picomatch";
import { WorkTreeChanges } from "../changes/work-tree.ts";
import { type FileCoverage, merged, narrowed, percentOf, totalsOf } from "../model/coverage.ts";
import { isWithin, splitId } from "../model/ids.ts";
import type { CoverageRun, TestRun } from "../model/results.ts";
import { cut, some } from "../model/text.ts";
import { readText } from "../system/files.ts";
import { RUNNERS } from "./registry.ts";
import { type Caller, limitsFor, runTests, type TestRequest } from "./run-tests.ts";
import type { CoverageOptions } from "./runner.ts";

const MOST_SOURCE_LINES = 50_000;
const TOOLING =
  /(^|\/)(\.|(docs?|examples?|scripts?|bench\w*|dist|build|migrations)\/|(setup|noxfile|manage)\.py$)|\.(config|d)\.\w+$/;
const IN_TEST_FOLDER = /(^|\/)(tests?|__tests__|__mocks__)\//;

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
  const { workspace } = caller;
  const limits = limitsFor(request, caller);
  const changed = request.changedOnly
    ? await (await WorkTreeChanges.since(request.base, workspace.root, limits)).lines()
    : undefined;
  const { measured, ...run } = await runTests(
    { ...request, options: { ...request.options, coverage: { ...request.coverage, spans: request.changedOnly } } },
    caller,
  );
  if (run.status !== "passed" && run.status !== "failed") return run;
  if (run.failures.some(({ phase }) => phase === "load")) {
    return withVerdict(run, "error", "No figure is given, because a test file did not load.");
  }

  const isSource = sourceFilter(run, request);
  const files = merged((measured ?? []).flatMap(({ files }) => files))
    .map((file) => ({ ...file, file: workspace.relative(file.file) }))
    .filter((file) => isSource(file.file) && file.covered.length + file.uncovered.length > 0);
  if (files.length === 0 || measured?.length !== run.suites.filter(({ status }) => status !== "no_tests").length) {
    return withVerdict(
      run,
      "error",
      "The coverage engine measured no source file. Check source and the project's settings.",
    );
  }

  const coverage = files
    .map((file) => {
      const lines = changed ? changed.get(resolve(workspace.root, file.file)) : "all";
      if (lines === "all") return narrowed(file, () => true);
      const within = (line: number): number[] =>
        file.spans?.flatMap(([first, last]) => (line > first && line <= last ? first : [])) ?? [];
      const kept = new Set([...(lines ?? [])].flatMap((line) => [line, ...within(line)]));
      return narrowed(file, (line) => kept.has(line));
    })
    .filter((file) => file.covered.length + file.uncovered.length > 0)
    .sort((a, b) => b.uncovered.length - a.uncovered.length || a.file.localeCompare(b.file));
  addSource(coverage, workspace.root);

  const { lines } = totalsOf(coverage);
  const isUnder = lines.covered * 100 < (request.failUnder ?? 0) * lines.total;
  const misses = [
    ...measured.flatMap(({ missedFloor }) => missedFloor ?? []),
    ...(isUnder ? [`Line coverage of ${percentOf(lines)}% is under the required ${request.failUnder}%.`] : []),
  ];
  const seen = new Set(measured.flatMap((each) => each.files.map(({ file }) => file)));
  const unmeasured = [...(changed?.keys() ?? [])]
    .filter((file) => !seen.has(file))
    .map((file) => workspace.relative(file))
    .filter((file) => isSource(file) && wouldBeMeasured(file, run));
  const gap = unmeasured.length > 0 ? `Changed, but not measured by the engine: ${some(unmeasured)}.` : undefined;
  // Lines that were not measured cannot be vouched for.
  if (gap && request.failUnder) misses.push(gap);
  const message = [run.message, !request.failUnder && gap].filter(Boolean).join("\n") || undefined;
  const result = { ...run, message, coverage, changedOnly: request.changedOnly };
  return misses.length > 0 ? withVerdict(result, "failed", misses.join("\n")) : result;
}

const wouldBeMeasured = (file: string, { suites }: TestRun): boolean =>
  !TOOLING.test(file) &&
  suites.some(
    ({ folder, framework }) =>
      (folder === "." || isWithin(file, folder)) && RUNNERS.find(({ name }) => name === framework)?.reads(file),
  );

function withVerdict(run: CoverageRun, status: "failed" | "error", reason: string): CoverageRun {
  return { ...run, status, message: [run.message, reason].filter(Boolean).join("\n") };
}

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
  const isTest = (file: string): boolean =>
    withTests.has(file) || IN_TEST_FOLDER.test(file) || RUNNERS.some(({ testFile }) => testFile.test(`/${file}`));
  const isExcluded = matcher(
    exclude.flatMap((pattern) =>
      pattern.includes("/") ? [pattern, pattern.replace(/^\*\//, "**/")] : `**/${pattern}`,
    ),
  );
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
