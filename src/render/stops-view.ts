// The values at a place, as few and as short as the aim asks.

import { nameIn } from "../model/ids.ts";
import { failingFirst, type Hit, type Stop, type Values, type Visit } from "../model/inspection.ts";
import type { TestRun } from "../model/results.ts";
import { asLines, asWords, cut, indent, plural } from "../model/text.ts";
import { compact } from "./budget.ts";

export interface HitView {
  hit: number;
  /** Where the place was reached in several tests. */
  test?: string;
  variables?: Values;
  expressions?: Values;
}

export interface StopView {
  file: string;
  line: number;
  source: string;
  hits: number;
  note?: string;
  /** The variables and expressions that are alike in all the hits that are shown. */
  same?: Values;
  values?: HitView[];
}

export interface StopDetail {
  tests: number;
  first: number;
  last: number;
  variables: number;
  /** Characters of a variable's value, and of an expression's. */
  value: number;
  result: number;
}

const detail = (
  tests: number,
  first: number,
  last: number,
  variables: number,
  value: number,
  result: number,
): StopDetail => ({ tests, first, last, variables, value, result });

export const WHOLE_STOP = detail(Infinity, Infinity, 0, Infinity, Infinity, Infinity);
/** The fullest first. */
export const STOP_DETAILS = [
  detail(3, 5, 3, 30, 500, 1000),
  detail(3, 4, 2, 20, 200, 600),
  detail(2, 3, 2, 14, 120, 400),
  detail(2, 2, 2, 12, 80, 300),
  detail(1, 2, 2, 10, 60, 200),
  detail(1, 2, 1, 10, 44, 200),
  detail(1, 1, 1, 8, 44, 160),
  detail(1, 1, 1, 6, 30, 120),
  detail(1, 1, 1, 4, 30, 100),
  detail(1, 1, 1, 3, 30, 80),
];
/** For a reply with so many places or expressions that it would pass its budget. */
export const LEAST_STOP_DETAILS = [detail(1, 0, 1, 0, 0, 30), detail(0, 0, 0, 0, 0, 0)];

const sum = (visits: Visit[]): number => visits.reduce((total, { count }) => total + count, 0);

export function viewStop(stop: Stop, run: TestRun, detail: StopDetail): StopView {
  const inTests = stop.visits.filter(({ test }) => test !== undefined);
  // What ran on import would crowd out what the test did.
  const counted = inTests.length > 0 ? inTests : stop.visits;
  const visits = failingFirst(detail === WHOLE_STOP ? stop.visits : counted, run)
    .filter(({ hits }) => hits.length > 0)
    .slice(0, detail.tests);
  const isLabelled = run.tests.length > 1 || visits.length > 1;
  const shown = visits.flatMap(({ test, hits }) =>
    hits
      .filter((_, index) => index < detail.first || index >= hits.length - detail.last)
      .map((hit) => ({ ...hit, test })),
  );
  const names = [...new Set(shown.flatMap(({ variables }) => Object.keys(variables)))];
  const isSame = (name: string): boolean =>
    shown.length > 1 &&
    detail !== WHOLE_STOP &&
    shown.every(
      ({ variables, isBrief }) => variables[name] === shown[0]?.variables[name] || (isBrief && !(name in variables)),
    );
  const asked = Object.keys(shown[0]?.expressions ?? {});
  const isSameResult = (text: string): boolean =>
    shown.length > 1 &&
    detail !== WHOLE_STOP &&
    shown.every((hit) => hit.expressions[text] === shown[0]?.expressions[text]);
  const kept = mostTelling(names, stop.source, isSame).slice(0, detail.variables);
  const pick = (values: Values | undefined, wanted: string[], room: number): Values =>
    Object.fromEntries(
      wanted.flatMap((name) =>
        values && Object.hasOwn(values, name) ? [[cut(name, 100), cut(values[name] ?? "", room)]] : [],
      ),
    );
  const values = shown.map(({ number, test, variables, expressions }, index) =>
    compact({
      hit: number,
      test:
        isLabelled && (detail === WHOLE_STOP || test !== shown[index - 1]?.test)
          ? test && (detail === WHOLE_STOP ? test : cut(nameIn(test), 100))
          : undefined,
      expressions: pick(
        expressions,
        asked.filter((text) => !isSameResult(text)),
        detail.result,
      ),
      variables: pick(
        variables,
        kept.filter((name) => !isSame(name) && !(name in expressions)),
        detail.value,
      ),
    }),
  );
  const hidden = names.filter((name) => !kept.includes(name));
  return compact({
    ...{
      file: stop.file,
      line: stop.line,
      source: cut(stop.source, detail === WHOLE_STOP ? Infinity : 100),
      hits: sum(counted),
    },
    note: asWords([
      ...notesOn(stop, counted, visits, shown),
      hidden.length > 0 && detail.variables > 0 && `Also in scope: ${cut(hidden.join(", "), 80)}.`,
    ]),
    same: {
      ...pick(shown[0]?.variables, kept.filter(isSame), detail.value * 1.5),
      ...pick(shown[0]?.expressions, asked.filter(isSameResult), detail.result),
    },
    values,
  });
}

