import { createContext, Script } from "node:vm";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/client/validators/ajv";

/** Says why a value does not fit, if it does not. */
export type Validator = (value: unknown) => string | undefined;

const compiled = new WeakMap<object, Validator>();
const engines = new AjvJsonSchemaValidator();

const PATTERN_MS = 1000;
const call = new Script("work()");
const context = createContext();

/** A server's pattern may backtrack for hours, and only a script's time limit can stop that. Throws at the limit. */
export function inTime<Result>(work: () => Result): Result {
  context.work = work;
  return call.runInContext(context, { timeout: PATTERN_MS });
}

/** Any format name is legal, but Ajv complains on stderr of each that it does not know. */
function withKnownFormats(schema: object): Record<string, unknown> {
  const { formats } = Object(Reflect.get(engines, "ajv"));
  const isUnknown = (key: string, value: unknown): boolean =>
    key === "format" && typeof value === "string" && !(value in formats);
  return JSON.parse(JSON.stringify(schema, (key, value) => (isUnknown(key, value) ? undefined : value)));
}

/** The check that the SDK's clients make. Throws if the schema itself is wrong. */
export function validatorOf(schema: object): Validator {
  let validator = compiled.get(schema);
  if (!validator) {
    // A shared engine would take two schemas with one `$id` for the same.
    const validate = ("$id" in schema ? new AjvJsonSchemaValidator() : engines).getValidator(withKnownFormats(schema));
    const check: Validator = (value) => validate(value).errorMessage;
    validator = JSON.stringify(schema).includes('"pattern') ? (value) => inTime(() => check(value)) : check;
    compiled.set(schema, validator);
  }
  return validator;
}
