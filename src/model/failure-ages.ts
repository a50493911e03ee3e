// Tells a new failure from an old one, given a run of the base.

import type { Frame } from "../../protocol/events.ts";
import { projectFrames } from "./failures.ts";
import { type Edits, placeAfter, placeAtBase } from "./finding-ages.ts";
import { groupBy } from "./group-by.ts";
import { functionOf, isWithin } from "./ids.ts";
import type { Failure, Since, TestRun } from "./results.ts";
import { isError } from "./status.ts";
import { firstLine } from "./text.ts";

const ASSERTION = /^(assert\b|AssertionError|(Error: )?expect\(|Failed: )/;
const OVERFLOW = /^(RangeError: Maximum call stack|RecursionError)/;

export interface BaseRun {
  run: TestRun;
  interrupted: readonly string[];
}

/** What the change did to the files that failures name. */
export interface Sources extends Pick<Edits, "patchOf"> {
  /** The name that a file had at the base. */
  formerName(file: string): string;
  /** Whether no other line of the file, then or now, has this `bareLine` text. */
  isUnique(file: string, source: string): boolean;
}

/** A failure's age, if the run shows it, and the failure at the base that it was compared with. */
export interface Comparison {
  since?: Since;
  atBase?: Failure;
  /** The run has the test. */
  hasRun?: boolean;
}

const testKey = (id: string, project?: string): string => `${id}\0${project ?? ""}`;

export const byTest = (failures: readonly Failure[]): Map<string, Failure[]> =>
  groupBy(failures, ({ id, project }) => testKey(id, project));

export const headline = ({ message }: Failure): string => firstLine(message).slice(0, 160);

const withoutValues = (line: string): string =>
  line.replace(/'(?:\\.|[^'\\])*('|$)|"(?:\\.|[^"\\])*("|$)|`[^`]*`|\S*[\\/]\S+|0x[\da-f]+|-?\d+(?:\.\d+)?/gi, "_");

const kindOfMessage = (message: string, isLocated: boolean): string => {
  const line = firstLine(message).slice(0, 160);
  return isLocated && ASSERTION.test(line) ? "assertion" : withoutValues(line);
};

/** The error without its values. What keeps a whole file from loading may differ only in its numbers, such as lines. */
const kindOf = ({ message, phase, at }: Failure): string =>
  phase === "load" ? message.replace(/\d+/g, "_").replace(/\s+/g, " ") : kindOfMessage(message, Boolean(at));

/** A line as a formatter cannot change it. */
export const bareLine = (source = ""): string => source.replace(/[\s;]|,(?=\s*([)\]}]|$))/g, "").replaceAll("'", '"');

/** The same line of the test, the same line of the source, and the same kind of error with no further one behind it. */
export function isSameFailure(atBase: Failure, now: Failure, sources: Sources): boolean {
  const placesOf = (a: Frame, b: Frame): (number | string)[] => {
    const hunks = sources.patchOf(b.file)?.hunks;
    return [placeAtBase(a.line, hunks), placeAfter(b.line, hunks)];
  };
  const isSameLine = (a: Frame | undefined, b: Frame | undefined, mayBeEdited: boolean): boolean => {
    if (!a || !b) return a === b;
    if (a.file !== sources.formerName(b.file)) return false;
    const [before, after] = placesOf(a, b);
    // Two calls on one line differ by their column.
    if (before === after && typeof before === "number" && (!a.source || !b.source || a.source === b.source))
      return !a.column || !b.column || a.column === b.column;
    if (a.source && bareLine(a.source) === bareLine(b.source)) return sources.isUnique(b.file, bareLine(a.source));
    const hunk = sources.patchOf(b.file)?.hunks.find(({ first, added }) => b.line >= first && b.line < first + added);
    return (
      mayBeEdited && before === after && hunk?.added === 1 && hunk.removed === 1 && headline(atBase) === headline(now)
    );
  };
  // The change may add or rewrite the functions in between. One that it left alone has to be at the same line.
  const tookOtherWay = (frame: Frame): boolean => {
    const twins = projectFrames(atBase.frames).filter(
      ({ file, name }) => name === frame.name && file === sources.formerName(frame.file),
    );
    return (
      twins.length > 0 &&
      twins.every((twin) => {
        const [before, after] = placesOf(twin, frame);
        return (
          typeof before === "number" &&
          typeof after === "number" &&
          before !== after &&
          bareLine(twin.source) !== bareLine(frame.source)
        );
      })
    );
  };
  const causesOf = ({ causes = [] }: Failure): string[] =>
    causes.map(
      ({ message, frames }) => `${kindOfMessage(message, true)} ${bareLine(projectFrames(frames).at(-1)?.source)}`,
    );
  const known = causesOf(atBase);
  const isKnown = (cause: string): boolean => known.includes(cause) && known.splice(known.indexOf(cause), 1).length > 0;
  if (atBase.phase !== now.phase || kindOf(atBase) !== kindOf(now) || !isSameLine(atBase.at, now.at, false))
    return false;
  // pytest numbers some parameters by their place, so after an edit to their list an id may be another case's.
  const mayHaveShifted = /\[.*[A-Za-z_]\d+[\]-]/.test(now.id) && sources.patchOf(now.file);
  if (mayHaveShifted && headline(atBase) !== headline(now)) return false;
  // Which line of a recursion finds the stack full is chance.
  if (OVERFLOW.test(now.message)) return atBase.origin?.file === (now.origin && sources.formerName(now.origin.file));
  return (
    isSameLine(atBase.origin, now.origin, true) &&
    !projectFrames(now.frames).some(tookOtherWay) &&
    (Boolean(atBase.abridged) || causesOf(now).every(isKnown))
  );
}

