import { resolve } from "node:path";
import { CHECK_KINDS, type CheckKind } from "../checkers/checker.ts";
import { addDiffs } from "../checkers/format-diffs.ts";
import { type PlannedCheck, planChecks } from "../checkers/plan.ts";
import { runChecker } from "../checkers/run-checker.ts";
import { scopeOf } from "../checkers/scope.ts";
import { notRun } from "../checkers/unrun.ts";
import { type Caller, limitsFor, runTests } from "../engine/run-tests.ts";
import { combineRuns, revised } from "../model/combine.ts";
import type { Check } from "../model/findings.ts";
import { Refusal } from "../model/refusal.ts";
import type { Since, TestRun } from "../model/results.ts";
import type { Suppression } from "../model/suppressions.ts";
import { isNew, type MissedFloor, type Verdict } from "../model/verdict.ts";
import { Tree } from "../trees/tree.ts";
import { Base } from "./base.ts";
import { Blaming } from "./blame.ts";
import { ageOfBreakdown } from "./breakdown.ts";
import { classifyFailures } from "./failures.ts";
import { classifyFindings } from "./findings.ts";
import { explainFloor, missesFloor } from "./floor.ts";
import { Silencing } from "./silenced.ts";
import { suppressionsIn } from "./suppressions.ts";
import { wouldBlameHelp } from "./suspects.ts";
import { changedWorkTrees, importsOtherCheckout } from "./work-trees.ts";

const GO_WITHOUT = "To go without a checker, use the `only` argument, or name the others in the checkers setting.";
const PASSED_EARLIER =
  "Git sees no change, but the new failures passed earlier on this commit: look at ignored files, variables and flaky tests.";
const NO_CHANGE = "Nothing differs from HEAD. If you have committed your change, pass base.";

export interface VerifyRequest {
  path?: string;
  base?: string;
  only?: ("tests" | CheckKind)[];
  timeoutSeconds?: number;
  /** Every test runs, affected or not. */
  full?: boolean;
  /** Find the hunks whose undoing makes the new failures pass. */
  blame?: boolean;
  /** The caller will set old failures aside, so what the test script does after the tests has to run. */
  excusesFailures?: boolean;
  /** It is an error to say nothing of silenced tests for lack of a base. */
  isStrict?: boolean;
  /** Whether to ask the base about tests that end with no failure to blame. */
  datesBreakdown?: boolean;
  /** A run of the tests on the files as they are, which need not be repeated. */
  tests?: TestRun;
  testsStartedAt?: number;
}

interface Work {
  request: VerifyRequest;
  caller: Caller;
  path: string;
  base: Base;
  notes: Set<string>;
}

/** Runs the affected tests and the project's checks side by side, and compares their problems with the base. */
export async function verifyChange(request: VerifyRequest, caller: Caller): Promise<Verdict> {
  const isWanted = (part: "tests" | CheckKind): boolean => !request.only?.length || request.only.includes(part);
  if (request.blame && !isWanted("tests"))
    throw new Refusal("blame reruns tests. Add tests to only, or leave blame out.");
  const limits = limitsFor(request, caller);
  const path = await caller.project.resolve(request.path ?? ".", "path", limits);
  const base = await Base.of(request.base, path, caller.project, limits);
  const work: Work = { request, caller, path, base, notes: new Set() };
  const planned = await plannedChecks(CHECK_KINDS.filter(isWanted), work);
  const checks = planned.map((each) => ("shares" in each ? check(each, work) : each));
  const suppressions = suppressionsIn(path, base);
  const tests = isWanted("tests") ? testsAndSilenced(work, suppressions) : undefined;
  const elsewhere = path === caller.project.root ? changedWorkTrees(base, request.base) : undefined;
  const blamed = tests && blameAfter(tests, work);
  blamed?.catch(() => {});
  await Promise.allSettled([tests, elsewhere, suppressions, ...checks]);
  // Blame may use up the time, which takes nothing from the verdict.
  const isOutOfTime = performance.now() >= limits.deadline;
  await Promise.allSettled([blamed]);
  await base.close();
  const notes = [(await elsewhere) ?? [], ...work.notes].flat();
  const verdict: Verdict = { ...(await tests), checks: await Promise.all(checks), notes, commit: base.commit };
  const unread = await reasonFor(async () => {
    verdict.suppressions = await suppressions;
    return request.isStrict ? base.lack : undefined;
  });
  return { ...verdict, ...(await blamed), uncompared: verdict.uncompared ?? unread, isOutOfTime };
}

/** It waits for every other run of the tests, which may share ports and files with its own. */
async function blameAfter(
  running: Promise<Pick<Verdict, "tests">>,
  { request, base, path, caller }: Work,
): Promise<Pick<Verdict, "blame" | "suggestsBlame">> {
  const blaming = request.blame ? new Blaming(base, path, Boolean(caller.standbys), request.testsStartedAt) : undefined;
  try {
    const { tests } = await running;
    if (!tests) return {};
    if (blaming) return { blame: await blaming.find(tests) };
    return { suggestsBlame: await wouldBlameHelp(tests, base).catch(() => false) };
  } finally {
    await blaming?.close();
  }
}

/** Why the base could not answer, if it could not. */
async function reasonFor(work: () => Promise<string | undefined>): Promise<string | undefined> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof Refusal) return error.message;
    throw error;
  }
}

