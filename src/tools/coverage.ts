import { existsSync } from "node:fs";
import { resolve } from "node:path";
import * as z from "zod";
import { measureCoverage } from "../engine/coverage.ts";
import { Refusal } from "../model/refusal.ts";
import type { CoverageRun } from "../model/results.ts";
import { coverageTable, renderCoverage, wholeCoverage } from "../render/coverage-view.ts";
import { flag, list, percentage, text } from "./arguments.ts";
import { arrayOf, objectWith, RUN_FIELDS, replySchema, STRING } from "./output-schemas.ts";
import { storeRun } from "./store.ts";
import { filterAsSelection, suiteArguments } from "./suite-arguments.ts";
import { type Caller, defineTool, type Reply, RUNS_PROJECT_CODE } from "./tool.ts";

const NUMBER = { type: "number" };

const input = z.object({
  ...suiteArguments,
  changed_only: flag().optional().describe("Only the lines changed since base"),
  base: text().optional().describe("Git commit; default HEAD"),
  filter: text().optional().describe("Run only these tests"),
  source: list(1000).optional().describe("Paths or globs to measure"),
  exclude: list(1000).optional(),
  branch: flag().optional(),
  all: flag().optional().describe("Count files that no test loads; default true"),
  failUnder: percentage().optional().describe("Least percent of lines"),
  args: list(1000).optional().describe("More arguments for the runner"),
  compact: flag().optional().describe("false: a longer list of files"),
});

/** Only the command line writes reports, since they are for people. */
const withReports = input.extend({
  html: text().optional().describe("Also write the engine's HTML report to this folder"),
  lcov: text().optional().describe("Also write the engine's LCOV report to this file"),
});

export const coverage = defineTool({
  name: "coverage",
  description: "Run the tests with coverage. Gives each file's uncovered lines, most uncovered first.",
  annotations: RUNS_PROJECT_CODE,
  input,
  output: replySchema({
    ...RUN_FIELDS,
    percent: NUMBER,
    files: arrayOf(objectWith({ file: STRING, percent: NUMBER, uncovered: STRING })),
  }),
  run: coverageReply,
});

export const coverageCommand = defineTool({ ...coverage, input: withReports, run: coverageReply });

export async function coverageReply(
  given: z.output<typeof withReports>,
  caller: Caller,
  extend?: (run: CoverageRun) => Parameters<typeof renderCoverage>[2],
): Promise<Reply> {
  const { path, framework, interpreter, branch, all, base, failUnder, html, lcov } = given;
  if (base && given.changed_only === false) throw new Refusal("base is for changed_only. Leave one of them out.");
  const { nodeIds, filter } = filterAsSelection(given.filter);
  const fromPath = (patterns?: string[]): string[] | undefined =>
    patterns?.length ? patterns.map((pattern) => caller.project.relativePattern(pattern, path)) : undefined;
  const run = await measureCoverage(
    {
      ...{ path, framework, nodeIds, base, failUnder, exclude: fromPath(given.exclude) },
      changedOnly: given.changed_only ?? Boolean(base),
      options: { interpreter, filter, args: given.args?.length ? given.args : undefined },
      coverage: {
        branch,
        all,
        source: fromPath(given.source)?.map((pattern) => existingSource(pattern, caller.project.root)),
        html: html && resolve(html),
        lcov: lcov && resolve(lcov),
      },
    },
    caller,
  );
  const options = { runId: storeRun("coverage", run, caller), roomy: given.compact === false };
  return {
    ...renderCoverage(run, options, extend?.(run)),
    whole: () => wholeCoverage(run, options),
    forTerminal: () => coverageTable(run, options),
  };
}

/** A bare package name, as `--cov` takes it, may lie under src. */
function existingSource(pattern: string, root: string): string {
  const found = [pattern, `src/${pattern}`].find((each) => existsSync(resolve(root, each)));
  if (found || /[*?{]/.test(pattern)) return found ?? pattern;
  throw new Refusal(`source: "${pattern}" does not exist.`);
}
