import * as z from "zod";
import { measureCoverage } from "../../engine/coverage.ts";
import { limitsFor, runTests, type TestRequest } from "../../engine/run-tests.ts";
import { revised } from "../../model/combine.ts";
import { Refusal } from "../../model/refusal.ts";
import type { TestRun } from "../../model/results.ts";
import { renderCoverage } from "../../render/coverage-view.ts";
import type { RunView } from "../../render/run-view.ts";
import { flag, integer, list, shard, text } from "../arguments.ts";
import { objectWith, RUN_FIELDS, replySchema } from "../output-schemas.ts";
import { storeRun } from "../store.ts";
import type { Caller, Reply } from "../tool.ts";

/** What the `run` and `playwright` tools of @paretools/test have in common. */
export const sharedArguments = z.object({
  path: text().optional().describe("Project folder"),
  filter: text().optional().describe("Test file filter; for pytest an id or a -k expression"),
  shard: shard().optional().describe('A slice of the tests, e.g. "1/3"'),
  config: text().optional().describe("The runner's config file"),
  updateSnapshots: flag().optional(),
  onlyChanged: flag().optional().describe("Only the tests that changes reach"),
  passWithNoTests: flag().optional(),
  workers: integer(1, 256).optional(),
  timeout: integer(1, 86_400_000).optional().describe("Milliseconds for each test"),
  args: list(1000).optional().describe("More arguments for the runner"),
  compact: flag().optional().describe("false also lists each test, as far as the reply has room"),
});

export const sharedOutput = replySchema({ ...RUN_FIELDS, summary: objectWith({}) });

/** Runs the translated request, and adds Pare's fields to the reply. */
export async function runAsPare(
  given: z.output<typeof sharedArguments> & { coverage?: boolean },
  request: TestRequest,
  addFields: (view: RunView, run: TestRun) => RunView,
  caller: Caller,
): Promise<Reply> {
  if (given.onlyChanged && given.coverage)
    throw new Refusal("coverage needs every test to run. Leave onlyChanged out.");
  const { path, filter, shard, workers } = given;
  const limits = limitsFor({}, caller);
  const config = given.config && (await caller.project.resolve(given.config, "config", limits, path));
  const options = {
    ...{ filter, shard, config, workers, args: given.args?.length ? given.args : undefined },
    updateSnapshots: given.updateSnapshots || undefined,
    testTimeout: given.timeout,
    changed_only: given.onlyChanged || undefined,
    ...request.options,
  };
  const whole = { ...request, path, options };
  const ran = await (given.coverage ? measureCoverage({ ...whole, coverage: {} }, caller) : runTests(whole, caller));
  const run = revised(ran, { allowsEmpty: given.passWithNoTests });
  const listsTests = given.compact === false;
  const runId = storeRun(given.coverage ? "coverage" : "tests", run, caller);
  return renderCoverage(run, { runId, listsTests, extend: (view) => addFields(view, run) });
}

/** Errors count as failed here: a reader of Pare's summary looks at nothing else. */
export function summaryOf({ counts, seconds }: TestRun): Record<string, number> {
  return {
    total: counts.total,
    passed: counts.passed + counts.xpassed,
    failed: counts.failed + counts.errors,
    skipped: counts.skipped + counts.xfailed,
    duration: Number(seconds.toFixed(2)),
  };
}
