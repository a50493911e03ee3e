import * as z from "zod";
import { Base } from "../changes/base.ts";
import { dateFindings } from "../checkers/at-base.ts";
import type { CheckKind } from "../checkers/checker.ts";
import { driveChecker } from "../checkers/driver.ts";
import { CHECKERS } from "../checkers/registry.ts";
import { configuredCheckers } from "../checkers/run-checks.ts";
import { combineRuns } from "../model/combine.ts";
import type { Check } from "../model/findings.ts";
import { Refusal } from "../model/refusal.ts";
import type { Since, TestRun } from "../model/results.ts";
import { worstStatus } from "../model/status.ts";
import { statusOfNew, type Verdict } from "../model/verdict.ts";
import { renderVerdict, wholeVerdict } from "../render/verdict-view.ts";
import { dateFailures } from "../runners/at-base.ts";
import { runTests, secondsFor } from "../runners/run-tests.ts";
import { type Limits, limitsOf } from "../system/capture.ts";
import { choices, seconds, text } from "./arguments.ts";
import { keep } from "./keep.ts";
import { arrayOf, INTEGER, objectWith, RUN_FIELDS, replySchema, STRING } from "./output-schemas.ts";
import { suiteArguments } from "./suite-arguments.ts";
import { type Caller, defineTool, RUNS_PROJECT_CODE } from "./tool.ts";

const KINDS = ["lint", "format", "types"] as const;
const GO_WITHOUT = "To go without a checker: pass only, or name the others in the checkers setting.";

const input = z.object({
  path: suiteArguments.path,
  base: text().optional().describe("Git commit to compare with; default HEAD"),
  only: choices(["tests", ...KINDS]).optional(),
  interpreter: suiteArguments.interpreter,
  timeout: seconds().optional().describe("Seconds; default 300"),
});

interface Work {
  given: z.output<typeof input>;
  caller: Caller;
  path: string;
  base: Base;
  limits: Limits;
  timeoutSeconds: number;
  notes: Set<string>;
}

export const verify = defineTool({
  name: "verify",
  description:
    "After an edit: run the affected tests and the configured linters and type checkers. Tells new problems from old.",
  annotations: RUNS_PROJECT_CODE,
  input,
  output: replySchema({
    new: INTEGER,
    old: INTEGER,
    tests: objectWith({ status: STRING, ...RUN_FIELDS }),
    checks: arrayOf(objectWith({ tool: STRING, status: STRING, total: INTEGER, new: INTEGER, output: STRING })),
  }),
  whileRunning: (tests, runId) => renderVerdict({ tests, checks: [], notes: [] }, runId),
  async run(given, outer) {
    const caller = { ...outer, workspace: outer.workspace.withInterpreter(given.interpreter) };
    const timeoutSeconds = secondsFor({ timeoutSeconds: given.timeout, path: given.path }, caller);
    const limits = limitsOf(timeoutSeconds, caller.signal);
    const path = await caller.workspace.resolve(given.path ?? ".", "path", limits);
    const base = await Base.of(given.base, path, caller.workspace, limits);
    const work: Work = { given, caller, path, base, limits, timeoutSeconds, notes: new Set() };
    const wanted = given.only?.length ? given.only : ["tests", ...KINDS];
    const checks = configuredChecks(
      KINDS.filter((kind) => wanted.includes(kind)),
      work,
    );
    const tests = wanted.includes("tests") ? affectedTests(work) : undefined;
    await Promise.allSettled([tests, ...checks]);
    await base.close();
    const verdict: Verdict = { tests: await tests, checks: await Promise.all(checks), notes: [...work.notes] };
    const runId = keep("verify", verdict, caller);
    return {
      ...renderVerdict(verdict, runId),
      whole: () => wholeVerdict(verdict, runId),
      statusOfNew: statusOfNew(verdict),
    };
  },
});

async function affectedTests(work: Work): Promise<TestRun> {
  const { given, caller, path, base, limits, timeoutSeconds } = work;
  const { workspace } = caller;
  const run = (selection: { path?: string; nodeIds?: string[] }): Promise<TestRun> =>
    runTests(
      { ...selection, options: { changed_only: caller.record !== false }, timeoutSeconds, limits },
      caller,
    ).catch((error) => {
      if (error instanceof Refusal) return { ...combineRuns([]), status: "error", message: error.message };
      throw error;
    });
  let tests = await run({ path: given.path });
  // A path of sources is tested by its package's suite.
  if (given.path && tests.status === "no_tests")
    tests = await run({ nodeIds: tests.suites.map(({ folder }) => folder) });
  // Whatever they say is of other code than the change.
  if (tests.suites.some(({ staleBuild }) => staleBuild)) tests.status = worstStatus([tests.status, "error"]);
  await dating(tests.failures, "tests", work, () =>
    dateFailures(tests, { base, workspace, scope: path, limits, timeoutSeconds }),
  );
  for (const failure of tests.failures) failure.causeKey += ` ${failure.since}`;
  return tests;
}

function configuredChecks(kinds: CheckKind[], work: Work): Promise<Check>[] {
  const { given, caller, path, base, limits, notes } = work;
  const { workspace } = caller;
  const checkers = CHECKERS.filter(({ kind }) => kinds.includes(kind));
  const configured = configuredCheckers(checkers, { named: [path], found: [] }, workspace);
  const checks = configured.map(async ([checker, homes]) => {
    const check = await driveChecker(checker, homes, workspace, limits);
    if (check.status === "error" && check.exitCode === undefined) notes.add(GO_WITHOUT);
    await dating(check.findings, check.tool, work, () =>
      dateFindings(check, { checker, homes, base, workspace, limits }),
    );
    return check;
  });
  const lacking = kinds.filter((kind) => !configured.some(([checker]) => checker.kind === kind));
  if (!given.only?.length) {
    if (lacking.length > 0) notes.add(`Not configured, so not checked: ${lacking.join(", ")}.`);
    return checks;
  }
  const message = "The project configures no such checker.";
  return [
    ...checks,
    ...lacking.map(async (tool): Promise<Check> => ({ tool, status: "error", findings: [], message })),
  ];
}

/** What the base cannot answer for is of unknown age, and the reply says why. */
async function dating(
  problems: { since?: Since }[],
  what: string,
  { base, notes }: Work,
  date: () => Promise<void>,
): Promise<void> {
  if (problems.length === 0) return;
  try {
    const since = base.verdictOnAll;
    if (since) for (const problem of problems) problem.since = since;
    else await date();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    notes.add(`Counted as new, not compared with the base (${what}): ${error.message.replace(/\.?$/, ".")}`);
  }
  for (const problem of problems) problem.since ??= "unknown";
}
