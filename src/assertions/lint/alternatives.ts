import { isDeepStrictEqual } from "node:util";
import { listIn, referred, type Schema, schemaIn } from "../inputs/place.ts";
import { isRecord } from "../json-values.ts";

const TYPES = ["string", "number", "boolean", "null", "array", "object"];
/** Choices within `allOf` multiply. */
const MOST = 1000;

/**
 * All that a schema allows, as schemas with one `type` each and no `$ref`, `allOf`, `anyOf`, `oneOf` or `const`.
 * `formsAt` is not enough to judge by, as it keeps only the first few choices and merges them loosely.
 */
export const alternativesOf = (schema: unknown, root: Schema): Schema[] => spread(schema, root, []).flatMap(typed);

export const hasEveryType = (alternatives: readonly Schema[]): boolean =>
  TYPES.every((type) => alternatives.some((each) => each.type === type));

function spread(schema: unknown, root: Schema, followed: readonly string[]): Schema[] {
  const { $ref, allOf, anyOf, oneOf, type, const: only, ...own } = schemaIn(schema);
  if (schema === false || isDeepStrictEqual(own.not, {})) return [];
  const inner = (each: unknown): Schema[] => spread(each, root, followed);
  const isNew = typeof $ref === "string" && !followed.includes($ref);
  const choices = [
    type === undefined ? [{}] : [type, own.nullable === true ? "null" : []].flat().map((each) => ({ type: each })),
    only === undefined ? [{}] : [{ enum: [only] }],
    isNew ? spread(referred($ref, root), root, [...followed, $ref]) : [{}],
    ...listIn(allOf).map(inner),
    ...[anyOf, oneOf].filter(Array.isArray).map((list) => list.flatMap(inner)),
  ];
  return choices.reduce<Schema[]>(
    (sofar, more) => sofar.flatMap((a) => more.flatMap((b) => intersection(a, b))).slice(0, MOST),
    [own],
  );
}

export const isSubtype = (type: unknown, of: unknown): boolean =>
  type === of || (type === "integer" && of === "number");
export const holds = (list: unknown, value: unknown): boolean =>
  listIn(list).some((each) => each === value || (typeof each === "object" && isDeepStrictEqual(each, value)));

function intersection(a: Schema, b: Schema): Schema[] {
  if (a.type && b.type && !isSubtype(a.type, b.type) && !isSubtype(b.type, a.type)) return [];
  return [combined(a, b, stricter)];
}

function combined(a: Schema, b: Schema, settle: (a: unknown, b: unknown, key: string) => unknown): Schema {
  const shared = Object.keys(a).filter((key) => Object.hasOwn(b, key));
  return { ...a, ...b, ...Object.fromEntries(shared.map((key) => [key, settle(a[key], b[key], key)])) };
}

function stricter(a: unknown, b: unknown, keyword: string): unknown {
  if (keyword === "type") return isSubtype(a, b) ? a : b;
  if (keyword === "enum") return listIn(a).filter((value) => holds(b, value));
  if (keyword === "required") return [...new Set([...listIn(a), ...listIn(b)])];
  if (keyword === "properties") return combined(schemaIn(a), schemaIn(b), both);
  if (/^(min|exclusiveMin)/.test(keyword)) return Math.max(Number(a), Number(b));
  if (/^(max|exclusiveMax)/.test(keyword)) return Math.min(Number(a), Number(b));
  return /^(items|additionalProperties)$/.test(keyword) && isRecord(a) ? both(a, b) : a;
}

/** Flat and without repeats, so that a recursive schema comes back to a value that was seen before. */
function both(...schemas: unknown[]): Schema {
  const parts = schemas.flatMap((each) => (`${Object.keys(schemaIn(each))}` === "allOf" ? Object(each).allOf : [each]));
  return { allOf: parts.filter((part, index) => !holds(parts.slice(0, index), part)) };
}

function typeOf(value: unknown): string {
  if (value === null) return "null";
  if (Array.isArray(value)) return "array";
  return Number.isInteger(value) ? "integer" : typeof value;
}

function typed(schema: Schema): Schema[] {
  const implied = schema.type ?? (schema.properties ? "object" : schema.items ? "array" : undefined);
  return (implied ? [implied] : TYPES).flatMap((type) => {
    const all = schema.enum ?? (type === "boolean" ? [true, false] : undefined);
    if (!all) return { ...schema, type };
    const values = listIn(all).filter((value) => isSubtype(typeOf(value), type));
    return values.length > 0 ? { ...schema, type, enum: values } : [];
  });
}

/** The schemas of an array's first items, if it is a tuple, and of the rest. Both drafts' spellings are read. */
export function itemsOf({ prefixItems, items, additionalItems }: Schema): { first: unknown[]; rest: unknown } {
  return Array.isArray(items) ? { first: items, rest: additionalItems } : { first: listIn(prefixItems), rest: items };
}