async function testsAndSilenced(
  work: Work,
  suppressions: Promise<Suppression[]>,
): Promise<Omit<Verdict, "checks" | "notes">> {
  const { request, base, path } = work;
  let silencing: Silencing | undefined;
  const unread = await reasonFor(async () => {
    silencing = await Silencing.of(base, path, Boolean(request.full), suppressions);
  });
  const { reach, isOfOtherCode, ...found } = await affectedTests(work, silencing?.mustRun);
  const result: Omit<Verdict, "checks" | "notes"> = found;
  if (isOfOtherCode) return result;
  if (request.datesBreakdown) result.breakdown = await ageOfBreakdown(found, base, path);
  const refused = await reasonFor(async () => void Object.assign(result, await silencing?.find(found.tests, reach)));
  return { ...result, uncompared: result.uncompared ?? unread ?? refused };
}

/** `reach` are the paths whose tests were asked for. */
async function affectedTests(
  work: Work,
  mustRun: ((id: string) => boolean) | undefined,
): Promise<{ tests: TestRun; floor?: MissedFloor; reach: string[]; isOfOtherCode: boolean }> {
  const { request, caller, path, base } = work;
  const { excusesFailures } = request;
  const shared = {
    options: { changed_only: caller.record !== false && !request.full },
    limits: base.limits,
    needsFloorVerdict: true,
    excusesFailures,
    mustRun,
  };
  const run = (selection: { path?: string; nodeIds?: string[] }): Promise<TestRun> =>
    runTests({ ...selection, ...shared }, caller).catch((error) => {
      if (error instanceof Refusal) return revised(combineRuns([]), { hasGaps: true }, error.message);
      throw error;
    });
  let tests = request.tests ?? (await run({ path: request.path }));
  // A path of sources is tested by its package's suite.
  const packages = request.path && tests.status === "no_tests" ? tests.suites.map(({ folder }) => folder) : undefined;
  if (packages) tests = await run({ nodeIds: packages });
  const reach = packages?.map((folder) => resolve(base.project.root, folder)) ?? [path];
  // Whatever they say is of other code than the change.
  const otherCheckout = await importsOtherCheckout(tests, base);
  tests = revised(
    tests,
    { hasGaps: Boolean(otherCheckout) || tests.suites.some(({ staleBuild }) => staleBuild) },
    otherCheckout,
  );
  await classify(tests.failures, "tests", work, () => classifyFailures(tests, base, path));
  for (const failure of tests.failures) failure.causeKey += ` ${failure.since}`;
  if (base.commit && base.changed.length === 0 && tests.failures.length > 0) {
    if (tests.failures.some(isNew)) work.notes.add(PASSED_EARLIER);
    else if (!request.base) work.notes.add(NO_CHANGE);
  }
  // Tests that have begun to fail leave lines unrun, so the floor can wait for them.
  const isToExplain = tests.status === "failed" && missesFloor(tests) && !tests.failures.some(isNew);
  const floor = isToExplain ? await explainFloor(tests, base, caller, request.path) : undefined;
  return { tests, floor, reach, isOfOtherCode: Boolean(otherCheckout) };
}

/** A kind that `only` names and the project lacks is an error. */
async function plannedChecks(
  kinds: CheckKind[],
  { request, path, base, notes }: Work,
): Promise<(PlannedCheck | Check)[]> {
  const { project, limits } = base;
  if (kinds.length === 0) return [];
  const { checks, unrun } = await planChecks({
    scope: scopeOf({ areas: [path] }),
    kinds,
    tree: new Tree(project),
    limits,
  });
  const lacking = kinds.filter((kind) => !checks.some((each) => each.kind === kind));
  const absent = request.only?.length ? [] : lacking.filter((kind) => !unrun.some((each) => each.kind === kind));
  for (const note of [absent.length > 0 && `Not configured, so not checked: ${absent.join(", ")}.`, notRun(unrun)])
    if (note) notes.add(note);
  const lack = (kind: CheckKind): Check => {
    const isUnrun = unrun.some((each) => each.kind === kind);
    const message = isUnrun
      ? "Assay ran none of the project's. Name one in the commands setting."
      : "The project configures no such checker.";
    return { tool: kind, status: "error", findings: [], message };
  };
  return [...checks, ...(request.only?.length ? lacking.map(lack) : [])];
}

async function check(planned: PlannedCheck, work: Work): Promise<Check> {
  const { base, path, notes } = work;
  const tree = new Tree(base.project);
  const result = await runChecker(planned, tree, base.limits);
  if (result.status === "error" && result.exitCode === undefined) notes.add(GO_WITHOUT);
  await classify(result.findings, result.tool, work, () => classifyFindings(result, planned, base, path));
  await addDiffs(result.findings.filter(isNew), planned, tree, base.limits);
  return result;
}

/** What the base cannot answer for is of unknown age, and the reply says why. */
async function classify(
  problems: { since?: Since }[],
  what: string,
  { notes }: Work,
  compare: () => Promise<string | undefined>,
): Promise<void> {
  if (problems.length === 0) return;
  const doubt = await reasonFor(compare);
  if (doubt) notes.add(`Counted as new, not proved old at the base (${what}): ${doubt.replace(/\.?$/, ".")}`);
  for (const problem of problems) problem.since ??= "unknown";
}