/** Those that the line names, then those that change. Their order is otherwise kept. */
function mostTelling(names: string[], source: string, isSame: (name: string) => boolean): string[] {
  const words = new Set(source.split(/[^\p{ID_Continue}$]+/u));
  const isWhole = (name: string): boolean => names.some((other) => other.startsWith(`${name}.`));
  const rank = (name: string): number =>
    isWhole(name) || /^(self|cls|this)$/.test(name)
      ? 3
      : name.includes(".") || words.has(name)
        ? 0
        : isSame(name)
          ? 2
          : 1;
  return names.toSorted((one, other) => rank(one) - rank(other));
}

function notesOn(
  { line, state, movedTo, visits: all }: Stop,
  counted: Visit[],
  visits: Visit[],
  shown: Hit[],
): (string | false)[] {
  if (!state)
    return ["The tests' process never loaded this file. It may use a built or installed copy, or a child process."];
  if (state === "unmapped") return ["This file ran as compiled code with no source map. Turn source maps on."];
  const outside = sum(all) - sum(counted);
  const unread = visits.find(({ count, hits }) => count > (hits.at(-1)?.number ?? 0));
  return [
    movedTo !== undefined &&
      (movedTo < line
        ? `These are the hits of the whole statement at line ${movedTo}. Line ${line} may not have run.`
        : `Read at line ${movedTo}.`),
    counted.length > 1 && `In ${counted.length} tests.`,
    counted.length > 0 && counted[0]?.test === undefined && "All outside the tests, as on import.",
    outside > 0 && `And ${outside} outside the tests.`,
    counted.some(({ isOpenEnded }) => isOpenEnded) && "There may be more hits: counting stopped.",
    unread !== undefined &&
      `To save time, hits after ${unread.hits.at(-1)?.number} were only counted. For the end, name a line after the loop.`,
    shown.some(({ isBrief }) => isBrief) && "To save time, late hits have only numbers and strings.",
  ];
}

const pairs = (values: Values = {}): string[] => Object.entries(values).map(([name, value]) => `${name} = ${value}`);

export function stopText({ file, line, source, hits, note, same, values = [] }: StopView): string {
  const hasOwnValues = values.some(({ variables, expressions }) => variables ?? expressions);
  const hitLines = values.flatMap(({ hit, test, variables, expressions }) => {
    const parts = [...pairs(expressions), ...pairs(variables)];
    return [
      test && hasOwnValues && `in ${test}:`,
      ...(hits === 1 ? parts : [parts.length > 0 && `#${hit} ${parts.join("; ")}`]),
    ];
  });
  const alike = same && `each: ${pairs(same).join("; ")}`;
  return asLines([`${file}:${line} ${source} (${plural(hits, "hit")})`, indent(asLines([...hitLines, alike, note]))]);
}
