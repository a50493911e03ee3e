// The culprits of a change, and what blame could not explain.

import type { Blame, ShownHunk, Unexplained } from "../model/blame.ts";
import { abbreviateId, splitId } from "../model/ids.ts";
import { asLines, asWords, cut, indent, plain, plural, some } from "../model/text.ts";
import { compact } from "./budget.ts";

export const MOST_CULPRITS = 8;
const MOST_LINES = 3;
const LONGEST_LINE = 120;
/** Of a long line, so much is kept before the first difference. */
const LEAD = 40;
const MORE = 'details {id: "culprits"}';

export interface CulpritView extends ShownHunk {
  mends: number;
  /** The hunks that have to be undone with it. */
  with?: string;
  tests?: string[];
}

export interface BlameView {
  culprits?: CulpritView[];
  /** What was not explained, or not tried. */
  blame?: string;
}

const placeOf = ({ file, line, end }: ShownHunk): string => `${file}:${line}${end ? `-${end}` : ""}`;

const REASONS: Record<Unexplained["why"], string> = {
  "not repeated": "did not fail in that way when rerun in a copy (flaky, or needs other tests or files)",
  flaky: "flaky, both passed and failed on the same code",
  "not mended": "no undoing that was tried made it pass",
  "out of time": "time ran out",
};

/** With `most` of `Infinity`, nothing is cut. */
export function viewBlame(blame: Blame | undefined, most: number): BlameView {
  if (!blame) return {};
  const isWhole = most === Infinity;
  const shown = new Set<string>();
  const simplestFirst = blame.mendings.toSorted((a, b) => a.hunks.length - b.hunks.length);
  const all = simplestFirst.flatMap(({ hunks, tests }) =>
    hunks.map((hunk) => {
      const others = hunks.filter((each) => each !== hunk).map(placeOf);
      const { old, new: now, ...place } = isWhole ? hunk : shortened(hunk);
      const together = some(others, isWhole ? Infinity : 3);
      // A hunk may be a culprit both alone and with others.
      const lines = shown.has(JSON.stringify(hunk)) ? {} : { old, new: now };
      shown.add(JSON.stringify(hunk));
      return compact({ ...place, mends: tests.length, with: together, ...lines, tests: isWhole ? tests : [] });
    }),
  );
  const { unexplained, untried, note, mendings } = blame;
  const tried = [...mendings, ...unexplained].reduce((sum, { tests }) => sum + tests.length, 0);
  const lines = [
    all.length > most && `${plural(all.length - most, "more culprit")}: ${MORE}.`,
    ...unexplained.map((each) => unexplainedText(each, most)),
    Boolean(untried) && tried > 0 && `Blame reran a sample: ${tried} of the ${tried + (untried ?? 0)} failing tests.`,
    note && `${tried > 0 ? "Blame" : "No blame"}: ${(isWhole ? note : cut(note, 300)).replace(/\.?$/, ".")}`,
  ];
  return compact({ culprits: all.slice(0, most), blame: plain(asLines(lines)) });
}

function unexplainedText({ why, tests, suspects = [] }: Unexplained, most: number): string {
  const named = most === Infinity ? some(tests, most) : some(tests.map(abbreviateId), Math.min(most, 2));
  const left = `Still suspect: ${some(suspects.map(placeOf), most)}${suspects.length > most ? ` (${MORE})` : ""}.`;
  return asWords([`No culprit for ${named}: ${REASONS[why]}.`, suspects.length > 0 && left]);
}

function shortened(hunk: ShownHunk): ShownHunk {
  const [old = [], now = []] = [hunk.old, hunk.new].map((text) => text?.split("\n") ?? []);
  const shown = [old, now].flatMap((lines) => lines.slice(0, MOST_LINES)).filter((line) => line.trim());
  const margin = Math.min(...shown.map((line) => line.search(/\S/)));
  const side = (lines: string[], others: string[]): string | undefined => {
    const kept = lines
      .slice(0, MOST_LINES)
      .map((line, at) => aroundDifference(line.slice(margin), others[at]?.slice(margin)));
    const more = lines.length > MOST_LINES ? [`… ${plural(lines.length - MOST_LINES, "more line")}`] : [];
    return [...kept, ...more].join("\n") || undefined;
  };
  return { ...hunk, old: side(old, now), new: side(now, old) };
}

function aroundDifference(line: string, other = ""): string {
  let same = 0;
  while (same < line.length && line[same] === other[same]) same++;
  const isFar = same > LONGEST_LINE - LEAD && line !== other;
  return cut(isFar ? `…${line.slice(same - LEAD).toWellFormed()}` : line, LONGEST_LINE);
}

function culpritText({ mends, with: others, what, old, new: now, tests = [], ...hunk }: CulpritView): string {
  const marked = (mark: string, text?: string): string | undefined => text?.replace(/^/gm, `  ${mark} `);
  const undoing = others ? `undoing it together with ${others}` : "undoing it";
  return asLines([
    `Culprit ${placeOf(hunk)}${what ? ` (${what})` : ""}: ${undoing} mends ${plural(mends, "test")}`,
    marked("-", old),
    marked("+", now),
    ...tests.map((id) => indent(`mends ${id}`)),
  ]);
}

export const blameText = ({ culprits = [], blame }: BlameView): string =>
  asLines([...culprits.map(culpritText), blame]);

/** For `details`: all of it, or what concerns a test or a file. */
export function blameDetails(blame: Blame | undefined, id: string | undefined): string | undefined {
  if (!blame || !id || id === "culprits" || id === "blame") return blameText(viewBlame(blame, Infinity)) || undefined;
  const isAbout = ({ tests, hunks = [] }: { tests: string[]; hunks?: ShownHunk[] }): boolean =>
    tests.some((test) => test === id || splitId(test).file === id) || hunks.some(({ file }) => file === id);
  const about = { mendings: blame.mendings.filter(isAbout), unexplained: blame.unexplained.filter(isAbout) };
  return blameText(viewBlame(about, Infinity)) || undefined;
}
