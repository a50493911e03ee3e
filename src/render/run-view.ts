import { MOST_TESTS_WITH_OUTPUT, type SnapshotCounts } from "../../protocol/events.ts";
import { abbreviateId } from "../model/ids.ts";
import type { Counts, SuiteSummary, TestRun } from "../model/results.ts";
import { isGreen, type RunStatus } from "../model/status.ts";
import { asLines, asWords, cut, firstLine, indent, plain, plural, type Size, tail } from "../model/text.ts";
import { budgetFor, compact, estimateTokens, firstThatFits, type Rendered, shrinking, sizeOf } from "./budget.ts";
import { failuresText } from "./failure-text.ts";
import { DETAIL, type Detail, type FailureView, LONE_DETAILS, viewFailure } from "./failure-view.ts";
import { choose, eachAlone, type Group, groupByCause, MOST_LISTED } from "./groups.ts";

type ShownCounts = Pick<Counts, "passed" | "failed" | "skipped" | "errors" | "total"> & Partial<Counts>;

type SuiteView = { path: string; framework: string; command?: string; status: RunStatus } & Partial<Counts>;

export interface RunView extends ShownCounts {
  status: RunStatus;
  framework?: string;
  exit_code?: number;
  run?: string;
  message?: string;
  suites?: SuiteView[];
  /** Of a shuffled run that is not green. */
  seed?: number | string;
  snapshots?: SnapshotCounts;
  failures?: FailureView[];
  flaky_tests?: { id: string; message: string }[];
  /** Every test's outcome, at verbosity 2. */
  outcomes?: string[];
  /** What the tests that did not fail printed. */
  printed?: { id: string; output: string }[];
  output?: string;
  next?: string;
}

export interface RunViewOptions {
  runId?: string;
  verbosity?: number;
  showCapture?: boolean;
  /** List every test's outcome, as verbosity 2 does. */
  listsTests?: boolean;
  /** Adds fields to the JSON form before it is measured. */
  extend?(view: RunView): RunView;
  /** Characters, when the reply has other things to hold too. */
  budget?: number;
}

/** Of many groups, this many get more than a line. */
const EXPLAINED_GROUPS = 3;
/** Tokens. */
const AIM_FOR_ONE_FAILURE = 280;
/** Characters. */
const AIM_FOR_ONE_CAUSE = 1200;
const MOST_GROUPS = 30;
const LADDER: Detail[] = [DETAIL.roomy, DETAIL.usual, DETAIL.tight, DETAIL.brief];
const CAPTURE_CHARACTERS = [5000, 2500, 1200, 500, 200];

export function renderRun(run: TestRun, options: RunViewOptions = {}): Rendered<RunView> {
  return firstThatFits(candidates(run, options), options.budget ?? budgetFor(options.verbosity));
}

/** The result's fields with nothing grouped or cut. */
export function wholeRun(run: TestRun, options: RunViewOptions): RunView & { seconds: number } {
  const failures = eachAlone(run.failures).map((group) => viewFailure(group, DETAIL.whole));
  if (options.showCapture === false) for (const failure of failures) failure.output = undefined;
  const outcomes = (options.verbosity ?? 0) >= 2 ? outcomeLines(run, Infinity) : undefined;
  return compact({
    ...summary(run, options, Infinity, Infinity),
    failures,
    outcomes,
    printed: printedBy(run, DETAIL.whole.output),
    seconds: Number(run.seconds.toFixed(2)),
  });
}