/** Differs for any two failures that `isSameFailure` could tell apart, and also by their values. */
export function signatureOf(
  { id, project, phase, message, at, origin, frames, causes = [] }: Failure,
  { patchOf }: Pick<Edits, "patchOf">,
): string {
  const lineOf = (frame?: Frame): unknown =>
    frame && [frame.file, frame.source, frame.column, placeAfter(frame.line, patchOf(frame.file)?.hunks)];
  const errors = [{ message, frames }, ...causes].map((each) => [each.message, projectFrames(each.frames).map(lineOf)]);
  return JSON.stringify([id, project, phase, lineOf(at), lineOf(origin), errors]).replace(/0x[\da-f]+/gi, "");
}

/** Compares one test's failures, by its id at the base. Failures that share an id are matched in pairs. */
export function comparerFor(
  { run, interrupted }: BaseRun,
  sources: Sources,
): (failures: readonly Failure[], id: string) => Comparison[] {
  const failed = byTest(run.failures);
  const ran = new Set(run.tests.map(({ id, project }) => testKey(id, project)));
  const isComplete = !isError(run.status) && Boolean(run.suites[0]?.attempts?.[0]?.complete);

  return (failures, id) => {
    const key = testKey(id, failures[0]?.project);
    const left = [...(failed.get(key) ?? [])];
    const pairs = new Map<Failure, Failure | undefined>();
    const isSame = (atBase: Failure, now: Failure): boolean => isSameFailure(atBase, now, sources);
    const isVerySame = (atBase: Failure, now: Failure): boolean =>
      isSame(atBase, now) && headline(atBase) === headline(now);
    for (const fits of [isVerySame, isSame, (a: Failure, b: Failure) => a.phase === b.phase]) {
      for (const now of failures.filter((each) => !pairs.has(each))) {
        const at = left.findIndex((atBase) => fits(atBase, now));
        if (at >= 0) pairs.set(now, left.splice(at, 1)[0]);
      }
    }
    const wasReached = (): boolean =>
      ran.has(key) || (isComplete && !interrupted.includes(id) && !run.failures.some((each) => isWithin(id, each.id)));
    return failures.map((now) => {
      const atBase = pairs.get(now);
      if (atBase)
        return {
          atBase,
          hasRun: true,
          since: isSame(atBase, now) ? "base" : gotFurther(atBase, now, sources) ? "new" : undefined,
        };
      // It may have failed there before it got this far.
      return {
        hasRun: ran.has(key),
        since: wasReached() && left.every(({ phase }) => phase?.startsWith("subtest")) ? "new" : undefined,
      };
    });
  };
}

/** At the base, the test got past the line at which it fails now. */
function gotFurther({ at: atBase }: Failure, { at: now }: Failure, sources: Sources): boolean {
  const line = now && placeAfter(now.line, sources.patchOf(now.file)?.hunks);
  return atBase !== undefined && typeof line === "number" && line < atBase.line;
}

/**
 * The failures of a run whose ids are not in another run of the same code, as when a parameter is random.
 * They are grouped by `unstableKey`.
 */
export function unstableFailures(run: TestRun, again: TestRun): Map<string, Failure[]> {
  const known = new Set([...again.tests, ...again.failures].map(({ id }) => id));
  return groupBy(
    run.failures.filter(({ id }) => !known.has(id)),
    ({ id, file }) => unstableKey(id, file),
  );
}

/** A JavaScript test's name has no fixed part, so only its file and its failing line tell which it is. */
export const unstableKey = (id: string, file: string): string => (functionOf(id) === id ? file : functionOf(id));
