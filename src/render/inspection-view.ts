import { abbreviateId, isWithin } from "../model/ids.ts";
import { type CallTree, failingFirst, type InspectedRun } from "../model/inspection.ts";
import type { Failure } from "../model/results.ts";
import { asLines, asWords, firstLine, joinLines, plain, plural } from "../model/text.ts";
import { budgetFor, compact, estimateTokens, firstThatFits, type Rendered, shrinking, sizeOf } from "./budget.ts";
import { ALL_ROOM, callsNamed, FoldedTree, type Room } from "./call-tree.ts";
import { type RunView, renderRun, runText, wholeRun } from "./run-view.ts";
import { LEAST_STOP_DETAILS, STOP_DETAILS, type StopView, stopText, viewStop, WHOLE_STOP } from "./stops-view.ts";

/** Tokens for a whole reply with one place, for each further place or expression, and with a call tree. */
const AIM = { place: 280, morePlace: 200, expression: 70, tree: 740 };
/** Characters. The failure has been read before, so it gets little. */
const ROOM_FOR_TESTS = 1500;
/** A tree that is to be cut shows more calls with shorter values. */
const ROOMS: Room[] = [
  { argument: 150, result: 200 },
  { argument: 70, result: 100 },
];
const USUAL_ROOM: Room = { argument: 44, result: 60 };
const MOST_LINES = 60;
const NO_CALLS =
  "No call of the project's functions was seen in a test. Calls while a file loads, in a child process or in installed code are not followed.";

interface Findings {
  stops?: StopView[];
  /** The test that made the calls, where several ran. */
  calls_in?: string;
  calls?: string[];
  next?: string;
}

export function renderInspection(run: InspectedRun, runId: string | undefined): Rendered<RunView & Findings> {
  const isBrief = run.failures.every(({ phase }) => phase !== "load");
  const failures = run.failures.map((each) => ({ ...each, message: gistOf(each) }));
  const tests = renderRun(isBrief ? { ...run, failures } : run, {
    runId,
    verbosity: isBrief ? -1 : 0,
    budget: run.status === "failed" && isBrief ? ROOM_FOR_TESTS : budgetFor() / 2,
  });
  if (run.counts.total === 0 && run.status !== "timeout" && run.status !== "crashed") return tests;
  const { next, deselected, ...outcome } = tests.data;
  const reply = (findings: Findings): Rendered<RunView & Findings> => ({
    data: compact({ ...outcome, ...findings }),
    text: plain(asLines([runText(outcome, run.seconds), findingsText(findings)])),
  });
  const { stops } = run.inspection;
  const more = (what: string): string | undefined => runId && what;
  const { aim, candidates, least = [] } = stops.length > 0 ? stopCandidates(run, more) : treeCandidates(run, more);
  // What else there is to say, such as why the run timed out, does not count against the aim.
  const extra = estimateTokens(JSON.stringify([outcome.message, outcome.failures?.slice(1)]));
  let last: Findings = {};
  for (last of candidates) {
    const candidate = reply(last);
    if (sizeOf(candidate) <= budgetFor() && estimateTokens(JSON.stringify(candidate.data)) <= aim + extra)
      return candidate;
  }
  return firstThatFits([last, ...least, { next: more("All of it: details.") }].map(reply), budgetFor());
}

/** Python's first line has the values. A JavaScript matcher may put them on lines of their own. */
const gistOf = ({ file, message }: Failure): string =>
  file.endsWith(".py") ? firstLine(message) : message.replace(/\s*\n\s*/g, " ");

interface Candidates {
  aim: number;
  /** The fullest first. */
  candidates: Iterable<Findings>;
  least?: Findings[];
}

type More = (what: string) => string | undefined;

function stopCandidates(run: InspectedRun, more: More): Candidates {
  const { stops } = run.inspection;
  const hits = stops.flatMap(({ visits }) => visits).flatMap((visit) => visit.hits);
  const view = (detail: typeof WHOLE_STOP): Findings => {
    const views = stops.map((stop) => viewStop(stop, run, detail));
    const isCut =
      views.flatMap(({ values }) => values ?? []).length < hits.length ||
      /…"|Also in scope/.test(JSON.stringify(views));
    return { stops: views, next: isCut ? more("All hits and values: details.") : undefined };
  };
  const expressions = Object.keys(hits[0]?.expressions ?? {}).length;
  const aim =
    AIM.place + AIM.morePlace * (stops.length - 1) + AIM.expression * Math.max(expressions * stops.length - 1, 0);
  return { aim, candidates: STOP_DETAILS.map(view), least: LEAST_STOP_DETAILS.map(view) };
}

function treeCandidates(run: InspectedRun, more: More): Candidates {
  const [tree, ...others] = failingFirst(run.inspection.trees, run);
  if (!tree) return { aim: AIM.tree, candidates: [{ calls: [NO_CALLS] }] };
  const folded = new FoldedTree(
    tree,
    run.failures.find(({ id }) => id === tree.test),
  );
  const view = (count: number, room: Room): Findings => ({
    calls_in: run.tests.length > 1 ? abbreviateId(tree.test) : undefined,
    calls: folded.lines(count, room),
    next: asWords([
      "Inside a function: inspect with at.",
      more(
        others.length > 0
          ? `More calls, and ${plural(others.length, "more test")}: details {id: FUNCTION or TEST}.`
          : "More: details {id: FUNCTION}.",
      ),
    ]),
  });
  function* candidates(): Generator<Findings> {
    if (folded.size <= MOST_LINES) for (const room of ROOMS) yield view(folded.size, room);
    for (let count = Math.min(folded.size, MOST_LINES); count > 0; count--) yield view(count, USUAL_ROOM);
  }
  return { aim: AIM.tree, candidates: candidates(), least: [...shrinking(1)].map((count) => view(count, USUAL_ROOM)) };
}

const findingsText = ({ stops = [], calls_in, calls, next }: Findings): string =>
  asLines([...stops.map(stopText), calls && (calls_in ? `calls in ${calls_in}:` : "calls:"), ...(calls ?? []), next]);

const wholeTree = (tree: CallTree): string[] => new FoldedTree(tree).lines(Infinity, ALL_ROOM);

export function wholeInspection(run: InspectedRun, runId: string | undefined): object {
  const { stops, trees } = run.inspection;
  return compact({
    ...wholeRun(run, { runId }),
    stops: stops.map((stop) => viewStop(stop, run, WHOLE_STOP)),
    calls: failingFirst(trees, run).flatMap((tree) => [
      ...(trees.length > 1 ? [`in ${tree.test}:`] : []),
      ...wholeTree(tree),
    ]),
  });
}

/** For `details`: all that was seen, or only in the tests, at the file or place, or of the function that `id` names. */
export function inspectionDetails(run: InspectedRun, id?: string): string | undefined {
  const isWanted = ({ test = "" }: { test?: string }): boolean =>
    !id || isWithin(test, id) || abbreviateId(test) === id;
  const stops = run.inspection.stops.flatMap((stop) => {
    const visits = id === stop.file || id === `${stop.file}:${stop.line}` ? stop.visits : stop.visits.filter(isWanted);
    return id && visits.length === 0 ? [] : stopText(viewStop({ ...stop, visits }, run, WHOLE_STOP));
  });
  const calls = failingFirst(run.inspection.trees, run).flatMap((tree) =>
    isWanted(tree) ? [`calls in ${tree.test}:`, ...wholeTree(tree)] : callsNamed(tree, id ?? ""),
  );
  return joinLines(...stops, calls.join("\n"));
}