function* candidates(run: TestRun, options: RunViewOptions): Generator<Rendered<RunView>> {
  const { verbosity = 0, showCapture } = options;
  const grouped = run.failures.length > MOST_LISTED;
  const groups = grouped ? groupByCause(run.failures) : eachAlone(run.failures);

  const attempt = (
    detail: Detail,
    most: number,
    { outcomes = 0, room = 2000, explained = EXPLAINED_GROUPS } = {},
  ): Rendered<RunView> => {
    const shown = choose(groups, most);
    const failures = shown.map((group, rank) => {
      const isMinor = grouped && rank >= explained && verbosity <= 0 && detail !== DETAIL.bare;
      return viewFailure(group, isMinor ? DETAIL.brief : detail);
    });
    const isInRunnersOutput =
      run.failures.length > 0
        ? run.failures.every(({ output }) => !output)
        : run.tests.length <= MOST_TESTS_WITH_OUTPUT && run.suites.some(({ uncaptured }) => uncaptured);
    const data = compact({
      ...summary(run, options, room, room / 200),
      failures,
      outcomes: outcomeLines(run, outcomes),
      printed: printedBy(run, detail.output),
      output: showCapture && isInRunnersOutput && detail.output.lines > 0 ? tail(run.output, detail.output) : undefined,
      next: nextCall(run, groups, shown, options.runId),
    });
    return { data: options.extend?.(data) ?? data, text: runText(data, run.seconds) };
  };

  const most = verbosity > 0 ? groups.length : Math.min(groups.length, MOST_GROUPS);
  const ladder = verbosity <= -2 ? [DETAIL.bare] : LADDER.slice(verbosity > 0 ? 0 : verbosity < 0 ? 3 : 1);
  if (verbosity === 0 && run.failures.length === 1) {
    const isInAim = (detail: Detail): boolean =>
      estimateTokens(JSON.stringify(attempt(detail, 1).data)) <= AIM_FOR_ONE_FAILURE;
    ladder.unshift(...LONE_DETAILS.filter((detail) => detail === LONE_DETAILS.at(-1) || isInAim(detail)));
  }
  const details = ladder.flatMap((detail) => {
    if (showCapture === undefined) return detail;
    const sizes = showCapture ? CAPTURE_CHARACTERS : [0];
    return sizes.map((characters): Detail => ({ ...detail, output: { characters, lines: characters / 10 } }));
  });
  const manageable = Math.min(most, 200);
  if ((verbosity >= 2 || options.listsTests) && details[0]) {
    for (const outcomes of shrinking(Math.min(run.tests.length, 600)))
      yield attempt(details[0], manageable, { outcomes });
  }
  // Past the size to aim for, a reply that already points at an origin drops what surrounds it.
  const [first] = groups;
  const hasMainOrigin = grouped && first?.example.origin && first.members.length > run.failures.length / 2;
  if (hasMainOrigin && verbosity === 0 && !showCapture && details[0]) {
    const full = attempt(details[0], manageable);
    if (sizeOf(full) > AIM_FOR_ONE_CAUSE)
      yield attempt({ ...details[0], originOnly: true, frames: 1 }, manageable, { explained: 1 });
  }
  for (const detail of details) yield attempt(detail, manageable);
  for (const count of shrinking(manageable)) yield attempt(ladder.at(-1) ?? DETAIL.brief, count, { room: 1000 });
  yield attempt(DETAIL.bare, 0, { room: 200 });
}

function summary(run: TestRun, { runId }: RunViewOptions, messageRoom: number, most: number): RunView {
  const { passed, failed, skipped, errors, total } = run.counts;
  const flaky = run.flaky
    .slice(0, most)
    .map(({ id, message }) => ({ id: abbreviateId(id), message: cut(firstLine(message), 140) }));
  const notGreenFirst = run.suites.toSorted((a, b) => Number(a.status === "passed") - Number(b.status === "passed"));
  return {
    status: run.status,
    framework: run.framework,
    ...{ passed, failed, skipped, errors, total },
    ...nonZero(run.counts),
    exit_code: run.exitCode,
    run: runId,
    message: run.message && cut(run.message, messageRoom),
    suites: run.suites.length > 1 ? notGreenFirst.slice(0, most * 3).map(viewSuite) : undefined,
    seed: seedOf(run)?.value,
    snapshots: snapshotsOf(run),
    flaky_tests: flaky,
  };
}

const seedOf = ({ suites }: TestRun): SuiteSummary["seed"] =>
  suites.find(({ seed, status }) => seed && !isGreen(status))?.seed;

function snapshotsOf({ suites }: TestRun): SnapshotCounts {
  const sum = (name: keyof SnapshotCounts): number | undefined =>
    suites.reduce((total, { snapshots }) => total + (snapshots?.[name] ?? 0), 0) || undefined;
  const names = ["written", "updated", "obsolete", "removed"] as const;
  return compact(Object.fromEntries(names.map((name) => [name, sum(name)])));
}

function printedBy({ tests }: TestRun, size: Size): RunView["printed"] {
  if (tests.length > MOST_TESTS_WITH_OUTPUT || size.lines === 0) return undefined;
  return tests.flatMap(({ id, output }) => (output ? { id: abbreviateId(id), output: tail(output, size) } : []));
}

