import type { Tool } from "@modelcontextprotocol/client";
import { generateSync } from "json-schema-faker";
import { digest } from "../../system/cache.ts";
import { attempt } from "../../system/files.ts";
import { isRecord } from "../json-values.ts";
import { isWaitingTime, onlyNumber, sampleNumber } from "./numbers.ts";
import { formsAt, itemAt, listIn, type Place, propertiesAt, rootOf } from "./place.ts";
import { type Arguments, mustBeGiven, sampleAt } from "./sample.ts";
import { asPath, formatted, isHarmless, isHarmlessFor, isPath, sampleString } from "./strings.ts";

const LARGEST_SIZE = 200;
/** Nested unions multiply. */
const MOST_FORMS = 32;
const SAFE_FORMATS = /^(date|time|date-time|uuid)$/;

/** A 32-bit number that depends on all of `parts`. */
export const seedFrom = (...parts: (string | number)[]): number =>
  Number.parseInt(digest(parts.join(" ")).slice(0, 8), 16);

/** Seeded arguments for a tool, or nothing if its schema is beyond the generator. */
export function randomArguments(tool: Tool, seed: number, fixtureFile?: string): Arguments | undefined {
  const made = attempt(() =>
    generateSync(JSON.parse(JSON.stringify(tool.inputSchema, moderate)), { seed, maxDepth: 4, refDepthMax: 3 }),
  );
  return isRecord(made) ? Object(tamed(made, [rootOf(tool, fixtureFile)])) : undefined;
}

/** The boundary values have tried the far limits. Between them, nearly every number would be huge. */
function moderate(key: string, value: unknown): unknown {
  if (key === "$schema" && typeof value === "string") return undefined;
  if (typeof value !== "number") return value;
  if (/^(min|max)(Length|Items|Properties)$/.test(key)) return Math.min(value, LARGEST_SIZE);
  return /^(exclusive)?(minimum|maximum)$/i.test(key) && Math.abs(value) >= 2 ** 31 - 1 ? undefined : value;
}

/** A generated value with only harmless strings and short waits. In a union, it may belong to any of `places`. */
function tamed(value: unknown, places: Place[]): unknown {
  const forms = places.flatMap(formsAt).slice(0, MOST_FORMS);
  if (forms.some(({ schema }) => schema.const === value || listIn(schema.enum).includes(value))) return value;
  if (typeof value === "string")
    return harmless(value, forms.find(({ schema }) => schema.type === "string") ?? forms[0]);
  const wait = forms.find(isWaitingTime);
  if (typeof value === "number")
    return forms.map(onlyNumber).find(Boolean) ?? (wait ? Math.min(value, sampleNumber(wait)) : value);
  if (Array.isArray(value))
    return value.map((item, index) =>
      tamed(
        item,
        forms.map((form) => itemAt(form, index)),
      ),
    );
  if (!isRecord(value)) return value;
  const declared = forms.flatMap(propertiesAt).map(({ place }) => place);
  const given = Object.entries(value).flatMap(([name, each]) => {
    const own = declared.filter((place) => place.name === name);
    if (own.length > 0) return [[name, tamed(each, own)]];
    const others = forms.map((form) => ({ ...form, name, schema: Object(form.schema.additionalProperties) }));
    return isHarmless(name) ? [[name, tamed(each, others)]] : [];
  });
  return Object.fromEntries([...declared.filter(mustBeGiven).map((place) => [place.name, sampleAt(place)]), ...given]);
}

function harmless(text: string, place: Place | undefined): string {
  // A random word of two letters could be a command's name.
  const word = `x${text.replace(/\W/g, "x").slice(1)}`.replace(/(?<=^.)./, "_");
  if (!place) return word;
  if (SAFE_FORMATS.test(`${place.schema.format}`)) return /^[\w:.+-]+$/.test(text) ? text : sampleString(place);
  if (isPath(place)) return place.schema.pattern ? sampleString(place) : asPath(`TODO_${word}`, place);
  if (formatted(place)) return sampleString(place);
  if (place.schema.pattern) return isHarmlessFor(text, place) ? text : sampleString(place);
  return word;
}
