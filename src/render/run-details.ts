import type { Frame } from "../../protocol/events.ts";
import { placeOf } from "../model/failures.ts";
import { abbreviateId, isWithin } from "../model/ids.ts";
import type { Failure, TestRecord, TestRun } from "../model/results.ts";
import { asLines, cut, firstLine, indent, plural } from "../model/text.ts";
import { named } from "./failure-text.ts";
import { groupByCause } from "./groups.ts";
import { countsText } from "./run-view.ts";

/** The long texts that `details` pages through, for a stored run or listing. */

const testLine = (test: TestRecord): string => `${test.seconds.toFixed(2)}s ${test.outcome} ${named(test)}`;

const withOutput = (test: TestRecord): string =>
  asLines([testLine(test), test.output && indent(`output:\n${indent(test.output)}`)]);

export function overview(run: TestRun): string {
  const causes = groupByCause(run.failures).map(({ example, members }) => {
    const origin = example.origin ? ` (${placeOf(example.origin)})` : "";
    return `${members.length}x ${cut(firstLine(example.message), 200)}${origin}\n  ${named({ id: abbreviateId(example.id), since: example.since })}`;
  });
  return asLines([
    run.listed.length === 0 && `${run.status}: ${countsText(run.counts)} (${run.framework})`,
    run.message,
    ...causes,
    ...run.listed.map(({ id }) => id),
    run.listed.length === 0 && run.failures.length === 0 && run.output && `runner output:\n${run.output}`,
  ]);
}

/** All that a run knows of a test, or of the tests in a suite, file or folder. Nothing if it has no such id. */
export function aboutId(run: TestRun, wanted: string): string | undefined {
  const matches = ({ id }: { id: string }): boolean => isWithin(id, wanted) || abbreviateId(id) === wanted;
  const failures = run.failures.filter(matches);
  const shown = new Set(failures);
  const groups = groupByCause(run.failures).filter(({ members }) => members.some((member) => shown.has(member)));
  const siblings = groups.flatMap(({ members }) => members).filter((failure) => !shown.has(failure));
  const text = asLines([
    ...failures.map(inFull),
    ...run.flaky.filter(matches).map((failure) => `flaky, first try: ${inFull(failure)}`),
    siblings.length > 0 && `Same cause, ${plural(siblings.length, "more failure")}:`,
    ...siblings.map((failure) => `  ${named(failure)}`),
    ...run.tests.filter((test) => test.failure === undefined && matches(test)).map(withOutput),
    ...run.listed.filter(matches).map(({ id }) => id),
  ]);
  return text || undefined;
}

export function slowest({ tests }: TestRun): string {
  return asLines(tests.toSorted((a, b) => b.seconds - a.seconds).map(testLine)) || "No test ran.";
}

export function warnings(run: TestRun): string {
  const ranked = run.warnings.toSorted((a, b) => b.count - a.count);
  const lines = ranked.map(({ count, message, place }) => `${count}x ${message}${place ? `\n  ${place}` : ""}`);
  return asLines(lines) || "No warnings.";
}

export function failureBody(failure: Failure): string {
  return asLines([
    failure.message,
    failure.notes,
    failure.diff,
    traceback(failure.frames ?? (failure.at ? [failure.at] : [])),
    ...(failure.causes ?? []).flatMap(({ relation, message, notes, frames }) => [
      `${relation}: ${message}`,
      notes,
      indent(traceback(frames)),
    ]),
    ...(failure.attachments ?? []).map(({ name, path }) => `${name}: ${path}`),
    failure.dom,
    failure.abridged && "The run had too many failures to keep this one whole. Rerun it alone for more.",
  ]);
}

function inFull(failure: Failure): string {
  return `${named(failure)}\n${indent(asLines([failureBody(failure), failure.output && `output:\n${indent(failure.output)}`]))}`;
}

function traceback(frames: readonly Frame[] = []): string {
  // The frames outside the project's outermost are the runner's own.
  const outermost = frames.findIndex((frame) => !frame.library);
  const lines = frames
    .slice(Math.max(outermost, 0))
    .flatMap((frame) => [
      placeOf(frame) + (frame.name ? ` in ${frame.name}` : "") + (frame.source ? `: ${frame.source}` : ""),
      ...Object.entries({ ...frame.values, ...frame.locals }).map(([name, value]) => `  ${name} = ${value}`),
    ]);
  return asLines(lines);
}
