import { isWithin } from "../model/ids.ts";
import type { TestRun } from "../model/results.ts";
import { withMended } from "../model/retried.ts";
import { isFile } from "../system/files.ts";
import { type Drive, driveSuite, type SuiteRun } from "./driver.ts";
import type { Suite } from "./runner.ts";
import { targetOfId, withoutOverlap } from "./suites.ts";

/** Reruns a suite's failures up to `tries` times, each time in a new process. */
export async function retryFailures(suite: Suite, drive: Drive, first: SuiteRun, tries: number): Promise<SuiteRun> {
  const { root } = drive.workspace;
  const { shard, changed_only, maxfail, ...options } = drive.options;
  // A test that passes only alone must stay on record as failed, or changed_only would leave it out.
  const again = { ...drive, options, record: false, lenient: false, standbys: undefined, onProgress: undefined };
  let { run, interrupted } = first;
  for (let attempt = 0; attempt < tries && run.status === "failed"; attempt++) {
    const ids = [...new Set([...retriable(run), ...interrupted])].filter((id) => isFile(targetOfId(id, root).path));
    if (ids.length === 0) break;
    const targets = withoutOverlap(
      ids.map((id) => targetOfId(id, root)),
      suite.home,
    );
    const retry = await driveSuite({ ...suite, targets }, again);
    run = { ...run, seconds: run.seconds + retry.run.seconds };
    if (retry.run.status !== "passed" && retry.run.status !== "failed") {
      run = restated(run, {
        message: lines(run.message, `The retry ended as ${retry.run.status}.`, retry.run.message),
      });
      break;
    }
    const mended = ids.filter((id) => hasPassed(id, retry, interrupted.includes(id)));
    interrupted = interrupted.filter((id) => !mended.some((outer) => isWithin(id, outer)));
    run = withMended(run, retry.run, mended);
    const isCutShort =
      interrupted.length > 0 || first.run.failures.length >= (maxfail ?? Infinity) || run.suites[0]?.cutShort;
    run = restated(run, run.failures.length > 0 ? {} : endingWithoutFailures(retry.run, isCutShort));
  }
  return { ...first, run, interrupted };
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

function endingWithoutFailures(retry: TestRun, isCutShort = false): Partial<TestRun> {
  if (retry.failures[0]) return { message: `The retry failed in ${retry.failures[0].id}.` };
  if (isCutShort) return { message: "A flaky test stopped the run early, so other tests may not have run." };
  return { status: retry.status, exitCode: retry.exitCode, message: retry.message };
}

/** The run of one suite says the same in its summary. */
function restated(run: TestRun, changes: Partial<TestRun>): TestRun {
  const { status, counts, exitCode, message } = { ...run, ...changes };
  return { ...run, ...changes, suites: run.suites.map((suite) => ({ ...suite, status, counts, exitCode, message })) };
}

const lines = (...parts: (string | undefined)[]): string => parts.filter(Boolean).join("\n");
