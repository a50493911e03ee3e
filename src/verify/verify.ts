import { CHECK_KINDS, type CheckKind } from "../checkers/checker.ts";
import { CHECKERS } from "../checkers/registry.ts";
import { runChecker } from "../checkers/run-checker.ts";
import { configuredCheckers } from "../checkers/run-checks.ts";
import { type Caller, limitsFor, runTests } from "../engine/run-tests.ts";
import { combineRuns, revised } from "../model/combine.ts";
import type { Check } from "../model/findings.ts";
import { Refusal } from "../model/refusal.ts";
import type { Since, TestRun } from "../model/results.ts";
import type { Verdict } from "../model/verdict.ts";
import { Tree } from "../trees/tree.ts";
import { Base } from "./base.ts";
import { classifyFailures } from "./failures.ts";
import { classifyFindings } from "./findings.ts";

const GO_WITHOUT = "To go without a checker: pass only, or name the others in the checkers setting.";

export interface VerifyRequest {
  path?: string;
  base?: string;
  only?: ("tests" | CheckKind)[];
  timeoutSeconds?: number;
}

interface Work {
  request: VerifyRequest;
  caller: Caller;
  path: string;
  base: Base;
  notes: Set<string>;
}

/** Runs the affected tests and the configured checkers side by side, and compares their problems with the base. */
export async function verifyChange(request: VerifyRequest, caller: Caller): Promise<Verdict> {
  const limits = limitsFor(request, caller);
  const path = await caller.project.resolve(request.path ?? ".", "path", limits);
  const base = await Base.of(request.base, path, caller.project, limits);
  const work: Work = { request, caller, path, base, notes: new Set() };
  const isWanted = (part: "tests" | CheckKind): boolean => !request.only?.length || request.only.includes(part);
  const checks = configuredChecks(CHECK_KINDS.filter(isWanted), work);
  const tests = isWanted("tests") ? affectedTests(work) : undefined;
  await Promise.allSettled([tests, ...checks]);
  await base.close();
  return { tests: await tests, checks: await Promise.all(checks), notes: [...work.notes] };
}

async function affectedTests(work: Work): Promise<TestRun> {
  const { request, caller, path, base } = work;
  const shared = { options: { changed_only: caller.record !== false }, limits: base.limits, needsFloorVerdict: true };
  const run = (selection: { path?: string; nodeIds?: string[] }): Promise<TestRun> =>
    runTests({ ...selection, ...shared }, caller).catch((error) => {
      if (error instanceof Refusal) return revised(combineRuns([]), { hasGaps: true }, error.message);
      throw error;
    });
  let tests = await run({ path: request.path });
  // A path of sources is tested by its package's suite.
  if (request.path && tests.status === "no_tests")
    tests = await run({ nodeIds: tests.suites.map(({ folder }) => folder) });
  // Whatever they say is of other code than the change.
  tests = revised(tests, { hasGaps: tests.suites.some(({ staleBuild }) => staleBuild) });
  await classify(tests.failures, "tests", work, () => classifyFailures(tests, base, path));
  for (const failure of tests.failures) failure.causeKey += ` ${failure.since}`;
  return tests;
}

function configuredChecks(kinds: CheckKind[], work: Work): Promise<Check>[] {
  const { request, path, base, notes } = work;
  const { project, limits } = base;
  const checkers = CHECKERS.filter(({ kind }) => kinds.includes(kind));
  const configured = configuredCheckers(checkers, { named: [path], found: [] }, project);
  const checks = configured.map(async ([checker, shares]) => {
    const check = await runChecker(checker, shares, new Tree(project), limits);
    if (check.status === "error" && check.exitCode === undefined) notes.add(GO_WITHOUT);
    await classify(check.findings, check.tool, work, () => classifyFindings(check, checker, shares, base));
    return check;
  });
  const lacking = kinds.filter((kind) => !configured.some(([checker]) => checker.kind === kind));
  if (!request.only?.length) {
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
async function classify(
  problems: { since?: Since }[],
  what: string,
  { base, notes }: Work,
  compare: () => Promise<void>,
): Promise<void> {
  if (problems.length === 0) return;
  try {
    const since = base.ageOfAll;
    if (since) for (const problem of problems) problem.since = since;
    else await compare();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    notes.add(`Counted as new, not compared with the base (${what}): ${error.message.replace(/\.?$/, ".")}`);
  }
  for (const problem of problems) problem.since ??= "unknown";
}
