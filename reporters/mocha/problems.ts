import { fileURLToPath } from "node:url";
import { diffLines } from "diff";
import type { Frame, Problem } from "../../protocol/events.ts";
import { type ErrorLike, MOST_TEXT, problemOf } from "../shared/problem.ts";

interface Comparison {
  actual?: unknown;
  expected?: unknown;
  showDiff?: boolean;
  operator?: string;
}

/** Advice and detail that help nobody, and what takes their place. */
const REWORDINGS: [RegExp, string][] = [
  [/^(Error: Timeout of \d+ms exceeded\.) For async tests .*/, "$1"],
  [/\nRequire stack:(?:\n- .*)*/, ""],
  [
    /^.*Workerpool Worker terminated Unexpectedly\s+exitCode: `(\w+)`\s+signalCode: `(\w+)`[\s\S]*/,
    "A worker died (exit code $1, signal $2).",
  ],
];
const DIFF_MILLISECONDS = 500;
const REPORTED = "assayReported";

/** Marks an error that a worker has reported and is about to hand to the main process. */
export const reported = (error: unknown): Error =>
  Object.assign(new Error("A test file did not load.", { cause: error }), { [REPORTED]: true });

export const wasReported = (error: unknown): boolean => REPORTED in Object(error);

export function describe(error: unknown, stringify?: (value: unknown) => string): Problem {
  const problem = problemOf(error);
  return {
    ...problem,
    message: REWORDINGS.reduce((text, [from, to]) => text.replace(from, to), problem.message),
    frames: [...(problem.frames ?? []), ...unparsedAt(Object(error))],
    diff: problem.diff ?? (stringify && diffOf(Object(error), stringify)),
  };
}

/** Node puts the place of a syntax error above the stack. */
function unparsedAt({ name, stack }: ErrorLike): Frame[] {
  const [, file, line] = (name === "SyntaxError" && /^(.+):(\d+)\n/.exec(String(stack))) || [];
  return file ? [{ file: file.startsWith("file://") ? fileURLToPath(file) : file, line: Number(line) }] : [];
}

function diffOf(comparison: Comparison, stringify: (value: unknown) => string): string | undefined {
  const { actual, expected, showDiff, operator } = comparison;
  // A bare `assert(x)` compares with true, and `assert.match` with a pattern.
  if (showDiff === false || expected === undefined || typeof actual !== typeof expected) return undefined;
  if (operator === "==" && expected === true) return undefined;
  const text = (value: unknown): string =>
    `${(typeof value === "string" ? value : stringify(value)).slice(0, MOST_TEXT)}\n`;
  const parts = diffLines(text(expected), text(actual), { timeout: DIFF_MILLISECONDS });
  if (!parts?.some(({ added, removed }) => added || removed)) return undefined;
  const lines = parts.flatMap(({ added, removed, value }) => {
    const own = value.slice(0, -1).split("\n");
    return own.map((line) => `${added ? "+" : removed ? "-" : " "} ${line}`);
  });
  return ["- Expected", "+ Received", "", ...lines].join("\n");
}
