// Runs the chosen suites in turn, within the scripts that call them, and makes one result of them.
import { resolve } from "node:path";
import { combineRuns } from "../model/combine.ts";
import { splitId } from "../model/ids.ts";
import type { Progress, TestRun } from "../model/results.ts";
import { isError } from "../model/status.ts";
import { plural, some } from "../model/text.ts";
import { cacheProblem } from "../system/cache.ts";
import { isInside, realPath } from "../system/files.ts";
import { type Drive, driveSuite, type SuiteRun } from "./driver.ts";
import { FailedTests } from "./failed-tests.ts";
import { byCaller, type ScriptOutcome, withinOuterScript, withScriptOutcomes } from "./javascript/outer-script.ts";
import { notRunIn } from "./javascript/package-scripts.ts";
import { ignoredFiles, reachedByNone } from "./named-tests.ts";
import { liftsFloor } from "./narrowing.ts";
import { retryFailures } from "./retries.ts";
import type { Caller, TestRequest } from "./run-tests.ts";
import type { OuterScript, RunOptions, Suite } from "./runner.ts";
import type { Selection } from "./selection.ts";
import { stillDue } from "./suites.ts";

const asksForAll = ({ lastFailed, nodeIds, framework }: Selection): boolean =>
  !lastFailed && !nodeIds?.length && !framework;

export async function runSuites(
  suites: readonly Suite[],
  request: TestRequest,
  caller: Caller,
  { limits, timeoutSeconds }: Pick<Drive, "limits" | "timeoutSeconds">,
): Promise<TestRun> {
  const { workspace, signal, unabridged } = caller;
  const { options, listing = false, verbosity = 0 } = request;
  const home = realPath(resolve(workspace.root, request.path ?? "."));
  const failedTests = new FailedTests(workspace);
  const runs: TestRun[] = [];
  const telling: TestRun[] = [];
  const before: Progress = { done: 0, total: 0, failing: 0 };
  const reached = new Map<Suite, string[]>();
  const hints: SuiteRun["hints"][] = [];
  let left = suites.length;
  const isOver = (): boolean =>
    signal.aborted || runs.at(-1)?.status === "timeout" || before.failing >= (options.maxfail ?? Infinity);

  async function runSuite(suite: Suite, outer: OuterScript | undefined): Promise<void> {
    const index = runs.length;
    const maxfail = options.maxfail && options.maxfail - before.failing;
    const given = Object.entries({ ...options, maxfail }).filter(([, value]) => value !== undefined);
    const merged: RunOptions = { ...suite.way, ...Object.fromEntries(given) };
    const drive: Drive = {
      options: merged,
      // A record that cannot be written may have missed a failure.
      record: caller.record !== false && !listing && !options.coverage && !cacheProblem(),
      standbys: options.coverage ? undefined : caller.standbys,
      lenient: request.lastFailed ?? false,
      liftsFloor: liftsFloor(suite, merged),
      showsOutput: request.showsOutput,
      onProgress: ({ done, total, failing, soFar }) =>
        caller.onProgress?.({
          done: before.done + done,
          total: before.done + total,
          failing: before.failing + failing,
          soFar: soFar && (() => combineRuns([...runs.slice(0, index), soFar()])),
        }),
      ...{ listing, verbosity, workspace, limits, timeoutSeconds, unabridged, outer },
    };
    const [ran, first] = await driveFollowingRenames(suite, drive);
    const tries = suite.runner.options.includes("retries") ? 0 : (options.retries ?? 0);
    const outcome = await retryFailures(ran, drive, first, tries);
    runs.push(outcome.run);
    // A suite whose tests all fell to others has nothing to say, unless none had any.
    const isIdle =
      (suite.step?.shared || suite.except) && outcome.run.status === "no_tests" && outcome.run.counts.total === 0;
    if (!isIdle) telling.push(outcome.run);
    if (outcome.run.status !== "passed") hints.push(outcome.hints);
    reached.set(suite, outcome.reached);
    if (!listing) failedTests.update(ran, drive.options, outcome);
    before.done += outcome.run.counts.total;
    before.failing += outcome.run.failures.length;
  }

  const scripts: ScriptOutcome[] = [];
  for (const [from, group] of byCaller(suites)) {
    if (runs.length > 0 && isOver()) break;
    const isWhole =
      asksForAll(request) &&
      isInside(realPath(from ?? home), home) &&
      !group.some((suite) => suite.step?.called && liftsFloor(suite, options));
    const job = { workspace, limits, options, listing, liftsFloor: !isWhole };
    const script = await withinOuterScript(from, job, async (outer) => {
      const first = runs.length;
      for (const suite of group) {
        left--;
        const due = stillDue(suite, reached, workspace);
        if (due) await runSuite(due, outer);
        if (isOver()) break;
      }
      return runs.slice(first).every(({ status }) => status === "passed" || status === "no_tests");
    });
    scripts.push(script);
  }

  const combined = withScriptOutcomes(telling.length > 0 ? telling : runs.slice(0, 1), scripts);
  const passedOver = asksForAll(request) && left === 0 && notRunIn(home, [...reached.keys()], workspace);
  const explanations = new Set(combined.status === "passed" ? [] : hints.flatMap((each) => each()));
  const mayLeaveOut = request.lastFailed || options.shard || options.changed_only;
  const ignored =
    !mayLeaveOut && !listing && combined.status === "passed" && ignoredFiles(reached, combined, workspace);
  const message = [...explanations, combined.message, passedOver, ignored].filter(Boolean).join("\n") || undefined;
  const run = { ...combined, message };
  const unreached = !mayLeaveOut && left === 0 && !isError(run.status) && reachedByNone(reached, workspace);
  if (unreached) return { ...run, status: "error", message: [unreached, run.message].filter(Boolean).join("\n") };
  if (left === 0 || runs.length === 0) return run;
  const notRun = `${plural(left, "more suite")} did not run.`;
  // Only a cancellation between two suites can leave a green run unfinished.
  const status = run.status === "passed" || run.status === "no_tests" ? "error" : run.status;
  return { ...run, status, message: [run.message, notRun].filter(Boolean).join("\n") };
}

/** A failure whose id is gone may live on under another name or parameter, so its whole file runs instead. */
async function driveFollowingRenames(suite: Suite, drive: Drive): Promise<[Suite, SuiteRun]> {
  const first = await driveSuite(suite, drive);
  if (!drive.lenient || first.missing.length === 0) return [suite, first];
  const files = new Set(first.missing.map((id) => splitId(id).file));
  const targets = suite.targets.map((target) =>
    files.has(drive.workspace.relative(target.path)) ? { path: target.path } : target,
  );
  const second = await driveSuite({ ...suite, targets }, drive);
  const note = `Ran all of ${some([...files])}, where a failed test is now gone.`;
  second.run.message = [second.run.message, note].filter(Boolean).join("\n");
  return [
    { ...suite, targets },
    { ...second, missing: [...first.missing, ...second.missing] },
  ];
}
