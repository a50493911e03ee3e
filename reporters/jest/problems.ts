import { stripVTControlCharacters } from "node:util";
import type { Problem } from "../../protocol/events.ts";
import { combined, type ErrorLike, problemOf } from "../shared/problem.ts";

/** Jest's advice and decoration, and what takes their place. */
const REWORDINGS: [RegExp, string][] = [
  [/^(?:\w+: )?(?:● )?Jest encountered an unexpected token[\s\S]*?\nDetails:\n/, ""],
  [/^(?:Jest\w*)?Error: (?=expect[.(]|assert[.(]|thrown: |\w*Error\b)/, ""],
  [/^thrown: "(Exceeded timeout of .*)[\s\S]*/, "$1"],
  [/^(expect\(.*) \/\/ .*/, "$1"],
  // The first line is what a brief reply shows, and what failures are grouped by.
  [/^(expect\(.*)\n(Expected.{0,100})\n(Received.{0,100})$/, "$1 $2, $3"],
  [/\n(?:Difference:)$/, ""],
  [/\nRequire stack:(?:\n +\S.*)*/, ""],
  [/^(SyntaxError: .*\(\d+:\d+\))\n[\s\S]*/, "$1"],
];

/** Where Babel, V8 and ts-jest say that a file does not compile. */
const UNCOMPILED = [
  /^SyntaxError: (.+?): .*\((\d+):\d+\)/,
  /^(\S.*):(\d+)\n.*\n\s*\^/,
  /^(?:\w+: )?(.+?):(\d+):\d+ - error TS/,
];

/** jest-circus stores an error alone, or paired with one that was made where the test was defined. */
export const problemIn = (errors: readonly unknown[]): Problem => combined(errors.map(unpaired).map(describe));

function unpaired(entry: unknown): unknown {
  if (!Array.isArray(entry)) return entry;
  const [thrown, atDefinition] = entry as (ErrorLike | undefined)[];
  if (thrown?.stack || !atDefinition) return thrown;
  return { message: atDefinition.message || thrown?.message || String(thrown), stack: atDefinition.stack };
}

export function describe(thrown: unknown): Problem {
  const problem = problemOf(withStack(thrown));
  const message = REWORDINGS.reduce((text, [from, to]) => text.replace(from, to), problem.message);
  const [, file, line] = UNCOMPILED.map((pattern) => pattern.exec(message)).find(Boolean) ?? [];
  return { ...problem, message, frames: [...(problem.frames ?? []), ...(file ? [{ file, line: Number(line) }] : [])] };
}

/** Jest turns some errors, such as those of node:assert, into one text that ends with the stack. */
function withStack(thrown: unknown): unknown {
  const { message, stack } = (thrown ?? {}) as ErrorLike;
  if (message && stack) return thrown;
  const text = typeof thrown === "string" ? thrown : message || stack;
  if (typeof text !== "string") return thrown;
  return { message: stripVTControlCharacters(text).replace(/\n\s+at .*/g, ""), stack: text };
}
