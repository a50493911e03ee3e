import { fileURLToPath } from "node:url";
import { inspect, stripVTControlCharacters } from "node:util";
import { parse } from "stacktrace-parser";
import type { Cause, Frame, Problem } from "../../protocol/events.ts";

export const MOST_TEXT = 200_000;
const MOST_CAUSES = 30;
const MOST_FRAMES = 60;
/** Where a matcher's message turns into a diff, as Jest, Playwright and node:assert word it. */
const DIFF_HEADING = /\n\s*(?=- (?:Expected|Snapshot)\b.*\n\+ Received|\+ actual - expected)/;

/** An error, or a runner's copy of one. */
export interface ErrorLike {
  name?: unknown;
  message?: unknown;
  stack?: unknown;
  cause?: unknown;
  errors?: unknown;
}

/** Anything that was thrown, as plain data. */
export function problemOf(thrown: unknown): Problem {
  const [message = "", ...diff] = messageOf(thrown).split(DIFF_HEADING);
  return {
    message: message.replace(/\n\n+/g, "\n"),
    diff: diff.join("\n") || undefined,
    frames: framesOf(asError(thrown).stack),
    causes: [...causesOf(thrown, new Set([thrown]))],
  };
}

/** Several errors of one test, as soft assertions give: the first leads. */
export function combined([first = { message: "The runner gave no reason." }, ...rest]: Problem[]): Problem {
  const others = rest.map(({ message, frames }) => ({ relation: "also", message, frames }));
  return { ...first, causes: [...(first.causes ?? []), ...others].slice(0, MOST_CAUSES) };
}

/** The frames of a V8 stack, outermost first. */
function framesOf(stack: unknown): Frame[] {
  if (typeof stack !== "string") return [];
  // Only lines that are frames: the parser would find others in a message.
  const lines = stripVTControlCharacters(stack.slice(-MOST_TEXT)).match(/^\s+at .*$/gm) ?? [];
  const text = lines.slice(0, MOST_FRAMES).join("\n");
  return parse(text.replace(/^(\s+at )async /gm, "$1"))
    .flatMap(({ file, lineNumber, column, methodName }) => {
      if (!file || !lineNumber) return [];
      const name = /^(<unknown>|(\w+\.)?<anonymous>)$/.test(methodName) ? undefined : methodName;
      const path = file.startsWith("file://") ? fileURLToPath(file) : file.replace(/\?[\w=&.-]*$/, "");
      return { file: path, line: lineNumber, column: column ?? undefined, name };
    })
    .reverse();
}

const asError = (thrown: unknown): ErrorLike => (typeof thrown === "object" && thrown !== null ? thrown : {});

function messageOf(thrown: unknown): string {
  const { name, message } = asError(thrown);
  if (typeof message !== "string") return `Thrown: ${inspect(thrown, { depth: 4 }).slice(0, MOST_TEXT)}`;
  const text = stripVTControlCharacters(message.slice(0, MOST_TEXT)).trim();
  return typeof name === "string" && name && !text.startsWith(name) ? `${name}${text && `: ${text}`}` : text;
}

function* causesOf(thrown: unknown, seen: Set<unknown>): Generator<Cause> {
  const { cause, errors } = asError(thrown);
  const links = (Array.isArray(errors) ? errors : []).map((member): [string, unknown] => ["includes", member]);
  if (cause !== undefined && cause !== null) links.push(["caused by", cause]);
  for (const [relation, other] of links) {
    if (seen.has(other) || seen.size > MOST_CAUSES) continue;
    seen.add(other);
    yield { relation, message: messageOf(other), frames: framesOf(asError(other).stack) };
    yield* causesOf(other, seen);
  }
}
