import { attempt } from "../../system/files.ts";
import type { Schema } from "../inputs/place.ts";
import { type Validator, validatorOf } from "../validator.ts";

const FORMAT = /^format((Exclusive)?(Minimum|Maximum))?$/;

/** A format is only a hint, so a default need not fit it. */
const withoutFormats = <Value>(value: Value): Value =>
  JSON.parse(JSON.stringify(value, (key, each) => (FORMAT.test(key) && typeof each === "string" ? undefined : each)));

/** Throws if the schema is wrong. */
export const compile = (schema: Schema): Validator => validatorOf(withoutFormats(schema));

/** For one part of `root`. A part that does not compile alone takes any value. */
export function validatorOfPart(part: Schema, { $schema, $defs, definitions }: Schema): Validator {
  return attempt(() => compile({ $schema, $defs, definitions, ...part })) ?? (() => undefined);
}
