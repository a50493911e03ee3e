import * as z from "zod";
import type { ObjectSchema } from "./output-schemas.ts";
import type { Tool } from "./tool.ts";

/** A tool's arguments as plain JSON Schema, without the keywords that only cost tokens. */
export function inputSchemaOf(tool: Tool): ObjectSchema {
  const { properties = {}, required } = z.toJSONSchema(tool.input, {
    override({ jsonSchema }) {
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
    },
  });
  return { type: "object", properties: properties as Record<string, object>, ...(required && { required }) };
}
