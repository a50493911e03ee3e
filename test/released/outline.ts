// Turns schemas and replies into lists of lines, so that "offers at least as much" is a comparison of sets.
import { readFileSync } from "node:fs";
import { join } from "node:path";

export interface Schema {
  type?: string | string[];
  enum?: unknown[];
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
}

/** A line for each type and choice, such as `only[]: string = "lint"`. */
export function outlineSchema(schema: Schema, path: string): string[] {
  const own = [schema.type ?? "any"]
    .flat()
    .flatMap((type) => schema.enum?.map((each) => `${path}: ${type} = ${JSON.stringify(each)}`) ?? `${path}: ${type}`);
  return [
    ...own,
    ...(schema.items ? outlineSchema(schema.items, `${path}[]`) : []),
    ...Object.entries(schema.properties ?? {}).flatMap(([name, each]) => outlineSchema(each, `${path}.${name}`)),
  ];
}

/** A line for each field that holds a value, such as `failures[].line: number`. */
export function outlineValue(value: unknown, path = ""): string[] {
  if (Array.isArray(value)) return [...new Set(value.flatMap((each) => outlineValue(each, `${path}[]`)))];
  if (typeof value !== "object" || value === null) return [`${path}: ${typeof value}`];
  return Object.entries(value).flatMap(([name, each]) => outlineValue(each, path ? `${path}.${name}` : name));
}

/** The released lines that are gone. A type with no choices still takes each former choice. */
export function missingFrom(today: readonly string[], list: "schemas" | "fields", name: string): string[] {
  const released: string[] = JSON.parse(readFileSync(join(import.meta.dirname, `surface/${list}.json`), "utf8"))[name];
  return released.filter((line) => !today.includes(line) && !today.includes(line.replace(/ = .*/, "")));
}
