import { AjvJsonSchemaValidator } from "@modelcontextprotocol/client/validators/ajv";

/** Says why a value does not fit, if it does not. */
export type Validator = (value: unknown) => string | undefined;

const compiled = new WeakMap<object, Validator>();
const engines = new AjvJsonSchemaValidator();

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
    validator = (value) => validate(value).errorMessage;
    compiled.set(schema, validator);
  }
  return validator;
}
