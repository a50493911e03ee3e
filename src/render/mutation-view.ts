import { groupBy } from "../model/group-by.ts";
import { abbreviateId, functionOf, isWithin } from "../model/ids.ts";
import {
  type Fate,
  type MutantResult,
  type Mutation,
  type ShownMutant,
  statusOfMutation,
  type UncoveredLines,
  withFate,
} from "../model/mutants/result.ts";
import type { RunStatus } from "../model/status.ts";
import { asLines, asWords, cut, joinLines, plain, plural } from "../model/text.ts";
import { budgetFor, compact, estimateTokens, firstThatFits, type Rendered, sizeOf } from "./budget.ts";
import { rangesText } from "./coverage-view.ts";
import { failuresText } from "./failure-text.ts";
import type { FailureView } from "./failure-view.ts";
import { renderRun } from "./run-view.ts";

/** Tokens for a whole reply. */
const AIM = 385;
/** Characters. */
const ROOM_FOR_FAILURES = 1500;
const NOTHING_TO_MUTATE = "Tests run the changed lines, which have nothing to mutate.";
const EXCUSING = "Add tests. Where none could tell, comment the line: pragma: no mutate.";
const TESTS_FAIL = "The tests do not pass without a mutant, so no mutant was tried. Mend them first.";

/** How much of each list a reply shows, and of each survivor's line. */
interface Room {
  survivors: number;
  source: number;
  files: number;
  ranges: number;
  tests: number;
}

const ROOMS: Room[] = [
  { survivors: 7, source: 120, files: 5, ranges: 8, tests: 5 },
  { survivors: 7, source: 70, files: 3, ranges: 6, tests: 2 },
  ...[6, 5, 4, 3, 1].map((survivors) => ({ survivors, source: 70, files: 2, ranges: 5, tests: 1 })),
];
const ALL_ROOM: Room = { survivors: Infinity, source: Infinity, files: Infinity, ranges: Infinity, tests: Infinity };

interface MutationView {
  status: RunStatus;
  tried: number;
  noticed: number;
  /** Of those noticed. */
  hung?: number;
  untried?: number;
  excused?: number;
  survivors?: ShownMutant[];
  uncovered?: { file: string; lines: string }[];
  passes_at_base?: string[];
  failures?: FailureView[];
  message?: string;
  run?: string;
  next?: string;
}

export function renderMutation(mutation: Mutation, runId: string | undefined): Rendered<MutationView> {
  const replies = ROOMS.map((room) => {
    const data = view(mutation, room, runId);
    return { data, text: plain(textOf(data, mutation)) };
  });
  const isSmall = (reply: Rendered): boolean =>
    estimateTokens(JSON.stringify(reply.data)) <= AIM && sizeOf(reply) <= budgetFor();
  return replies.find(isSmall) ?? firstThatFits(replies.slice(-2), budgetFor());
}

/** With every mutant, and the edit that makes it. */
export const wholeMutation = (mutation: Mutation, runId: string | undefined): object =>
  compact({
    ...view(mutation, ALL_ROOM, runId),
    passes_at_base: mutation.passesAtBase,
    mutants: mutation.mutants,
    seconds: mutation.seconds,
  });

function view(mutation: Mutation, room: Room, run: string | undefined): MutationView {
  const { uncovered, failing, notes, excused } = mutation;
  const survivors = withFate(mutation, "survived");
  const [noticed, untried] = [withFate(mutation, "noticed", "hung").length, withFate(mutation, "untried").length];
  const atBase = foldedTests(mutation.passesAtBase);
  const tests = failing && renderRun(failing, { budget: ROOM_FOR_FAILURES }).data;
  const beyond = (count: number, most: number, noun: string): string[] =>
    count > most ? [plural(count - most, noun)] : [];
  const more = [
    ...beyond(survivors.length, room.survivors, "survivor"),
    ...beyond(uncovered.length, room.files, "uncovered file"),
    ...beyond(atBase.length, room.tests, "test"),
  ];
  const invalid = withFate(mutation, "invalid").length;
  const isBare = statusOfMutation(mutation) === "passed" && mutation.mutants.length === 0 && notes.length === 0;
  return compact({
    status: statusOfMutation(mutation),
    ...{
      tried: noticed + survivors.length,
      noticed,
      hung: withFate(mutation, "hung").length || undefined,
      untried: untried || undefined,
      excused: excused || undefined,
    },
    survivors: spread(survivors, room.survivors).map(({ file, line, source, change }) => ({
      ...{ file, line, source: cut(source, room.source), change },
    })),
    uncovered: uncovered
      .toSorted((a, b) => b.count - a.count)
      .slice(0, room.files)
      .map((each) => ({ file: each.file, lines: linesText(each, room.ranges) })),
    passes_at_base: atBase.slice(0, room.tests).map(abbreviateId),
    failures: tests?.failures,
    message: joinLines(
      failing?.failures.length && TESTS_FAIL,
      tests?.message,
      invalid && `Not counted: ${plural(invalid, "mutant")} that did not compile.`,
      isBare && NOTHING_TO_MUTATE,
      ...notes,
    ),
    run,
    next: asWords([
      survivors.length > 0 && EXCUSING,
      untried > 0 && "Time ran out: call again to go on.",
      more.length > 0 && `Not shown: ${more.join(", ")}. See details.`,
    ]),
  });
}

