import type { Cause, Frame } from "../../protocol/events.ts";
import { placeOf, projectFrames } from "../model/failures.ts";
import { abbreviateId } from "../model/ids.ts";
import type { Failure, Since } from "../model/results.ts";
import { cut, firstLine, head, type Size, tail } from "../model/text.ts";
import { compact } from "./budget.ts";
import { differingPart } from "./diff.ts";
import { type Group, swallowedIn } from "./groups.ts";

type Values = Record<string, string>;

export interface FailureView {
  id: string;
  file: string;
  line?: number;
  project?: string;
  phase?: string;
  since?: Since;
  /** For a group: how many failures, in how many files. The other fields are those of one of them. */
  count?: number;
  files?: number;
  message?: string;
  source?: string;
  values?: Values;
  origin?: string;
  origin_source?: string;
  origin_values?: Values;
  stack?: string[];
  causes?: string[];
  diff?: string;
  output?: string;
  /** Files that the runner saved, such as a trace or a screenshot. */
  attachments?: string[];
}

/** How much of a failure to show. A zero leaves the part out. */
export interface Detail {
  message: Size;
  diff: Size;
  output: Size;
  /** Characters of a source line, and of a value. */
  source: number;
  value: number;
  /** The origin's named values are shown, and its other variables as far as this many in all. */
  originValues?: number;
  /** Where the error arose elsewhere, leave out what the test's own line says. */
  originOnly?: boolean;
  frames: number;
  causes: number;
}

const size = (characters: number, lines: number): Size => ({ characters, lines });
const NOTHING = size(0, 0);
const ALL = size(Infinity, Infinity);

export const DETAIL = {
  whole: {
    message: ALL,
    diff: ALL,
    output: ALL,
    source: Infinity,
    value: Infinity,
    originValues: Infinity,
    frames: Infinity,
    causes: Infinity,
  },
  roomy: {
    message: size(2500, 40),
    diff: size(4000, 80),
    output: size(2000, 30),
    source: 500,
    value: 400,
    originValues: 6,
    frames: 10,
    causes: 12,
  },
  usual: {
    message: size(600, 10),
    diff: size(900, 20),
    output: size(300, 5),
    source: 200,
    value: 120,
    frames: 3,
    causes: 6,
  },
  tight: { message: size(240, 4), diff: size(240, 6), output: NOTHING, source: 120, value: 0, frames: 0, causes: 3 },
  brief: { message: size(140, 1), diff: NOTHING, output: NOTHING, source: 0, value: 0, frames: 0, causes: 0 },
  bare: { message: NOTHING, diff: NOTHING, output: NOTHING, source: 0, value: 0, frames: 0, causes: 0 },
} satisfies Record<string, Detail>;

/** For a run's only failure, the fullest first. */
export const LONE_DETAILS: Detail[] = [
  { ...DETAIL.usual, frames: 8, originValues: 5 },
  { ...DETAIL.usual, frames: 8, originValues: 2, value: 80 },
];

/** Messages that say nothing without their line. */
const WORDLESS = /^(AssertionError:?|assert|True|False|None|true|false|not|is|==| )+$/;

export function viewFailure({ example: failure, members }: Group, detail: Detail): FailureView {
  const { at, origin } = failure;
  const isGroup = members.length > 1;
  // What the members of a group share is the origin, not the example's own lines.
  const shared = isGroup && origin !== undefined;
  const skipsTestLine = shared || (detail.originOnly && origin !== undefined);
  const fullMessage = (shared && swallowedIn(failure)) || failure.message;
  const shownMessage = detail.message.lines === 1 ? firstLine(fullMessage) : fullMessage;
  const notes = fullMessage === failure.message ? viewNotes(failure.notes, detail) : "";
  const message = detail.message.lines > 0 ? head(shownMessage, detail.message) + notes : "";
  const diff = failure.diff && !repeats(failure.diff, message) ? failure.diff : "";
  const source = (frame?: Frame): string => (detail.source > 0 ? cut(frame?.source ?? "", detail.source) : "");
  const ownSource = source(at) || (WORDLESS.test(message) ? cut(at?.source ?? "", DETAIL.tight.source) : "");
  const files = isGroup ? new Set(members.map(({ file }) => file)).size : 1;
  const whole = detail === DETAIL.whole;
  return compact({
    id: whole ? failure.id : abbreviateId(failure.id),
    file: failure.file,
    line: at?.line,
    project: failure.project,
    phase: failure.phase && cut(failure.phase, 120),
    since: failure.since,
    count: isGroup ? members.length : undefined,
    files: files > 1 ? files : undefined,
    message,
    source: skipsTestLine || message.includes(ownSource) ? undefined : ownSource,
    values: skipsTestLine ? undefined : viewValues(at?.values, message, detail),
    origin: origin && placeOf(origin),
    origin_source: source(origin),
    origin_values:
      detail.originValues || (!at?.source && !shared) ? viewOriginValues(origin, message, detail) : undefined,
    stack: shared ? undefined : viewStack(failure, detail),
    causes: failure.causes
      ?.filter((cause) => cause.message !== fullMessage)
      .slice(0, detail.causes)
      .map((cause) => viewCause(cause, detail)),
    diff: whole ? failure.diff : detail.diff.lines > 0 ? differingPart(diff, detail.diff) : undefined,
    attachments: detail.causes > 0 ? failure.attachments?.slice(0, detail.causes).map(({ path }) => path) : undefined,
    output: failure.output && detail.output.lines > 0 ? tail(failure.output, detail.output) : undefined,
  });
}

