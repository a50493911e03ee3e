import type { Tool } from "@modelcontextprotocol/client";
import { isReadOnly } from "../consent.ts";
import { isNumeric, isWaitingTime, onlyNumber, sampleNumber } from "./numbers.ts";
import { DEEPEST, formsAt, itemAt, listIn, numberIn, type Place, propertiesAt, rootOf } from "./place.ts";
import { formatted, isHarmlessFor, isPath, sampleString } from "./strings.ts";

export type Arguments = Record<string, unknown>;

export const MOST_ITEMS = 1000;

/** Plain arguments that fit the tool's schema, as far as that can be done with harmless strings. */
export const sampleArguments = (tool: Tool, fixtureFile?: string, withOptional = false): Arguments =>
  Object(sampleAt(rootOf(tool, fixtureFile), withOptional));

/** `variant` tells the items of a list apart. */
export function sampleAt(given: Place, withOptional = false, variant = 0): unknown {
  const place = simplestForm(given);
  const { schema, depth } = place;
  if (schema.const !== undefined) return schema.const;
  const choices = listIn(schema.enum);
  if (choices.length > 0)
    return variant === 0 && choices.includes(schema.default) ? schema.default : choices[variant % choices.length];
  // Left at its default, a switch would show nothing new.
  if (withOptional && schema.type === "boolean") return schema.default !== true;
  const suggested = [schema.default, ...listIn(schema.examples)].find((value) => isUsable(value, place));
  if (suggested !== undefined && variant === 0) return suggested;
  if (isNumeric(place)) return onlyNumber(place) ?? sampleNumber(place) + variant;
  if (schema.type === "boolean") return variant % 2 === 1;
  if (schema.type === "null") return null;
  if (schema.type === "array") {
    const fixed = listIn(schema.prefixItems ?? schema.items).length;
    const wanted = Math.max(numberIn(schema.minItems) ?? 0, fixed, depth < DEEPEST / 2 ? 1 : 0);
    return sampleItems(place, depth > DEEPEST ? 0 : Math.min(wanted, numberIn(schema.maxItems) ?? MOST_ITEMS));
  }
  if (schema.type !== "object")
    return sampleString({ ...place, name: variant ? `${variant}_${place.name}` : place.name });
  const filled = propertiesAt(place).filter(
    (each) => depth < DEEPEST && (each.isRequired || (withOptional && depth < 2) || mustBeGiven(each.place)),
  );
  return Object.fromEntries(filled.map((each) => [each.place.name, sampleAt(each.place, withOptional, variant)]));
}

export const sampleItems = (list: Place, count: number): unknown[] =>
  Array.from({ length: Math.min(count, MOST_ITEMS + 1) }, (_, index) =>
    sampleAt(itemAt(list, index), false, list.schema.uniqueItems ? index : 0),
  );

/** The first of the forms that nest least, so that a recursive union comes to an end. Null is a last resort. */
function simplestForm(place: Place): Place {
  const forms = formsAt(place);
  if (forms.length < 2) return forms[0] ?? place;
  const costs = forms.map((form) => (form.schema.type === "null" && place.depth < 3 ? Infinity : nesting(form, 2)));
  return forms[costs.indexOf(Math.min(...costs))] ?? place;
}

/** How many levels of objects and lists a form needs, looking `ahead` levels. */
function nesting(form: Place, ahead: number): number {
  const { type } = form.schema;
  if (ahead === 0 || (type !== "object" && type !== "array")) return 0;
  const inner =
    type === "array" ? [itemAt(form, 0)] : propertiesAt(form).flatMap((each) => (each.isRequired ? each.place : []));
  return 1 + Math.max(0, ...inner.map((place) => Math.min(...formsAt(place).map((each) => nesting(each, ahead - 1)))));
}

/** Left out, it would take its default, which may be a long wait. A timeout only limits one. */
export const mustBeGiven = (place: Place): boolean =>
  !/timeout/i.test(place.name) && formsAt(place).some(isWaitingTime);

/** An example may well be a real path, address, query or command. */
function isUsable(value: unknown, place: Place): boolean {
  if (typeof value === "string")
    return isReadOnly(place.tool) && !isPath(place) && !formatted(place) && isHarmlessFor(value, place);
  return typeof value === "boolean" || (typeof value === "number" && !isWaitingTime(place) && !onlyNumber(place));
}
