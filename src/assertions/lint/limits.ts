import { numberIn, type Schema } from "../inputs/place.ts";

const COUNTED: Record<string, string> = { string: "Length", array: "Items", object: "Properties" };

/** The bounds and patterns of `now` that refuse a value which `was` allows, each as a phrase. */
export function tightenedLimits(was: Schema, now: Schema): string[] {
  const keywords: string[] = [];
  const counted = COUNTED[String(was.type)];
  const [least, most] = [`min${counted}`, `max${counted}`];
  if (counted && (numberIn(now[least]) ?? 0) > (numberIn(was[least]) ?? 0)) keywords.push(least);
  if (counted && (numberIn(now[most]) ?? Infinity) < (numberIn(was[most]) ?? Infinity)) keywords.push(most);
  if (was.type === "array" && now.uniqueItems && !was.uniqueItems) keywords.push("uniqueItems");
  // Whether one pattern includes another is not worked out, so any new one counts.
  if (was.type === "string") keywords.push(...["pattern", "format"].filter((key) => now[key] && now[key] !== was[key]));
  if (was.type === "number" || was.type === "integer") keywords.push(...tightenedNumbers(was, now));
  const shown = (value: unknown): string => JSON.stringify(value) ?? "absent";
  return keywords.map((keyword) => `${keyword} was ${shown(was[keyword])}, is ${shown(now[keyword])}`);
}

const BOUNDS = [
  { sign: 1, closed: "minimum", open: "exclusiveMinimum" },
  { sign: -1, closed: "maximum", open: "exclusiveMaximum" },
];

function* tightenedNumbers(was: Schema, now: Schema): Generator<string> {
  const isWhole = was.type === "integer";
  for (const { sign, closed, open } of BOUNDS) {
    // A maximum is negated, so that greater always means tighter.
    const boundOf = (schema: Schema, keyword: string): number => {
      const bound = sign * (numberIn(schema[keyword]) ?? -sign * Infinity);
      if (!isWhole) return bound;
      // Zod gives every integer the safe range, which narrows nothing in practice.
      return Math.max(keyword === open ? Math.floor(bound) + 1 : Math.ceil(bound), Number.MIN_SAFE_INTEGER);
    };
    const earlier = Math.max(boundOf(was, closed), boundOf(was, open));
    const shutsOutBound = !isWhole && boundOf(now, open) === earlier && boundOf(was, open) < earlier;
    if (boundOf(now, closed) > earlier) yield closed;
    if (boundOf(now, open) > earlier || shutsOutBound) yield open;
  }
  const step = numberIn(now.multipleOf);
  const steps = step && (numberIn(was.multipleOf) ?? (isWhole ? 1 : Number.NaN)) / step;
  if (steps !== undefined && !(Math.abs(steps - Math.round(steps)) < 1e-9)) yield "multipleOf";
}