/** A diff of two short values says nothing that a message with both does not. */
function repeats(diff: string, message: string): boolean {
  const sides = diff.split("\n").filter((line) => line && !/^\? |^[-+] (Expected|Received|expected|actual)/.test(line));
  return (
    sides.length <= 2 &&
    sides.every((line) => message.includes(/^(?:[-+]|Expected:|Received:) "?(.{1,40}?)"?$/.exec(line)?.[1] ?? "\0"))
  );
}

const MOST_VALUES = 6;

/** Values that the message already shows add nothing. */
function viewValues(values: Values | undefined, message: string, detail: Detail): Values | undefined {
  if (detail.value === 0) return undefined;
  const entries = Object.entries(values ?? {});
  if (detail === DETAIL.whole) return Object.fromEntries(entries);
  const isShown = (value: string): boolean =>
    message
      .split(value)
      .slice(0, -1)
      .some((before) => /(^|[\s(])$/.test(before)) && /^assert |\nassert /.test(message);
  const novel = entries.filter(([, value]) => !isShown(value)).slice(0, MOST_VALUES);
  return Object.fromEntries(novel.map(([name, value]) => [cut(name, 60), cut(value, detail.value)]));
}

/** The line that raises an error often names none of the values that led to it. */
function viewOriginValues(origin: Frame | undefined, message: string, detail: Detail): Values | undefined {
  const room = Math.max((detail.originValues ?? 0) - Object.keys(origin?.values ?? {}).length, 0);
  const locals = Object.fromEntries(Object.entries(origin?.locals ?? {}).slice(0, room));
  return viewValues({ ...origin?.values, ...locals }, message, detail);
}

/** Hypothesis writes a call with a line for each argument. */
function viewNotes(notes: string | undefined, detail: Detail): string {
  if (!notes || detail.message.lines <= 1) return "";
  if (detail === DETAIL.whole) return `\n${notes}`;
  const folded = notes
    .replace(/\(\n\s+/g, "(")
    .replace(/,\n\)/g, ")")
    .replace(/,\n\s+/g, ", ");
  return `\n${head(folded, size(detail.message.characters * 0.75, detail.message.lines / 2))}`;
}

/** The project frames between the test's line and the origin. */
function viewStack({ frames, at, origin }: Failure, detail: Detail): string[] {
  if (detail.frames === 0) return [];
  const ends = [at, origin].flatMap((frame) => (frame ? placeOf(frame) : []));
  const between = projectFrames(frames).filter((frame) => !ends.includes(placeOf(frame)));
  const lines = between.map((frame) => (frame.name ? `${placeOf(frame)} in ${cut(frame.name, 60)}` : placeOf(frame)));
  return [...new Set(lines)].slice(-detail.frames);
}

function viewCause({ relation, message, notes, frames }: Cause, detail: Detail): string {
  const frame = projectFrames(frames).at(-1);
  const shown = detail === DETAIL.whole ? message : head(message, size(detail.message.characters / 2, 3));
  return `${cut(relation, 60)}: ${shown}${frame ? ` (${placeOf(frame)})` : ""}${viewNotes(notes, detail)}`;
}
