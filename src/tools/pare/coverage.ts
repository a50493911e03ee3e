import { type FileCoverage, percentOf, totalsOf } from "../../model/coverage.ts";
import type { CoverageRun } from "../../model/results.ts";
import { compact } from "../../render/budget.ts";
import type { FileView } from "../../render/coverage-view.ts";
import { coverage, coverageReply } from "../coverage.ts";
import { defineTool } from "../tool.ts";

const MOST_LINES_LISTED = 40;

/** The same tool, with the fields of Pare's reply as well. */
export const pareCoverage = defineTool({
  ...coverage,
  run: (given, caller) => coverageReply(given, caller, withPareFields),
});

function percentages(files: readonly FileCoverage[]): Record<string, number | undefined> {
  return compact(Object.fromEntries(Object.entries(totalsOf(files)).map(([name, ratio]) => [name, percentOf(ratio)])));
}

function withPareFields({ coverage: measured = [] }: CoverageRun): (figures: { files?: FileView[] }) => object {
  return (figures) => ({
    ...figures,
    summary: percentages(measured),
    totalFiles: measured.length,
    files: figures.files?.map((view, index) => {
      const file = measured.slice(index, index + 1);
      const lines = file.flatMap(({ uncovered }) => uncovered);
      const uncoveredLines = lines.length <= MOST_LINES_LISTED ? lines : undefined;
      return compact({ ...view, ...percentages(file), uncoveredLines });
    }),
  });
}
