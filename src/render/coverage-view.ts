import { type FileCoverage, percentOf, type Range, totalsOf } from "../model/coverage.ts";
import { isWithin } from "../model/ids.ts";
import type { CoverageRun } from "../model/results.ts";
import { asLines, asWords, cut, plain, plural, some } from "../model/text.ts";
import { budgetFor, compact, estimateTokens, firstThatFits, type Rendered, shrinking, sizeOf } from "./budget.ts";
import { type RunView, type RunViewOptions, renderRun, runText, wholeRun } from "./run-view.ts";

/** Tokens for the figures and files together; failures come on top. */
const AIM = 380;
const MOST_FILES = 20;
const BAR_WIDTH = 20;

export interface FileView {
  file: string;
  percent: number;
  uncovered?: string;
  /** The functions that no test enters. */
  unentered?: string;
}

interface Figures {
  percent?: number;
  /** Covered of all, such as "30/40". */
  lines?: string;
  branches?: number;
  functions?: number;
  files?: FileView[];
  /** What `files` leaves out. */
  more?: string;
}

export const rangesText = (ranges: readonly Range[]): string =>
  ranges.map(([first, last]) => (first === last ? first : `${first}-${last}`)).join(",");

function viewFile(file: FileCoverage, mostRanges = Infinity, mostNames = Infinity): FileView {
  const { ranges = [], functions = [] } = file;
  const unentered = functions.filter(({ entered }) => !entered).map(({ name }) => cut(name, 60));
  return compact({
    file: file.file,
    percent: percentOf(totalsOf([file]).lines) ?? 100,
    uncovered: rangesText(ranges.slice(0, mostRanges)) + (ranges.length > mostRanges ? ",…" : ""),
    // Where nothing ran, naming every function would add nothing.
    unentered: file.covered.length > 0 || mostNames === Infinity ? some(unentered, mostNames) : "",
  });
}

function totals({ coverage = [], changedOnly }: CoverageRun): Figures {
  const { lines, branches, functions } = totalsOf(coverage);
  if (lines.total === 0) return { more: changedOnly ? "No changed line is executable." : undefined };
  return {
    percent: percentOf(lines),
    lines: `${lines.covered}/${lines.total}`,
    branches: percentOf(branches),
    functions: percentOf(functions),
  };
}

/** As many files as the aim allows, most uncovered first. */
function figures(run: CoverageRun, roomy?: boolean): Figures {
  const { coverage = [] } = run;
  const overall = totals(run);
  const attempt = (count: number, mostRanges: number, mostNames: number): Figures => {
    const rest = coverage.slice(count);
    const lines = rest.reduce((sum, file) => sum + file.uncovered.length, 0);
    const leftOut = rest.length > 0 && `${plural(rest.length, "more file")}, ${plural(lines, "uncovered line")}.`;
    const hint = coverage[0]?.uncovered.length ? "Source lines: details {id: FILE}." : "";
    const files = coverage.slice(0, count).map((file) => viewFile(file, mostRanges, mostNames));
    return compact({ more: asWords([leftOut, hint]), ...overall, files });
  };
  const most = Math.min(coverage.length, roomy ? MOST_FILES * 2 : MOST_FILES);
  const candidates = [attempt(most, 60, 12), ...[...shrinking(most)].map((count) => attempt(count, 12, 3))];
  const { more, ...chosen } =
    candidates.find((each) => estimateTokens(JSON.stringify(each)) <= (roomy ? AIM * 3 : AIM)) ?? {};
  return compact({ ...chosen, more });
}

function figuresText(view: Figures, changedOnly?: boolean): string {
  const apart = (["branches", "functions"] as const).flatMap((name) =>
    view[name] === undefined ? [] : `, ${view[name]}% of ${name}`,
  );
  const lines = [
    view.percent !== undefined &&
      `${view.percent}% of ${changedOnly ? "changed " : ""}lines (${view.lines})${apart.join("")}`,
    ...(view.files ?? []).map(({ file, percent, uncovered, unentered }) =>
      asWords([`${file} ${percent}%`, uncovered, unentered && `(not entered: ${unentered})`]),
    ),
    view.more,
  ];
  return plain(asLines(lines));
}

/** `extendFigures` adds fields to the JSON form, within the budget. */
export function renderCoverage(
  run: CoverageRun,
  options: RunViewOptions & { roomy?: boolean },
  extendFigures: (figures: Figures) => object = (same) => same,
): Rendered<RunView & Figures> {
  if (!run.coverage) return renderRun(run, options);
  const render = (shown: Figures): Rendered => ({
    data: extendFigures(shown),
    text: figuresText(shown, run.changedOnly),
  });
  const candidates = [figures(run, options.roomy), figures(run), totals(run)].map(render);
  const own = firstThatFits(candidates, budgetFor() * 0.7);
  const tests = renderRun(run, { ...options, budget: budgetFor() - sizeOf(own) - 2 });
  return { data: { ...tests.data, ...own.data }, text: `${tests.text}\n${own.text}` };
}

export function wholeCoverage(run: CoverageRun, options: RunViewOptions): object {
  return compact({ ...wholeRun(run, options), ...totals(run), files: run.coverage?.map((file) => viewFile(file)) });
}

/** Every file with a bar, for a person at a terminal. */
export function coverageTable(run: CoverageRun, options: RunViewOptions): string {
  const rows = (run.coverage ?? []).map((file) => viewFile(file, 8));
  const width = rows.reduce((most, { file }) => Math.max(most, file.length), 0);
  const table = rows.map(({ file, percent, uncovered = "" }) => {
    const bar = "█".repeat(Math.floor((percent * BAR_WIDTH) / 100)).padEnd(BAR_WIDTH, "░");
    return `${file.padEnd(width)}  ${bar} ${percent.toFixed(1).padStart(5)}%  ${uncovered}`.trimEnd();
  });
  const heading = runText(renderRun(run, options).data, run.seconds);
  return plain([heading, ...table, figuresText(totals(run), run.changedOnly)].join("\n")).trimEnd();
}

/** For `details`: every file in a line, or the uncovered source of the files within `id`. */
export function coverageDetails({ coverage = [] }: CoverageRun, id?: string): string | undefined {
  const texts = coverage.flatMap((file) => {
    if (id && !isWithin(file.file, id)) return [];
    const heading = figuresText({ files: [viewFile(file)] });
    if (!id) return heading;
    const untaken = file.branches?.filter(([line, taken]) => !taken && !file.uncovered.includes(line));
    const partial = [...new Set(untaken?.map(([line]) => line))];
    const source = (file.source ?? []).map(([line, text]) => `${line}: ${text}`);
    return [heading, ...source, ...(partial.length > 0 ? [`A branch is not taken at: ${partial.join(",")}`] : [])];
  });
  return texts.join("\n") || undefined;
}