const nonZero = (counts: Counts): Partial<Counts> =>
  Object.fromEntries(Object.entries(counts).filter(([, count]) => count > 0));

const viewSuite = ({ folder, framework, command, status, counts }: SuiteSummary): SuiteView => ({
  path: folder,
  framework,
  ...(command && { command }),
  status,
  ...nonZero(counts),
});

function outcomeLines({ tests }: TestRun, most: number): string[] {
  const lines = tests.slice(0, most).map(({ id, outcome }) => `${outcome} ${abbreviateId(id)}`);
  return most > 0 && tests.length > most ? [...lines, `and ${tests.length - most} more: details {id: FILE}`] : lines;
}

function nextCall(run: TestRun, groups: Group[], shown: Group[], runId: string | undefined): string | undefined {
  if (isGreen(run.status)) return undefined;
  if (run.status === "running") return collectCall(runId);
  const hidden = run.failures.length - shown.reduce((sum, group) => sum + group.members.length, 0);
  const leftOut =
    hidden > 0 && `Not shown: ${plural(hidden, "failure")} of ${plural(groups.length - shown.length, "more cause")}.`;
  const hasMoreOutput = !(run.message ?? "").includes(run.output);
  const more = runId && (run.failures.length > 0 ? "More: details {id}." : hasMoreOutput && "Runner output: details.");
  const rerun = run.failures.length > 0 && run.status === "failed" && "Rerun: last_failed.";

  const flag = seedOf(run)?.flag;
  const sameOrder = flag && `Same order: args ["${cut(flag, 100)}"].`;
  return asWords([leftOut, more, needsValues(run, shown) && SEE_VALUES, rerun, sameOrder]);
}

export const SEE_VALUES = "Values: inspect {node_ids}.";
const TEST_FOLDER = /(^|\/)(tests?|__tests__|spec)\//;

/** A failure that ends in the test or its helpers does not show where the wrong value came from. */
function needsValues({ suites }: TestRun, [first]: Group[]): boolean {
  const { file, origin, phase, at } = first?.example ?? {};
  const endsInTest = at && (!origin || origin.file === file || TEST_FOLDER.test(origin.file)) && phase !== "load";
  return Boolean(endsInTest) && suites.every(({ status, isInspectable }) => isInspectable || isGreen(status));
}

export const collectCall = (runId?: string): string | undefined =>
  runId && `It goes on. Collect it: details {run: "${runId}", wait: true}.`;

export function countsText(counts: Partial<Counts>): string {
  const order = [
    "failed",
    "errors",
    "passed",
    "flaky",
    "skipped",
    "xfailed",
    "xpassed",
    "unaffected",
    "deselected",
  ] as const;
  const parts = order.flatMap((name) => {
    const count = counts[name];
    return count ? (name === "errors" ? plural(count, "error") : `${count} ${name}`) : [];
  });
  return parts.join(", ") || "no tests ran";
}

function snapshotsText(snapshots: SnapshotCounts = {}): string | undefined {
  const parts = Object.entries(snapshots).map(([what, count]) => `${count} ${what}`);
  return parts.length > 0 ? `snapshots: ${parts.join(", ")}` : undefined;
}

export function runText(view: RunView, seconds: number): string {
  const about = [
    view.framework,
    seconds > 0 && `${seconds.toFixed(1)}s`,
    view.seed !== undefined && `seed ${view.seed}`,
    view.status !== "passed" && view.run && `run ${view.run}`,
  ];
  const counts =
    view.total === 0 && /running|timeout|crashed/.test(view.status) ? "no test finished" : countsText(view);
  const lines = [
    `${view.status}: ${counts}${about.some(Boolean) ? ` (${about.filter(Boolean).join(", ")})` : ""}`,
    ...(view.suites ?? []).map(
      (suite) => `  ${suite.path} (${suite.command ?? suite.framework}) ${suite.status}: ${countsText(suite)}`,
    ),
    view.message,
    snapshotsText(view.snapshots),
    ...failuresText(view.failures),
    ...(view.flaky_tests ?? []).map(({ id, message }) => `flaky: ${id}\n  ${message}`),
    ...(view.outcomes ?? []),
    ...(view.printed ?? []).map(({ id, output }) => `${id} printed:\n${indent(output)}`),
    view.output && `output: ${view.output}`,
    view.next,
  ];
  return plain(asLines(lines));
}
