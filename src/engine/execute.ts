// Runs suites in turn, within the test scripts that call them.

import { combineRuns } from "../model/combine.ts";
import { splitId } from "../model/ids.ts";
import type { TestRun } from "../model/results.ts";
import { isGreen } from "../model/status.ts";
import { joinLines, some } from "../model/text.ts";
import type { RunOptions } from "../runners/options.ts";
import { isInside, realPath } from "../system/files.ts";
import { runAttempt } from "./attempt.ts";
import { byCaller, type ScriptOutcome, withinOuterScript } from "./outer-script.ts";
import { retryFailures } from "./retries.ts";
import type { Execution, Suite, SuiteRun } from "./suite.ts";
import { isNarrowed, remainderOf } from "./targets.ts";

export interface Batch extends Omit<Execution, "isNarrowed" | "liftsFloor" | "outer"> {
  /** The folder of which every test is asked for, if there is one. */
  wholeOf?: string;
  /** The targets are earlier failures, which may have been renamed since. */
  followsRenames?: boolean;
  onSuite?(suite: Suite, options: RunOptions, result: SuiteRun): void;
}

export interface Executed {
  results: Map<Suite, SuiteRun>;
  scripts: ScriptOutcome[];
  /** How many suites did not have their turn. */
  unrun: number;
}

export const reachedBy = ({ results }: Pick<Executed, "results">): Map<Suite, string[]> =>
  new Map([...results].map(([suite, { reached }]) => [suite, reached]));

export async function executeSuites(suites: readonly Suite[], batch: Batch): Promise<Executed> {
  const { tree, options, limits, wholeOf } = batch;
  const executed: Executed = { results: new Map(), scripts: [], unrun: suites.length };
  const runs: TestRun[] = [];
  const isOver = (): boolean =>
    limits.signal.aborted || runs.at(-1)?.status === "timeout" || failuresIn(runs) >= (options.maxfail ?? Infinity);

  for (const [caller, group] of byCaller(suites)) {
    if (runs.length > 0 && isOver()) break;
    const isWhole =
      wholeOf &&
      isInside(realPath(caller ?? wholeOf), wholeOf) &&
      !group.some((suite) => suite.step?.called && isNarrowed(suite, options));
    const folder = caller === undefined ? undefined : tree.project.folder(caller);
    const script = await withinOuterScript(folder, { ...batch, isNarrowed: !isWhole }, async (outer) => {
      const first = runs.length;
      for (const suite of group) {
        executed.unrun--;
        const remainder = remainderOf(suite, reachedBy(executed));
        const result = remainder && (await runSuite(remainder, { ...batch, outer }, [...runs]));
        if (result) {
          executed.results.set(suite, result);
          runs.push(result.run);
        }
        if (isOver()) break;
      }
      return runs.slice(first).every(({ status }) => isGreen(status) || (batch.excusesFailures && status === "failed"));
    });
    executed.scripts.push(script);
  }
  return executed;
}

const failuresIn = (runs: readonly TestRun[]): number => runs.reduce((sum, run) => sum + run.failures.length, 0);

async function runSuite(planned: Suite, batch: Batch & Execution, earlier: readonly TestRun[]): Promise<SuiteRun> {
  const maxfail = batch.options.maxfail && batch.options.maxfail - failuresIn(earlier);
  const given = Object.entries({ ...batch.options, maxfail }).filter(([, value]) => value !== undefined);
  const options: RunOptions = { ...planned.options, ...Object.fromEntries(given) };
  const narrowed = isNarrowed(planned, options);
  const doneBefore = earlier.reduce((sum, run) => sum + run.counts.total, 0);
  const execution: Execution = {
    ...{ ...batch, options, isNarrowed: narrowed, liftsFloor: narrowed },
    needsFloorVerdict: batch.needsFloorVerdict || Boolean(options.retries),
    onProgress: ({ done, total, failing, soFar }) =>
      batch.onProgress?.({
        ...{ done: doneBefore + done, total: doneBefore + total, failing: failuresIn(earlier) + failing },
        soFar: soFar && (() => combineRuns([...earlier, soFar()])),
      }),
  };
  const first = await runAttempt(planned, execution);
  const [suite, attempted] = batch.followsRenames ? await followRenames(planned, first, execution) : [planned, first];
  const result = await retryFailures(suite, execution, attempted);
  batch.onSuite?.(suite, options, result);
  return result;
}

/** A failure whose id is gone may live on under another name or parameter, so its whole file runs instead. */
async function followRenames(planned: Suite, first: SuiteRun, execution: Execution): Promise<[Suite, SuiteRun]> {
  if (first.missing.length === 0) return [planned, first];
  const files = new Set(first.missing.map((id) => splitId(id).file));
  const targets = planned.targets.map((target) =>
    files.has(planned.folder.project.relative(target.path)) ? { path: target.path } : target,
  );
  const suite = { ...planned, targets };
  const second = await runAttempt(suite, execution);
  second.run.message = joinLines(
    second.run.message,
    `Ran all of ${some([...files])}, where a failed test is now gone.`,
  );
  return [suite, { ...second, missing: [...first.missing, ...second.missing] }];
}
