import type { Frame } from "../../protocol/events.ts";
import { placeOf } from "../model/failures.ts";
import { abbreviateId, splitId } from "../model/ids.ts";
import type { Ending, RunStatus } from "../model/status.ts";
import type { Tally } from "../model/tally.ts";
import { cut, firstLine, joinLines, plural, some, tail } from "../model/text.ts";

export interface RunEnd {
  runner: string;
  status: RunStatus;
  ending: Ending;
  tally: Tally;
  /** The project frames of each stack that a stuck or dying runner gave. */
  stacks: Frame[][];
  /** The end of the runner's terminal text, which serves only for endings that no event explains. */
  output: string;
  diagnosis?: string;
  /** What failed after the runner had exited 0. */
  lateFailure?: string;
  timeoutSeconds: number;
}

const OUTPUT_SHOWN = { characters: 1500, lines: 20 };
const PASSING_TEST = /^\s*([✔✓√▶]|ok \d|# Subtest: |[#ℹ] fail 0$)/;
const COMPLAINT = /error|fail|threshold|not reached|not met|obsolete|unused/i;

/** Why a run ended as it did, where its failures do not already say so. */
export function explain(end: RunEnd): string | undefined {
  const { message, place } = end.tally.notableWarning ?? {};
  const warning = message && `Warning: ${cut(firstLine(message), 160)}${place ? ` (${place})` : ""}`;
  return joinLines(...reasons(end), missingTests(end.tally), warning, ...end.tally.notes);
}

function reasons(end: RunEnd): (string | false | undefined)[] {
  const { runner, status, ending, tally, output } = end;
  if (end.lateFailure) return [end.lateFailure];
  const unrun = tally.unrun > 0 && `${plural(tally.unrun, "test")} did not finish.`;
  const exit = `${runner} exited ${ending.exitCode}`;
  switch (status) {
    case "passed":
    case "running":
      return [];
    case "no_tests":
      if (tally.tests.some(({ id }) => splitId(id).name)) return ["Every selected test was skipped."];
      if (tally.counts.skipped > 0) return ["Every selected file skipped itself as it loaded."];
      return [tally.counts.deselected > 0 ? "The filters leave out every test." : "No tests were found."];
    case "timeout": {
      const limit = `Stopped at the ${end.timeoutSeconds} s timeout`;
      if (!tally.finished || tally.running.size > 0)
        return [`${limit}${location(end)}`, unrun, end.diagnosis ?? "If it is only slow, raise timeout."];
      return [`${limit}. The tests had finished, but an open handle or thread kept ${runner} alive${location(end)}`];
    }
    case "crashed": {
      const how = ending.signal ? `${runner} was killed by ${ending.signal}` : `${exit} early`;
      const unexplained = !tally.stopReason && tally.running.size === 0 && end.stacks.length === 0;
      const printed = unexplained && tail(output, OUTPUT_SHOWN);
      return [`${how}${location(end)}`, tally.stopReason, end.diagnosis, unrun, printed];
    }
    case "failed":
      if (end.stacks[0] && tally.failures.some(({ phase }) => phase === "crash")) {
        return [`A worker died${location(end)}`, unrun];
      }
      if (tally.failures.length === 0 && tally.floors.missed > 0)
        return [`No test failed, but ${exit}:`, missedFloor(end)];
      if (tally.failures.length === 0) return [`No test failed, but ${exit}:`, complaints(output)];
      return [unrun && tally.stopReason, tally.running.size > 0 && `Cut off${location(end)}`, unrun, missedFloor(end)];
    case "error":
      if (ending.stoppedFor) return ["The call was cancelled."];
      if (ending.startError) return [`${runner} could not be started: ${ending.startError}`];
      if (tally.fatal.length > 0 || tally.missing.length > 0) return tally.fatal;
      if (tally.stopReason)
        return [`Stopped: ${tally.stopReason}${tally.running.size > 0 ? location(end) : ""}`, unrun];
      return [end.diagnosis ?? `${exit}:\n${tail(output, OUTPUT_SHOWN)}`];
  }
}

/** Only the terminal text says by how much. */
const missedFloor = ({ output, tally }: RunEnd): string | false =>
  output
    .match(
      /^(FAIL Required test coverage|Jest: .*threshold|ERROR: Coverage for |\W*Error: [\d.]+% \w+ coverage).{0,200}/gm,
    )
    ?.slice(0, 4)
    .join("\n") ??
  (tally.floors.missed > 0 && "The coverage floor was missed.");

/** The test or file that was running, and the line that it was on. */
function location({ tally, stacks }: RunEnd): string {
  const running = [...tally.running.values()];
  const loading = [...tally.loading].at(-1);
  const files = new Set(running.map((id) => splitId(id).file));
  const inTests = stacks.filter((stack) => stack.some((frame) => files.has(frame.file)));
  const lines = (inTests.length > 0 ? inTests : stacks).slice(0, 3).flatMap((stack) => {
    const inTest = stack.find((frame) => files.has(frame.file));
    return [inTest, stack.at(-1)].flatMap((frame) => (frame ? `\n${placeOf(frame)} ${frame.source ?? ""}` : []));
  });
  const subject =
    running.length > 0 ? ` in ${some(running.map(abbreviateId))}` : loading ? ` while loading ${loading}` : ".";
  return subject + [...new Set(lines)].join("");
}

function complaints(output: string): string {
  const lines = output.split("\n").slice(-60);
  const found = lines.filter(
    (line) =>
      COMPLAINT.test(line) &&
      !PASSING_TEST.test(line) &&
      !/^[\s=]*(Tests?|Test \w+:?)?\s*\d+ (passed|skipped)/.test(line),
  );
  return tail(found.length > 0 ? found.join("\n") : output, { characters: 800, lines: 10 });
}

function missingTests({ missing }: Tally): string | undefined {
  if (missing.length === 0) return undefined;
  const named = missing.map(({ id, similar }) => abbreviateId(id) + (similar ? ` (did you mean ${similar}?)` : ""));
  return `No such test: ${some(named, 5)}. discover_tests lists the ids that the runner's config allows.`;
}
