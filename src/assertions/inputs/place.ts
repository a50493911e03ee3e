import type { Tool } from "@modelcontextprotocol/client";
import { attempt } from "../../system/files.ts";
import { isRecord } from "../json-values.ts";

/** A JSON Schema as a server gave it, so any keyword may hold anything. */
export type Schema = Record<string, unknown>;

/** A recursive schema is followed this far. */
export const DEEPEST = 6;
const MOST_FORMS = 8;

/** A position in a tool's arguments, for which a value is to be made up. */
export interface Place {
  tool: Tool;
  /** The property that holds it. The items of a list have the list's name. */
  name: string;
  schema: Schema;
  depth: number;
  /** A file of the fixture, as `{{fixture}}/…`, if there is a fixture. */
  fixtureFile?: string;
}

export const schemaIn = (value: unknown): Schema => (isRecord(value) ? value : {});
export const numberIn = (value: unknown): number | undefined => (typeof value === "number" ? value : undefined);
export const listIn = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

export const rootOf = (tool: Tool, fixtureFile?: string): Place => ({
  tool,
  name: "",
  depth: 0,
  fixtureFile,
  schema: tool.inputSchema,
});

/** Each form that a value may take here, with one `type`: references followed, and choices spread out. Null is last. */
export function formsAt(place: Place): Place[] {
  const isNull = ({ type }: Schema): number => Number(type === "null");
  return formsOf(place.schema, place.tool.inputSchema, 0)
    .sort((a, b) => isNull(a) - isNull(b))
    .map((schema) => ({ ...place, schema }));
}

function formsOf(schema: Schema, root: Schema, hops: number): Schema[] {
  const { $ref, allOf, anyOf, oneOf, ...own } = schema;
  if (hops > DEEPEST) return [own];
  const inner = (each: unknown): Schema[] => formsOf(schemaIn(each), root, hops + 1);
  const choices = [
    ...(typeof $ref === "string" ? [inner(referred($ref, root))] : []),
    ...listIn(allOf).map(inner),
    ...[anyOf, oneOf].map((list) => listIn(list).flatMap(inner)),
    listIn(own.type).map((type) => ({ type })),
  ].filter((forms) => forms.length > 0);
  const forms = choices.reduce(
    (sofar, more) => sofar.flatMap((a) => more.map((b) => merged(a, b))).slice(0, MOST_FORMS),
    [own],
  );
  return hops > 0 ? forms : forms.map((form) => ({ ...form, type: form.type ?? impliedType(form) }));
}

/** Only within the schema: nothing is fetched. */
export function referred(reference: string, root: Schema): unknown {
  if (!/^#(\/|$)/.test(reference)) return undefined;
  const keys = (attempt(() => decodeURIComponent(reference)) ?? reference).split("/").slice(1);
  return keys.reduce<unknown>((node, key) => Object(node)[key.replaceAll("~1", "/").replaceAll("~0", "~")], root);
}

const merged = (a: Schema, b: Schema): Schema => ({
  ...b,
  ...a,
  type: b.type ?? a.type,
  ...(isRecord(b.properties) && { properties: { ...b.properties, ...schemaIn(a.properties) } }),
  required: [...listIn(a.required), ...listIn(b.required)],
});

function impliedType(schema: Schema): string | undefined {
  if (schema.properties) return "object";
  if (schema.items) return "array";
  return (schema.minimum ?? schema.maximum) === undefined ? undefined : "number";
}

/** The declared properties of an object, and those that it requires without declaring them. */
export function propertiesAt(place: Place): { place: Place; isRequired: boolean }[] {
  const declared = schemaIn(place.schema.properties);
  const required = listIn(place.schema.required).map(String);
  return [...new Set([...Object.keys(declared), ...required])].map((name) => ({
    place: { ...place, name, schema: schemaIn(declared[name]), depth: place.depth + 1 },
    isRequired: required.includes(name),
  }));
}

export function itemAt(place: Place, index: number): Place {
  const { prefixItems, items } = place.schema;
  return { ...place, schema: schemaIn(listIn(prefixItems ?? items)[index] ?? items), depth: place.depth + 1 };
}

/** The words of a name such as `maxWait` or `max_wait`. */
export const wordsOf = (name: string): string[] =>
  name
    .replace(/([a-z\d])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .split(/[^a-z\d]+/)
    .filter(Boolean);
