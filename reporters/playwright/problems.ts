import { statSync } from "node:fs";
import { stripVTControlCharacters } from "node:util";
import type { Attachment, Problem } from "../../protocol/events.ts";
import { combined, problemOf } from "../shared/problem.ts";
import type { Step, TestError, TestResult } from "./tests.ts";

/** A reply shows ten lines of a message, and the end of the call log must be among them. */
const LEADING_LINES = 6;
const LOG_LINES = 4;
const LONGEST_LOG_LINE = 120;
const CALL_LOG = /\n+Call log:\n/;
const ROUTINE =
  /^(retrying|attempting|waiting \d+ms|waiting for element to be|element is visible|scrolling into|done scrolling|(Expect|expect\.).* with timeout)/;

export function problemIn({ errors, attachments }: TestResult): Problem {
  // "Test timeout exceeded" comes once by itself and once from the call that was waiting.
  const distinct = errors.filter(
    (error) =>
      !errors.some((other) => other !== error && !error.location && textOf(other).includes(`: ${textOf(error)}`)),
  );
  const usedBrowser = errors.some((error) => CALL_LOG.test(textOf(error)));
  const saved = attachments.filter(({ name }) => usedBrowser || name !== "error-context").flatMap(savedFile);
  return { ...combined(distinct.map(describe)), attachments: saved };
}

export function describe(error: TestError): Problem {
  const [text = "", log] = textOf(error).split(CALL_LOG);
  const problem = problemOf({ message: text, stack: error.stack, cause: error.cause });
  const frames = problem.frames ?? [];
  const { location } = error;
  if (location && !frames.some(({ file }) => file === location.file))
    frames.push({ file: location.file, line: location.line });
  const lines = problem.message
    .replace(/^(Error: expect\(.*\)) \/\/ .*/, "$1")
    .replace(/^[> ] *\d* \|.*\n?/gm, "")
    .split("\n")
    .map((line) => line.replace(/^(\w+:) +/, "$1 "));
  if (log) lines.splice(LEADING_LINES, 0, ...usefulPart(log, lines));
  return { ...problem, message: lines.join("\n").trim(), frames };
}

export const textOf = (error: TestError): string => stripVTControlCharacters(error.message ?? `Thrown: ${error.value}`);

/** What the call waited for and the last things it found, without what the message has said. */
function usefulPart(log: string, said: readonly string[]): string[] {
  const values = said.flatMap((line) => /^(?:Locator|Received(?: string)?): (.+)/.exec(line)?.[1] ?? []);
  const steps = log
    .split("\n")
    .map((line) => line.replace(/^[\s-]*(\d+ × )?/, ""))
    .filter((line) => line && !ROUTINE.test(line))
    .filter((line) => !values.some((value) => line === `waiting for ${value}` || line === `unexpected value ${value}`));
  const [first, ...rest] = steps;
  const last = [...new Set(rest.filter((line) => line !== first).reverse())].slice(0, LOG_LINES - 1).reverse();
  return (first ? [first, ...last] : []).map((line, index) =>
    // The end of a line says what happened; the first line holds the locator, which is needed whole.
    index === 0 || line.length <= LONGEST_LOG_LINE
      ? `- ${line}`
      : `- ${line.slice(0, LONGEST_LOG_LINE - 40)}…${line.slice(-40)}`.toWellFormed(),
  );
}

function savedFile({ name, path, contentType }: TestResult["attachments"][number]): Attachment[] {
  const modified = path && statSync(path, { throwIfNoEntry: false })?.mtimeMs;
  return path && modified ? [{ name, path, contentType, modified }] : [];
}

export function phaseOf({ status, errors, steps }: TestResult): string | undefined {
  if (status === "timedOut") return "timeout";
  if (status === "interrupted") return "interrupted";
  if (errors.some((error) => /^(Error: )?worker process exited/i.test(textOf(error)))) return "crash";
  const failed = (among: Step[] = []): Step | undefined => among.find(({ error }) => error);
  const stage = failed(steps);
  return stage?.category === "hook" ? failed(stage.steps)?.title : undefined;
}
