import { isWithin } from "../model/ids.ts";
import type { TestRun } from "../model/results.ts";
import { withRetried } from "../model/retried.ts";
import { decide, hasResults } from "../model/status.ts";
import { joinLines } from "../model/text.ts";
import { isFile } from "../system/files.ts";
import { runAttempt } from "./attempt.ts";
import type { Execution, Suite, SuiteRun } from "./suite.ts";
import { targetOfId, withoutOverlap } from "./targets.ts";

/** Reruns a suite's failures as often as `retries` says, each time in a new process. */
export async function retryFailures(suite: Suite, execution: Execution, first: SuiteRun): Promise<SuiteRun> {
  const { root } = suite.folder.project;
  const { shard, changed_only, maxfail, retries = 0, ...options } = execution.options;
  // A test that passes only alone must stay on record as failed, or changed_only would leave it out.
  const unrecorded = { record: false, standbys: undefined, onProgress: undefined };
  const again = { ...execution, ...unrecorded, options, allowsMissing: false, liftsFloor: true };
  if (suite.runner.options.includes("retries")) return first;
  let result = first;
  for (let count = 0; count < retries && result.run.status === "failed"; count++) {
    const { run, interrupted } = result;
    const ids = [...new Set([...retriable(run), ...interrupted])].filter((id) => isFile(targetOfId(id, root).path));
    if (ids.length === 0) break;
    const targets = ids.map((id) => targetOfId(id, root));
    const retry = await runAttempt({ ...suite, targets: withoutOverlap(targets, suite.folder.path) }, again);
    result = afterRetry(result, retry, ids);
    if (!hasResults(retry.run.status)) break;
  }
  return result;
}

/** A suite's result, once the tests within `ids` have had another try. */
export function afterRetry(earlier: SuiteRun, retry: SuiteRun, ids: readonly string[]): SuiteRun {
  const isOrderly = hasResults(retry.run.status);
  const recovered = ids.filter((id) => isOrderly && hasPassed(id, retry, earlier.interrupted.includes(id)));
  const interrupted = earlier.interrupted.filter((id) => !recovered.some((outer) => isWithin(id, outer)));
  const run = withRetried(earlier.run, retry.run, recovered);
  const attempts = [...run.suites, ...retry.run.suites].flatMap((each) => each.attempts ?? []);
  const status = decide({ attempts, failuresExcused: run.failures.length === 0 && interrupted.length === 0 });

  function message(): string | undefined {
    if (!isOrderly) return joinLines(run.message, `The retry ended as ${retry.run.status}.`, retry.run.message);
    if (run.failures.length > 0) return run.message;
    if (retry.run.failures[0]) return `The retry failed in ${retry.run.failures[0].id}.`;
    if (interrupted.length > 0 || !attempts[0]?.complete)
      return "A flaky test stopped the run early, so other tests may not have run.";
    if (attempts[0].floorMet) return retry.run.message;
    return joinLines(
      "The failures passed on a retry, but the whole run was not seen to meet its coverage floor.",
      run.message,
    );
  }
  const summary = { status, counts: run.counts, exitCode: status === "passed" ? 0 : run.exitCode, message: message() };
  const suites = run.suites.map((each) => ({ ...each, ...summary, attempts }));
  return { ...earlier, interrupted, run: { ...run, ...summary, suites, seconds: run.seconds + retry.run.seconds } };
}

/** The failure of a shared fixture's teardown falls on the last test, which would pass alone. */
function retriable({ failures }: TestRun): string[] {
  const excluded = new Set(failures.flatMap(({ id, phase }) => (phase === "teardown" ? id : [])));
  return failures.map(({ id }) => id).filter((id) => !excluded.has(id));
}

function hasPassed(outer: string, { run, interrupted }: SuiteRun, maySkip: boolean): boolean {
  const touches = (id: string): boolean => isWithin(id, outer) || isWithin(outer, id);
  if (run.failures.some(({ id }) => touches(id)) || interrupted.some(touches)) return false;
  return run.tests.some(({ id, outcome }) => (maySkip || outcome === "passed") && isWithin(id, outer));
}
