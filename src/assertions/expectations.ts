import { existsSync, readFileSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import type { Answer } from "../model/assertion-results.ts";
import { messageOf } from "../model/refusal.ts";
import { attempt } from "../system/files.ts";
import type { Expectations } from "./format/assertion.ts";
import { documentIn, isRecord, parseJson, printed, printsAlike, valueAt } from "./json-values.ts";
import type { Placeholders } from "./placeholders.ts";

/** An expectation that does not hold. `actual` is shown after it, once secrets are out and it has been cut short. */
export interface Miss {
  expected: string;
  actual?: string;
}

const RESULT_KEYS = ["locations", "items", "results", "references", "symbols"];
const quoted = (value: unknown): string => JSON.stringify(value);

/** The files of `file_unchanged`, as they are before the call. */
export function filesBefore({ file_unchanged = [] }: Expectations, placeholders: Placeholders): (Buffer | undefined)[] {
  return file_unchanged.map((path) => placeholders.fillPath(path)).map((path) => attempt(() => readFileSync(path)));
}

/** In the order that decides which one a failure reports. */
export async function* missesIn(
  answer: Answer,
  given: Expectations,
  placeholders: Placeholders,
  before: (Buffer | undefined)[],
): AsyncGenerator<Miss> {
  const { text } = answer;
  // A server that repeats the placeholder itself, as from `env`, is held to it as written.
  const expect = {
    ...(text.includes("{{fixture}}") ? given : placeholders.fill(given)),
    file_unchanged: placeholders.fill(given.file_unchanged),
  };
  const inText = (expected: string): Miss => ({ expected, actual: text });

  yield* protocolErrorMisses(answer, expect);
  // With nothing else to check, an error would pass unseen.
  const notError =
    expect.not_error ??
    (Object.values(given).every((each) => typeof each === "object" && Object.keys(each).length === 0) || undefined);
  for (const wantsError of [notError === undefined ? undefined : !notError, expect.is_error]) {
    if (wantsError !== undefined && wantsError !== answer.isError) yield inText(wantsError ? "an error" : "no error");
  }
  const isEmpty = ["", "null", "[]", "{}"].includes(text.trim());
  if (expect.not_empty === isEmpty) yield inText(isEmpty ? "a result that is not empty" : "an empty result");
  if (expect.equals !== undefined && text.trim() !== expect.equals.trim())
    yield inText(`exactly ${quoted(expect.equals.trim())}`);
  for (const part of expect.contains ?? [])
    if (!text.includes(part)) yield inText(`text that contains ${quoted(part)}`);
  if (expect.contains_any?.length && !expect.contains_any.some((part) => text.includes(part))) {
    yield inText(`text that contains one of ${quoted(expect.contains_any)}`);
  }
  for (const part of expect.not_contains ?? []) if (text.includes(part)) yield inText(`text without ${quoted(part)}`);
  yield* regexMisses(text, given.matches_regex ?? [], placeholders.fixture);
  yield* jsonMisses(text, expect);
  yield* fileMisses(given, placeholders);

  let from = 0;
  for (const part of expect.in_order ?? []) {
    const at = text.indexOf(part, from);
    if (at < 0) yield inText(`${quoted(part)} in its place in the order ${quoted(expect.in_order)}`);
    from = at + part.length;
  }
  for (const [index, path] of (expect.file_unchanged ?? []).entries()) {
    const now = attempt(() => readFileSync(path));
    const was = before[index];
    if (!was || !now?.equals(was))
      yield { expected: `${path} to stay unchanged`, actual: was && now ? "other content" : "no such file" };
  }
  for (const [path, wanted] of Object.entries(expect.structured ?? {})) {
    const actual = valueAt(answer.structured, path);
    if (isDeepStrictEqual(actual, wanted)) continue;
    yield {
      expected: `${quoted(wanted)} at ${path} of structuredContent`,
      actual: quoted(actual) ?? `nothing there, in ${quoted(answer.structured) ?? "a result with none"}`,
    };
  }
}

export const expectsProtocolError = ({ protocol_error, error_code }: Expectations = {}): boolean =>
  protocol_error ?? error_code !== undefined;

function* protocolErrorMisses({ errorCode, text, isError }: Answer, expect: Expectations): Generator<Miss> {
  const { error_code: wanted, no_fault, protocol_error } = expect;
  const expected = wanted === undefined ? "a JSON-RPC error" : `JSON-RPC error ${wanted}`;
  const actual = `JSON-RPC error ${errorCode}: ${text}`;
  if (!expectsProtocolError(expect)) {
    // To `no_fault`, a refusal of either kind is proper.
    const isAllowed = no_fault && protocol_error === undefined;
    if (errorCode !== undefined && !isAllowed) yield { expected: "a result", actual };
  } else if (errorCode === undefined) yield { expected, actual: `a result${isError ? " with isError" : ""}: ${text}` };
  else if (errorCode !== (wanted ?? errorCode)) yield { expected, actual };
}

async function* regexMisses(text: string, patterns: readonly string[], fixture?: string): AsyncGenerator<Miss> {
  if (patterns.length === 0) return;
  const { RE2JS } = await import("re2js");
  for (const given of patterns) {
    const pattern = fixture === undefined ? given : given.replaceAll("{{fixture}}", () => RE2JS.quote(fixture));
    try {
      if (!RE2JS.compile(pattern).matcher(text).find()) yield { expected: `a match for /${pattern}/`, actual: text };
    } catch (error) {
      yield { expected: "a valid RE2 pattern", actual: messageOf(error) };
    }
  }
}

function* jsonMisses(text: string, expect: Expectations): Generator<Miss> {
  const { json_path = {}, min_results, max_results, net_delta } = expect;
  const paths = Object.keys(json_path).sort();
  const counts = min_results !== undefined || max_results !== undefined;
  const document = paths.length > 0 || counts ? documentIn(text) : null;
  if (document === undefined) yield { expected: "JSON", actual: text };
  for (const path of paths) {
    const actual = valueAt(document, path);
    if (actual !== undefined && printsAlike(actual, json_path[path])) continue;
    yield {
      expected: `${printed(json_path[path])} at ${path}`,
      actual: actual === undefined ? `nothing there, in ${text}` : printed(actual),
    };
  }
  if (counts) {
    const results = [document, ...RESULT_KEYS.map((key) => valueAt(document, key))].find(Array.isArray);
    if (!results) yield { expected: `a JSON array, alone or under one of ${RESULT_KEYS.join(", ")}`, actual: text };
    else if (results.length < (min_results ?? 0))
      yield { expected: `at least ${min_results} results`, actual: String(results.length) };
    else if (results.length > (max_results ?? Infinity))
      yield { expected: `at most ${max_results} results`, actual: String(results.length) };
  }
  if (net_delta === undefined) return;
  const whole = parseJson(text);
  const delta = isRecord(whole) ? whole.net_delta : undefined;
  if (typeof delta !== "number" || Math.trunc(delta) !== net_delta)
    yield { expected: `net_delta ${net_delta}`, actual: text };
}

function* fileMisses(expect: Expectations, placeholders: Placeholders): Generator<Miss> {
  const { file_contains = {}, file_not_contains = {}, file_not_exists = [] } = expect;
  for (const wanted of [true, false]) {
    const files = wanted ? file_contains : file_not_contains;
    for (const [given, part] of Object.entries(placeholders.fill(files))) {
      const path = placeholders.fillPath(given);
      const content = attempt(() => readFileSync(path, "utf8"));
      const expected = `${path} ${wanted ? "to" : "not to"} contain ${quoted(part)}`;
      if (content?.includes(part) !== wanted) yield { expected, actual: content ?? "no such file" };
    }
  }
  for (const path of file_not_exists.map((each) => placeholders.fillPath(each)))
    if (existsSync(path)) yield { expected: `${path} not to exist` };
}
