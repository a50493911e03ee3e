import type { Check, CheckStatus, Finding } from "../model/findings.ts";
import { abbreviateId } from "../model/ids.ts";
import type { Failure, TestRun } from "../model/results.ts";
import type { RunStatus } from "../model/status.ts";
import { asLines, asWords, cut, plain } from "../model/text.ts";
import { isNew, statusOf, type Verdict } from "../model/verdict.ts";
import { budgetFor, compact, estimateTokens, firstThatFits, type Rendered } from "./budget.ts";
import { byFile, outputsFromFullToBrief, withMessage } from "./check-view.ts";
import { DETAIL, type FailureView, viewFailure } from "./failure-view.ts";
import { eachAlone, MOST_LISTED } from "./groups.ts";
import { collectCall, type RunView, renderRun, runText, wholeRun } from "./run-view.ts";

/** Tokens. Old failures are named only as far as the reply stays within this. */
const AIM = 360;

interface CheckView {
  tool: string;
  status: CheckStatus;
  total: number;
  new: number;
  output?: string;
}

export interface VerdictView {
  status: RunStatus;
  new?: number;
  old?: number;
  run?: string;
  message?: string;
  tests?: RunView;
  checks?: CheckView[];
  next?: string;
}

export function renderVerdict(verdict: Verdict, runId?: string): Rendered<VerdictView> {
  return firstThatFits(candidates(verdict, runId), budgetFor());
}

export function wholeVerdict(verdict: Verdict, runId?: string): object {
  const checks = verdict.checks.map((check) => ({
    ...viewCheck(check, withMessage(check, byFile(check.findings.filter(isNew)))),
    findings: check.findings,
  }));
  return compact({ ...summary(verdict, runId, Infinity), tests: verdict.tests && wholeRun(verdict.tests, {}), checks });
}

function* candidates(verdict: Verdict, runId?: string): Generator<Rendered<VerdictView>> {
  const { tests, checks } = verdict;
  const withOutput = checks.filter(({ findings, message }) => message || findings.some(isNew)).length;
  const oldViews = oldFromFullToBrief(tests);
  for (let room = budgetFor() - 600; room > 100; room *= 0.7) {
    const forChecks = tests?.failures.some(isNew) ? room / 2 : room - 400;
    const checkViews = checks.map((check) => viewCheck(check, outputWithin(check, forChecks / withOutput, withOutput)));
    const budget = room - JSON.stringify(checkViews).length;
    const fresh = tests && renderRun({ ...tests, failures: tests.failures.filter(isNew) }, { budget }).data;
    const top = summary(verdict, runId, room / 8);
    const next = nextCall(top, fresh);
    const replies = oldViews.map((old) => {
      const failures = [...(fresh?.failures ?? []), ...old];
      const testsView = fresh && compact({ ...fresh, failures, next: undefined });
      const data = compact({ ...top, tests: testsView, checks: checkViews, next });
      return { data, text: verdictText(data, tests?.seconds ?? 0) };
    });
    yield replies.find(({ data }) => estimateTokens(JSON.stringify(data)) <= AIM) ??
      (replies.at(-1) as Rendered<VerdictView>);
  }
}

function nextCall({ status, run }: VerdictView, tests: RunView | undefined): string | undefined {
  if (status === "running") return collectCall(run);
  if (status === "passed") return undefined;
  const leftOut = tests?.next?.match(/^Not shown: .*?\./)?.[0];
  return asWords([leftOut, run && "More: details {id}."]);
}

function oldFromFullToBrief(tests: TestRun | undefined): FailureView[][] {
  const old = tests?.failures.filter((failure) => !isNew(failure)) ?? [];
  const [example] = old;
  if (!example) return [[]];
  const named = ({ id, file, since }: Failure): FailureView => ({ id: abbreviateId(id), file, since });
  const counted = [{ ...named(example), count: old.length }];
  if (old.length > MOST_LISTED) return [counted];
  const brief = eachAlone(old).map((group) => viewFailure(group, DETAIL.brief));
  return [brief, old.map(named), ...(old.length > 3 ? [counted] : [])];
}

function outputWithin(check: Check, characters: number, sharedBy: number): string {
  const message = check.message && cut(check.message, characters / 2);
  let output = "";
  for (const text of outputsFromFullToBrief(check.findings.filter(isNew), 480 / sharedBy)) {
    output = withMessage({ ...check, message }, text);
    if (output.length <= characters) break;
  }
  return cut(output, characters);
}

const viewCheck = ({ tool, status, findings }: Check, output: string): CheckView =>
  compact({ tool, status, total: findings.length, new: findings.filter(isNew).length, output });

function summary(verdict: Verdict, run: string | undefined, room: number): VerdictView {
  const status = statusOf(verdict);
  const findings = verdict.checks.flatMap((check) => check.findings);
  const problems: (Failure | Finding)[] = [...(verdict.tests?.failures ?? []), ...findings];
  const fresh = problems.filter(isNew).length;
  const counts = status === "running" ? {} : { new: fresh, old: problems.length - fresh };
  return { status, ...counts, run, message: cut(plain(verdict.notes.join("\n")), room) };
}

function verdictText(view: VerdictView, seconds: number): string {
  const { status, tests, checks = [], run } = view;
  const isClean = ({ status, total, output }: CheckView): boolean => status === "passed" && total === 0 && !output;
  const ages = (fresh: number, old = 0): string => `${fresh} new${old ? `, ${old} old` : ""}`;
  const counts = view.new === undefined ? "no verdict yet" : ages(view.new, view.old);
  const checkText = (check: CheckView): string => {
    const counted =
      check.status === "error" && check.total === 0 ? "" : `: ${ages(check.new, check.total - check.new)}`;
    return asLines([`${check.tool} ${check.status}${counted}`, check.output]);
  };
  const fresh = checks.filter((check) => check.output);
  const stale = checks.filter((check) => !check.output && !isClean(check));
  // One program may be two checkers, and is missing for both.
  const twinsOf = ({ status, total, output }: CheckView): CheckView[] =>
    status === "error" && total === 0 ? fresh.filter((each) => each.total === 0 && each.output === output) : [];
  const freshText = fresh.flatMap((check) => {
    const twins = twinsOf(check);
    if (twins.indexOf(check) > 0) return [];
    return checkText({ ...check, tool: twins.map(({ tool }) => tool).join(", ") || check.tool });
  });
  const testsText = tests && `tests ${runText(tests, seconds)}`;
  const hasNewFailures = tests?.failures?.some(isNew);
  const clean = checks.filter(isClean).map(({ tool }) => tool);
  return asLines([
    `${status}: ${counts}${run && status !== "passed" ? ` (run ${run})` : ""}`,
    hasNewFailures && testsText,
    ...freshText,
    !hasNewFailures && testsText,
    ...stale.map(checkText),
    clean.length > 0 && `${clean.join(", ")} passed`,
    view.message,
    view.next,
  ]);
}
