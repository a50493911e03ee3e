import * as z from "zod";
import { nameIn } from "../../model/ids.ts";
import type { TestRun } from "../../model/results.ts";
import type { RunView } from "../../render/run-view.ts";
import { flag, integer, text } from "../arguments.ts";
import { defineTool, RUNS_PROJECT_CODE } from "../tool.ts";
import { runAsPare, sharedArguments, sharedOutput, summaryOf } from "./shared.ts";

export const parePlaywright = defineTool({
  name: "playwright",
  description: "Run the project's Playwright tests, with the parameters of @paretools/test.",
  annotations: RUNS_PROJECT_CODE,
  input: sharedArguments.extend({
    grep: text().optional().describe("Regular expression on test titles"),
    project: text().optional(),
    browser: text().optional(),
    trace: z.enum(["on", "off", "retain-on-failure"]).optional(),
    headed: flag().optional(),
    retries: integer(0, 100).optional(),
    maxFailures: integer(0, 1_000_000).optional(),
    lastFailed: flag().optional(),
    forbidOnly: flag().optional(),
  }),
  output: sharedOutput,
  run(given, caller) {
    const { project, browser, trace, headed, retries, forbidOnly, lastFailed, grep } = given;
    const maxfail = given.maxFailures || undefined;
    const options = { project, browser, trace, headed, retries, forbidOnly, testNamePattern: grep, maxfail };
    return runAsPare(given, { framework: "playwright", lastFailed, options }, addFields, caller);
  },
});

function addFields(view: RunView, run: TestRun): RunView {
  const inPhase = (wanted: string): number => run.failures.filter(({ phase }) => phase === wanted).length;
  const summary = {
    ...summaryOf(run),
    timedOut: inPhase("timeout"),
    interrupted: inPhase("interrupted"),
    flaky: run.counts.flaky,
  };
  const failures = (view.failures ?? []).map((failure) => {
    const title = nameIn(failure.id);
    return { name: title, title, error: failure.message, ...failure };
  });
  const added = { summary, failures };
  return { ...view, ...added };
}
