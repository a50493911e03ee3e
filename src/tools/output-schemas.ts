/** Output schemas name the main fields and require only `status`, so that a refusal fits them too. */

export interface ObjectSchema {
  type: "object";
  properties: Record<string, object>;
  required?: string[];
  [keyword: string]: unknown;
}

export const STRING = { type: "string" };
export const INTEGER = { type: "integer" };
export const arrayOf = (items: object): object => ({ type: "array", items });
export const objectWith = (properties: Record<string, object>): ObjectSchema => ({ type: "object", properties });

export const replySchema = (properties: Record<string, object>): ObjectSchema => ({
  ...objectWith({ status: STRING, message: STRING, run: STRING, next: STRING, ...properties }),
  required: ["status"],
});

export const FAILURES = arrayOf(
  objectWith({ id: STRING, file: STRING, line: INTEGER, message: STRING, origin: STRING, count: INTEGER }),
);

export const RUN_FIELDS = {
  framework: STRING,
  passed: INTEGER,
  failed: INTEGER,
  skipped: INTEGER,
  errors: INTEGER,
  total: INTEGER,
  exit_code: INTEGER,
  failures: FAILURES,
};
