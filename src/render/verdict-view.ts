import type { Check, CheckStatus } from "../model/findings.ts";
import { abbreviateId } from "../model/ids.ts";
import type { Failure, Since, TestRun } from "../model/results.ts";
import type { RunStatus } from "../model/status.ts";
import { asLines, asWords, cut, plain, some } from "../model/text.ts";
import { isNew, statusOf, type Verdict } from "../model/verdict.ts";
import { type BlameView, blameText, MOST_CULPRITS, viewBlame } from "./blame-view.ts";
import { budgetFor, compact, estimateTokens, firstThatFits, type Rendered } from "./budget.ts";
import { byFile, outputsFromFullToBrief, withMessage } from "./check-view.ts";
import { rangesText } from "./coverage-view.ts";
import { SINCE } from "./failure-text.ts";
import { DETAIL, type FailureView, viewFailure } from "./failure-view.ts";
import { fixCall } from "./fixes.ts";
import { eachAlone, groupByCause, MOST_LISTED } from "./groups.ts";
import { collectCall, type RunView, renderRun, runText, SEE_VALUES, wholeRun } from "./run-view.ts";
import { MOST_SHOWN, type SilencedView, silencedCounts, silencedText, viewSilenced } from "./silenced-view.ts";

/** Tokens. Old failures are named only as far as the reply stays within this. */
const AIM = 360;
const MOST_OLD_CAUSES = 2;

interface CheckView {
  tool: string;
  status: CheckStatus;
  total: number;
  new: number;
  output?: string;
}

export interface VerdictView extends SilencedView, BlameView {
  status: RunStatus;
  new?: number;
  old?: number;
  run?: string;
  message?: string;
  tests?: RunView;
  checks?: CheckView[];
  /** A coverage floor that was missed, with each file's uncovered lines. */
  floor?: { since: Since; uncovered?: string };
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
    const top = summary(verdict, runId, room / 8);
    const budget = room - JSON.stringify([checkViews, top.silenced, top.suppressions, top.culprits, top.blame]).length;
    const fresh = tests && renderRun({ ...tests, failures: tests.failures.filter(isNew) }, { budget }).data;
    const next = nextCall(top, fresh, verdict);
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

function nextCall(
  { status, run, culprits }: VerdictView,
  tests: RunView | undefined,
  { checks, suggestsBlame }: Verdict,
): string | undefined {
  if (status === "running") return collectCall(run);
  if (status === "passed") return undefined;
  const leftOut = tests?.next?.match(/^Not shown: .*?\./)?.[0];
  const fixes = fixCall(checks.map((check) => [check, check.findings.filter(isNew)]));
  // Of the two ways to find a cause, the reply offers one, and none once a culprit is known.
  const values = !culprits && tests?.next?.includes(SEE_VALUES) && SEE_VALUES;
  const cause = suggestsBlame ? "Which edit broke it: verify {blame: true}." : values;
  return asLines([asWords([leftOut, run && "More: details {id}.", cause]), fixes]);
}

function oldFromFullToBrief(tests: TestRun | undefined): FailureView[][] {
  const old = tests?.failures.filter((failure) => !isNew(failure)) ?? [];
  const [example] = old;
  if (!example) return [[]];
  const named = ({ id, file, since }: Failure): FailureView => ({ id: abbreviateId(id), file, since });
  const counted = [{ ...named(example), count: old.length }];
  // Where nothing runs, the cause is all that the reply can give.
  const { passed = 0, unaffected = 0 } = tests?.counts ?? {};
  if (passed + unaffected === 0 || old.every(({ phase }) => phase === "load")) {
    const groups = groupByCause(old);
    const rest = groups.slice(MOST_OLD_CAUSES).flatMap(({ members }) => members);
    const causes = groups.slice(0, MOST_OLD_CAUSES).map((group) => viewFailure(group, DETAIL.brief));
    return [[...causes, ...(rest[0] ? [{ ...named(rest[0]), count: rest.length }] : [])]];
  }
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
  const problems = [...(verdict.tests?.failures ?? []), ...findings, ...(verdict.floor ? [verdict.floor] : [])];
  const fresh = problems.filter(isNew).length;
  const counts = status === "running" ? {} : { new: fresh, old: problems.length - fresh };
  const uncompared = verdict.uncompared && `Not checked for silenced tests: ${verdict.uncompared.replace(/\.?$/, ".")}`;
  return {
    status,
    ...counts,
    run,
    message: cut(plain(asLines([uncompared, ...verdict.notes])), room),
    // As the reply shrinks, so do these lists.
    ...viewSilenced(verdict, room === Infinity ? room : Math.min(MOST_SHOWN, Math.ceil(room / 100))),
    ...viewBlame(verdict.blame, room === Infinity ? room : Math.min(MOST_CULPRITS, Math.ceil(room / 120))),
    floor: viewFloor(verdict, room),
  };
}

function viewFloor({ floor }: Verdict, room: number): VerdictView["floor"] {
  const files = floor?.uncovered.map(({ file, ranges }) => `${file}:${rangesText(ranges)}`) ?? [];
  const shown =
    room === Infinity
      ? files.join(", ")
      : some(
          files.map((text) => cut(text, room / 8)),
          floor?.since === "base" ? 2 : 6,
        );
  return floor && compact({ since: floor.since, uncovered: shown });
}

function verdictText(view: VerdictView, seconds: number): string {
  const { status, tests, checks = [], run, floor } = view;
  const isClean = ({ status, total, output }: CheckView): boolean => status === "passed" && total === 0 && !output;
  const ages = (fresh: number, old = 0): string => `${fresh} new${old ? `, ${old} old` : ""}`;
  const counts =
    view.new === undefined ? "no verdict yet" : [ages(view.new, view.old), ...silencedCounts(view)].join(", ");
  const checkText = (check: CheckView): string => {
    const counted =
      check.status === "error" && check.total === 0 ? "" : `: ${ages(check.new, check.total - check.new)}`;
    const warnings = check.status === "passed" && check.total > 0 ? " (warnings)" : "";
    return asLines([`${check.tool} ${check.status}${counted}${warnings}`, check.output]);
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
    blameText(view),
    ...freshText,
    !hasNewFailures && testsText,
    floor && `coverage floor missed (${SINCE[floor.since]})${floor.uncovered ? `, uncovered: ${floor.uncovered}` : ""}`,
    ...stale.map(checkText),
    clean.length > 0 && `${clean.join(", ")} passed`,
    silencedText(view),
    view.message,
    view.next,
  ]);
}
