import * as z from "zod";
import { nameIn, splitId } from "../../model/ids.ts";
import type { TestRun } from "../../model/results.ts";
import type { RunView } from "../../render/run-view.ts";
import { flag, integer, text } from "../arguments.ts";
import { filterAsSelection, suiteArguments } from "../suite-arguments.ts";
import { defineTool, RUNS_PROJECT_CODE } from "../tool.ts";
import { runAsPare, sharedArguments, sharedOutput, summaryOf } from "./shared.ts";

const STATUSES = {
  passed: "passed",
  xpassed: "passed",
  failed: "failed",
  error: "failed",
  skipped: "skipped",
  xfailed: "skipped",
};

export const pareRun = defineTool({
  name: "run",
  description: "Run the project's tests, with the parameters of @paretools/test.",
  annotations: RUNS_PROJECT_CODE,
  input: sharedArguments.extend({
    framework: suiteArguments.framework,
    interpreter: suiteArguments.interpreter,
    testNamePattern: text().optional().describe("Regular expression on test names; for pytest a -k expression"),
    coverage: flag().optional(),
    exitFirst: flag().optional(),
    bail: z
      .preprocess(
        (value) => (/^(true|false)$/.test(String(value)) ? Number(String(value) === "true") : value),
        integer(0, 1_000_000),
      )
      .optional()
      .describe("Stop after this many failures; true means 1"),
  }),
  output: sharedOutput,
  run(given, caller) {
    const { framework, interpreter, testNamePattern } = given;
    const options = { interpreter, testNamePattern, maxfail: given.exitFirst ? 1 : given.bail || undefined };
    const { filter, nodeIds } = filterAsSelection(given.filter);
    return runAsPare({ ...given, filter }, { framework, options, nodeIds }, addFields, caller);
  },
});

function addFields(view: RunView, run: TestRun): RunView {
  const { outcomes = [], ...rest } = view;
  const tests = run.tests.slice(0, outcomes.length).map(({ id, outcome, seconds }) => ({
    name: nameIn(id),
    file: splitId(id).file,
    status: STATUSES[outcome],
    duration: Number(seconds.toFixed(3)),
  }));
  const failures = (view.failures ?? []).map((failure) => ({ name: nameIn(failure.id), ...failure }));
  const added = { summary: summaryOf(run), failures, ...(tests.length > 0 && { tests }) };
  return { ...rest, ...added };
}
