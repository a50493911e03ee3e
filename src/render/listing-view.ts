import { groupBy } from "../model/group-by.ts";
import type { ListedTest, TestRun } from "../model/results.ts";
import type { Status } from "../model/status.ts";
import { asLines, cut, indent, plain, plural } from "../model/text.ts";
import { budgetFor, compact, estimateTokens, firstThatFits, type Rendered, shrinking } from "./budget.ts";
import { failuresText } from "./failure-text.ts";
import { DETAIL, type Detail, type FailureView, viewFailure } from "./failure-view.ts";
import { eachAlone, groupByCause, MOST_LISTED } from "./groups.ts";

const MOST_NAMED = 200;
/** Tokens. */
const AIM_FOR_COUNTS = 400;

interface FileView {
  file: string;
  tests?: string[];
  suites?: { name: string; tests: string[] }[];
}

export interface ListingView {
  status: Status;
  framework?: string;
  total: number;
  errors: number;
  run?: string;
  message?: string;
  failures?: FailureView[];
  files?: FileView[];
  /** Tests per file, or when those are too many, per folder or for the largest files. */
  counts?: string[];
  next?: string;
}

type Contents = Pick<ListingView, "files" | "counts" | "next">;

function listingStatus(run: TestRun): Status {
  if (run.status === "passed") return "ok";
  return run.status === "no_tests" && run.listed.length === 0 ? "no_tests" : "error";
}

export function renderListing(run: TestRun, runId?: string): Rendered<ListingView> {
  const groups = run.failures.length > MOST_LISTED ? groupByCause(run.failures) : eachAlone(run.failures);
  const render = (contents: Contents, detail: Detail, most = MOST_LISTED): Rendered<ListingView> => {
    const failures = groups.slice(0, most).map((group) => viewFailure(group, detail));
    const data = compact({ ...summary(run, runId, 1000), failures, ...contents });
    return { data, text: listingText(data) };
  };
  function* candidates(): Generator<Rendered<ListingView>> {
    for (const contents of contentsFromFullToBrief(run.listed)) {
      yield render(contents, DETAIL.usual);
      yield render(contents, DETAIL.brief);
    }
    for (const most of shrinking(MOST_LISTED)) yield render({ next: PAGE_HINT }, DETAIL.brief, most);
  }
  return firstThatFits(candidates(), budgetFor());
}

export function wholeListing(run: TestRun, runId?: string): ListingView {
  const failures = eachAlone(run.failures).map((group) => viewFailure(group, DETAIL.whole));
  return compact({ ...summary(run, runId, Infinity), failures, files: tree(run.listed) });
}

const summary = (run: TestRun, runId: string | undefined, messageRoom: number): ListingView => ({
  status: listingStatus(run),
  framework: run.framework,
  total: run.listed.length,
  errors: run.counts.errors,
  run: runId,
  message: run.message && cut(run.message, messageRoom),
});

const PAGE_HINT = "Ids: details {id: FILE}, or narrow path.";

function* contentsFromFullToBrief(listed: readonly ListedTest[]): Generator<Contents> {
  if (listed.length <= MOST_NAMED) {
    const example = listed.find(({ suite }) => suite) ?? listed[0];
    yield { files: tree(listed), next: example && `An id for node_ids: ${example.id}` };
  }
  const deepest = listed.reduce((most, { file }) => Math.max(most, file.split("/").length), 1);
  const fits = (counts: string[]): boolean => estimateTokens(JSON.stringify(counts)) <= AIM_FOR_COUNTS;
  const lines = (counts: [string, number][]): string[] => counts.map(([name, count]) => `${name} ${count}`);
  for (let depth = deepest; depth > 0; depth--) {
    const counts = lines(countsAt(depth, listed));
    if ((depth === deepest || counts.length > 2) && fits(counts)) yield { counts, next: PAGE_HINT };
  }
  const largestFirst = countsAt(deepest, listed).sort((a, b) => b[1] - a[1]);
  for (const most of shrinking(Math.min(largestFirst.length, 60))) {
    const rest = largestFirst.slice(most);
    const others = `${plural(rest.length, "more file")} ${rest.reduce((sum, [, count]) => sum + count, 0)}`;
    const counts = [...lines(largestFirst.slice(0, most)), others];
    if (fits(counts)) yield { counts, next: PAGE_HINT };
  }
}

/** Tests per file, or per folder for the files that lie deeper than `depth`. */
function countsAt(depth: number, listed: readonly ListedTest[]): [string, number][] {
  const groups = groupBy(listed, ({ file }) => {
    const parts = file.split("/");
    return parts.length > depth ? `${parts.slice(0, depth).join("/")}/` : file;
  });
  return [...groups].map(([name, tests]) => [name, tests.length]);
}

function tree(listed: readonly ListedTest[]): FileView[] {
  return [...groupBy(listed, ({ file }) => file)].map(([file, inFile]) => {
    const bySuite = [...groupBy(inFile, ({ suite }) => suite)];
    const suites = bySuite.map(([name, tests]) => ({ name, tests: tests.map(({ leaf }) => leaf) }));
    return compact({ file, tests: suites.find(({ name }) => !name)?.tests, suites: suites.filter(({ name }) => name) });
  });
}

function listingText(view: ListingView): string {
  const errors = view.errors > 0 ? `, ${plural(view.errors, "error")}` : "";
  const fileText = ({ file, tests = [], suites = [] }: FileView): string => {
    const inSuites = suites.map(({ name, tests }) => `${name}\n${indent(tests.join("\n"))}`);
    return `${file}\n${indent([...tests, ...inSuites].join("\n"))}`;
  };
  const lines = [
    `${view.status}: ${plural(view.total, "test")}${errors} (${view.framework})`,
    view.message,
    ...failuresText(view.failures),
    ...(view.files ?? []).map(fileText),
    ...(view.counts ?? []),
    view.next,
  ];
  return plain(asLines(lines));
}
