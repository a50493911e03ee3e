import { isDeepStrictEqual } from "node:util";
import { messageOf, Refusal } from "../../model/refusal.ts";
import { withIntegers } from "../exact-integers.ts";
import type { Assertion } from "../format/assertion.ts";
import { isRecord, parseJson, parsePath } from "../json-values.ts";

const MASKED = "<masked>";
const EACH = Symbol("[*]");

type Step = string | number | typeof EACH;

/** Hides what changes from call to call. A masked field must still be there. */
export interface Mask {
  inValue(value: unknown): unknown;
  /** Text that is not JSON, or has none of the paths, stays as it is. */
  inJsonText(text: string): string;
  inText(text: string): string;
  /** The paths that none of the values has. */
  unusedIn(values: unknown[]): string[];
}

export async function maskOf({ mask = [], mask_regex = [] }: Assertion["snapshot"] = {}): Promise<Mask> {
  const paths = mask.map((path) =>
    path.split("[*]").flatMap((part, index): Step[] => {
      const steps = parsePath(index > 0 || !part ? `$${part}` : part) ?? [];
      return index > 0 ? [EACH, ...steps] : steps;
    }),
  );
  const { RE2JS } = await import("re2js");
  const patterns = mask_regex.map((pattern) => {
    try {
      return RE2JS.compile(pattern);
    } catch (error) {
      throw new Refusal(`mask_regex needs valid RE2 patterns: ${messageOf(error)}`);
    }
  });
  const inValue = (value: unknown): unknown => paths.reduce(masked, value);
  return {
    inValue,
    unusedIn: (values) =>
      mask.filter((_, at) => values.every((value) => isDeepStrictEqual(masked(value, paths[at] ?? []), value))),
    inJsonText(text) {
      const document = paths.length > 0 ? parseJson(text) : undefined;
      const after = JSON.stringify(inValue(document));
      return after === JSON.stringify(document) ? text : withIntegers(after);
    },
    inText: (text) => patterns.reduce((sofar, pattern) => pattern.matcher(sofar).replaceAll(MASKED), text),
  };
}

function masked(value: unknown, [step, ...rest]: Step[]): unknown {
  if (value === undefined) return value;
  if (step === undefined) return MASKED;
  if (Array.isArray(value)) return value.map((item, at) => (step === EACH || step === at ? masked(item, rest) : item));
  const isThere = isRecord(value) && typeof step === "string" && Object.hasOwn(value, step);
  return isThere ? { ...value, [step]: masked(value[step], rest) } : value;
}