/** Neighbouring survivors often have one cause, so where not all fit, those far from one that is shown go first. */
function spread(survivors: readonly MutantResult[], most: number): MutantResult[] {
  const shown = new Set<MutantResult>();
  for (const distance of [Infinity, 15, 3, 0])
    for (const each of survivors) {
      const isNear = [...shown].some(({ file, line }) => file === each.file && Math.abs(line - each.line) <= distance);
      if (shown.size < most && !isNear) shown.add(each);
    }
  return survivors.filter((each) => shown.has(each));
}

/** Several cases of one parametrised test stand as one. */
const foldedTests = (ids: readonly string[]): string[] =>
  [...groupBy(ids, functionOf)].map(([test, [first = test, ...others]]) =>
    others.length > 0 ? `${test} (${others.length + 1} cases)` : first,
  );

const linesText = ({ ranges }: UncoveredLines, most = Infinity): string =>
  rangesText(ranges.slice(0, most)) + (ranges.length > most ? ",…" : "");

const mutantText = ({ file, line, source, change }: ShownMutant): string => `${file}:${line} ${source}\n  ${change}`;

function textOf(data: MutationView, mutation: Mutation): string {
  const { status, tried, noticed, untried, excused, survivors = [], uncovered = [], passes_at_base = [] } = data;
  const unrun = mutation.uncovered.reduce((sum, { count }) => sum + count, 0);
  const counts = [
    tried > 0 ? `tests noticed ${noticed} of ${plural(tried, "mutant")}` : "no mutant tried",
    data.hung && `${data.hung} of them by a hang`,
    untried && `${untried} untried`,
    unrun && `${plural(unrun, "changed line")} not run`,
    excused && `${plural(excused, "line")} excused`,
  ];
  return asLines([
    `${status}: ${counts.filter(Boolean).join(", ")} (${mutation.seconds.toFixed(1)}s)`,
    survivors.length > 0 && "No test fails with these changes:",
    ...survivors.map(mutantText),
    uncovered.length > 0 && `No test runs: ${uncovered.map(({ file, lines }) => `${file}:${lines}`).join(" ")}`,
    passes_at_base.length > 0 && `New tests that also pass without your change: ${passes_at_base.join(", ")}`,
    data.message,
    ...failuresText(data.failures),
    data.next,
  ]);
}

const FATES: Record<Fate, string> = {
  survived: "Survivors",
  untried: "Not tried, for lack of time",
  noticed: "Noticed",
  hung: "Noticed, by a hang",
  invalid: "Not counted, since they do not compile",
  skipped: "Not tried, since their line has a survivor",
};

/** For `details`: everything, or only what concerns the file, place or test that `id` names. */
export function mutationDetails(mutation: Mutation, id?: string): string | undefined {
  const isAbout = (...names: (string | undefined)[]): boolean =>
    !id || names.some((each) => each && isWithin(each, id));
  const section = (heading: string, lines: string[]): string | false =>
    lines.length > 0 && `${heading}:\n${lines.join("\n")}`;
  const [survivors, ...others] = Object.entries(FATES).map(([fate, heading]) =>
    section(
      heading,
      withFate(mutation, fate as Fate)
        .filter(({ file, line, test }) => isAbout(file, `${file}:${line}`, test))
        .map((each) => mutantText(each) + (each.test ? ` (${fate === "survived" ? "run by " : ""}${each.test})` : "")),
    ),
  );
  const uncovered = mutation.uncovered.filter(({ file }) => isAbout(file));
  return joinLines(
    survivors,
    section(
      "Changed lines that no test runs",
      uncovered.map((each) => `${each.file}:${linesText(each)}`),
    ),
    section(
      "New tests that also pass on the base's code",
      mutation.passesAtBase.filter((each) => isAbout(each)),
    ),
    ...others,
    ...(id ? [] : mutation.notes),
  );
}
