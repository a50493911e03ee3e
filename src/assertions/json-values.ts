import { attempt } from "../system/files.ts";
import { withIntegers, withMarks, withoutMark } from "./exact-integers.ts";

/** JSON values as assertion files address and compare them. */

const STEP = /\.([^.[\]*"']+)|\[(\d+)\]/g;

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** The keys and indexes of a path such as `$.items[0].name`, or nothing if it is no such path. */
export function parsePath(path: string): (string | number)[] | undefined {
  const steps = /^\$($|[.[])/.test(path) ? path.slice(1) : path.startsWith("[") ? path : `.${path}`;
  if (steps.replace(STEP, "")) return undefined;
  return [...steps.matchAll(STEP)].map(([, key, index]) => key ?? Number(index));
}

/** Nothing if the path leads nowhere; JSON itself has no `undefined`. */
export function valueAt(document: unknown, path: string): unknown {
  return parsePath(path)?.reduce((value, step) => {
    if (typeof step === "number") return Array.isArray(value) ? value[step] : undefined;
    return isRecord(value) && Object.hasOwn(value, step) ? value[step] : undefined;
  }, document);
}

export const parseJson = (text: string): unknown =>
  attempt(() => JSON.parse(/\d{16}/.test(text) ? withMarks(text) : text));

/** The whole text as JSON, or else its first line that is. */
export function documentIn(text: string): unknown {
  for (const candidate of [text, ...text.split("\n")]) {
    const value = parseJson(candidate);
    if (value !== undefined) return value;
  }
  return undefined;
}

const sortedEntries = (record: Record<string, unknown>): [string, unknown][] =>
  Object.entries(record).sort(([a], [b]) => (a < b ? -1 : 1));

/** A value as Go prints it. Existing files compare values in this form, so "8" equals 8. */
export function printed(value: unknown): string {
  if (value === null || value === undefined) return "<nil>";
  if (Array.isArray(value)) return `[${value.map(printed).join(" ")}]`;
  if (!isRecord(value)) return withoutMark(String(value));
  const pairs = sortedEntries(value).map(([key, each]) => `${key}:${printed(each)}`);
  return `map[${pairs.join(" ")}]`;
}

/** Go prints a large number as 1e+06, and files have been written to match. */
export const printsAlike = (actual: unknown, expected: unknown): boolean =>
  printed(actual) === printed(expected) ||
  (typeof expected === "string" && /e[-+]\d+$/.test(expected) && Number(expected) === actual);

/** Compact JSON with Go's escapes for `<`, `>` and `&`. */
export const goJson = (value: unknown): string =>
  withIntegers(JSON.stringify(value)).replace(
    /[<>&\u2028\u2029]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );

/** With `change` applied to every string in it, at any depth. */
export function withStrings<Value>(value: Value, change: (text: string) => string): Value {
  if (typeof value === "string") return change(value) as Value;
  if (Array.isArray(value)) return value.map((each) => withStrings(each, change)) as Value;
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, withStrings(each, change)])) as Value;
}

export function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}

export function withSortedKeys(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withSortedKeys);
  if (!isRecord(value)) return value;
  return Object.fromEntries(sortedEntries(value).map(([key, each]) => [key, withSortedKeys(each)]));
}
