import type { Miss } from "./expectations.ts";
import type { Expectations } from "./format/assertion.ts";
import { goJson, printed, withSortedKeys } from "./json-values.ts";

export interface Notification {
  method: string;
  params?: Record<string, unknown>;
}

const only = (method: string, all: readonly Notification[]): Notification[] =>
  all.filter((each) => each.method === `notifications/${method}`);
const shown = (items: readonly string[]): string => items.join("\n") || "none";

export function* logMisses(all: readonly Notification[], expect: Expectations): Generator<Miss> {
  const messages = only("message", all).map(({ params }) => ({
    level: String(params?.level),
    data: printed(params?.data),
  }));
  const actual = shown(messages.map(({ level, data }) => `${level}: ${data}`));
  if (messages.length < (expect.min_messages ?? 0))
    yield { expected: `at least ${expect.min_messages} log messages`, actual };
  for (const wanted of expect.contains_level ?? []) {
    if (!messages.some(({ level }) => level === wanted)) yield { expected: `a log message of level ${wanted}`, actual };
  }
  for (const part of expect.contains_data ?? []) {
    if (!messages.some(({ data }) => data.includes(part)))
      yield { expected: `a log message that contains "${part}"`, actual };
  }
}

export function* notificationMisses(all: readonly Notification[], expect: Expectations): Generator<Miss> {
  const params = all.map((each) => withSortedKeys(each.params ?? {}));
  const actual = shown(all.map(({ method }, index) => `${method} ${JSON.stringify(params[index])}`));
  const hasMethod = (wanted: string): boolean => all.some(({ method }) => method === wanted);
  const hasData = (part: string): boolean =>
    params.some((each) => goJson(each).includes(part) || JSON.stringify(each).includes(part));
  if (all.length < (expect.min_count ?? 0)) yield { expected: `at least ${expect.min_count} notifications`, actual };
  if (all.length > (expect.max_count ?? Infinity))
    yield { expected: `at most ${expect.max_count} notifications`, actual };
  for (const method of expect.methods ?? []) if (!hasMethod(method)) yield { expected: `a ${method}`, actual };
  for (const method of expect.not_methods ?? []) if (hasMethod(method)) yield { expected: `no ${method}`, actual };
  for (const part of expect.contains_data ?? [])
    if (!hasData(part)) yield { expected: `a notification that contains ${part}`, actual };
  for (const part of expect.not_contains_data ?? [])
    if (hasData(part)) yield { expected: `no notification that contains ${part}`, actual };
}

export function* progressMisses(all: readonly Notification[], { min_progress = 0 }: Expectations): Generator<Miss> {
  const { length } = only("progress", all);
  if (length < min_progress)
    yield { expected: `at least ${min_progress} progress notifications`, actual: String(length) };
}

export const isUpdateOf = (uri: string, all: readonly Notification[]): boolean =>
  only("resources/updated", all).some(
    ({ params }) => params?.uri === uri || String(params?.uri).startsWith(uri.replace(/\/?$/, "/")),
  );
