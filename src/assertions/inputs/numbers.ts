import { isReadOnly } from "../consent.ts";
import { numberIn, type Place, wordsOf } from "./place.ts";

const WAITING = /^(duration|timeout|delay|sleep|wait|seconds|secs|ms|millis|milliseconds)$/;

export const isNumeric = ({ schema }: Place): boolean => schema.type === "number" || schema.type === "integer";

/** A tool that takes as long as it is told to does not hang, so such a number is kept small. */
export const isWaitingTime = (place: Place): boolean =>
  isNumeric(place) && wordsOf(place.name).some((word) => WAITING.test(word));

/** To a tool that signals, 0 and -1 mean whole groups of processes. No system has this id. */
const NO_PROCESS = 2 ** 22 + 1;

/** The only number for a place where any other could do harm. */
export const onlyNumber = ({ tool, name }: Place): number | undefined =>
  !isReadOnly(tool) && /\b(p[gp]?ids?|process ids?)$/.test(wordsOf(name).join(" ")) ? NO_PROCESS : undefined;

/** The least and the greatest value that fit, where there is a limit, and the step that leads past it. */
export function rangeAt({ schema }: Place): { least?: number; most?: number; step: number } {
  const multiple = numberIn(schema.multipleOf) || (schema.type === "integer" ? 1 : undefined);
  const step = multiple ?? 0.001;
  /** `inwards` is 1 for the lower limit and -1 for the upper. */
  const limit = (inclusive: unknown, exclusive: unknown, inwards: number): number | undefined => {
    const open = numberIn(exclusive);
    const given = open ?? numberIn(inclusive);
    if (given === undefined) return undefined;
    const inside = multiple ? inwards * Math.ceil((inwards * given) / multiple) * multiple : given;
    return (inside === open ? inside + inwards * step : inside) + 0;
  };
  return {
    least: limit(schema.minimum, schema.exclusiveMinimum, 1),
    most: limit(schema.maximum, schema.exclusiveMaximum, -1),
    step,
  };
}

/** 1, or what fits and is nearest to it. */
export function sampleNumber(place: Place): number {
  const { least = -Infinity, most = Infinity } = rangeAt(place);
  const multiple = numberIn(place.schema.multipleOf) || 1;
  return onlyNumber(place) ?? Math.min(Math.max(Math.ceil(1 / multiple) * multiple, least), most);
}
