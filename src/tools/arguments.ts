import * as z from "zod";
import { Refusal } from "../model/refusal.ts";
import { cut } from "../model/text.ts";
import { LONGEST_TIMEOUT_SECONDS } from "../system/capture.ts";
import { attempt } from "../system/files.ts";

/** The kinds of argument. Clients send arrays, numbers and booleans as strings at times, so each accepts that too. */

const LONGEST_TEXT = 20_000;
const MOST_ITEMS = 50_000;

// Refinements, unlike `max`, stay out of the advertised schema, where they would cost tokens in every conversation.
export const text = () =>
  z
    .string()
    .refine((value) => value.length <= LONGEST_TEXT, `must be at most ${LONGEST_TEXT} characters`)
    .refine((value) => !value.includes("\0"), "must not hold a NUL character");

function listFromText(value: unknown): unknown {
  if (typeof value !== "string") return value;
  // A name such as [id].py only looks like JSON.
  return (/^\s*\[/.test(value) && attempt(() => JSON.parse(value))) || [value];
}

export const list = (most = MOST_ITEMS) =>
  z.preprocess(
    listFromText,
    z.array(text()).refine((items) => items.length <= most, `must have at most ${most} items`),
  );

function splitAtCommas(value: unknown): unknown {
  const items = listFromText(value);
  if (!Array.isArray(items)) return items;
  return items.flatMap((item) => (typeof item === "string" ? item.split(/, */) : item));
}

/** Several of a few words, which may also come separated by commas. */
export const choices = <const Word extends string>(words: [Word, ...Word[]]) =>
  z.preprocess(splitAtCommas, z.array(z.enum(words)));

const numberFromText = (value: unknown): unknown =>
  typeof value === "string" && /^\s*-?\d+(\.\d+)?\s*$/.test(value) ? Number(value) : value;

const numeric = (kind: z.ZodNumber, isInRange: (value: number) => boolean, range: string) =>
  z.preprocess(numberFromText, kind.refine(isInRange, `must be ${range}`));

export const integer = (least: number, most: number) =>
  numeric(z.int(), (value) => value >= least && value <= most, `from ${least} to ${most}`);

export const seconds = () =>
  numeric(
    z.number(),
    (value) => value > 0 && value <= LONGEST_TIMEOUT_SECONDS,
    `above 0 and at most ${LONGEST_TIMEOUT_SECONDS} seconds`,
  );

export const percentage = () => numeric(z.number(), (value) => value >= 0 && value <= 100, "from 0 to 100");

export const flag = () =>
  z.preprocess(
    (value) => (typeof value === "string" && /^(true|false)$/i.test(value) ? /^t/i.test(value) : value),
    z.boolean(),
  );

export function parseArguments<Input extends z.ZodObject>(input: Input, given: unknown): z.output<Input> {
  // Clients fill in null, or an empty string, for an argument that they mean to leave out.
  const entries = Object.entries(given ?? {}).filter(
    ([, value]) => value !== null && value !== "" && value !== undefined,
  );
  const known = Object.keys(input.shape);
  const unknown = entries.map(([name]) => name).filter((name) => !known.includes(name));
  if (unknown.length > 0)
    throw new Refusal(`Unknown argument ${cut(unknown.join(", "), 200)}. Use: ${known.join(", ")}.`);
  const parsed = input.safeParse(Object.fromEntries(entries));
  if (parsed.success) return parsed.data;
  const issues = parsed.error.issues
    .slice(0, 5)
    .map(({ path, message }) => `${path.join(".")}: ${message.replace(/^Invalid \w+: /, "")}`);
  throw new Refusal(issues.join("; "));
}

export const shard = () =>
  text().refine((value) => {
    const [, index, count] = /^(\d+)\/(\d+)$/.exec(value) ?? [];
    return Number(index) >= 1 && Number(index) <= Number(count);
  }, 'must be like "2/8": one of so many slices, from 1');
