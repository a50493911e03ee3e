import type { Tool } from "@modelcontextprotocol/client";
import type { Finding } from "../../model/lint-findings.ts";
import { messageOf } from "../../model/refusal.ts";
import { cut } from "../../model/text.ts";
import { listIn, type Schema, schemaIn } from "../inputs/place.ts";
import { isRecord } from "../json-values.ts";
import { alternativesOf, hasEveryType, itemsOf } from "./alternatives.ts";
import { compile, validatorOfPart } from "./compile.ts";

type Defect = Omit<Finding, "tool">;

/** The defects in a tool's schemas that break a client or a call. */
export function schemaFindings({ name, inputSchema, outputSchema }: Tool): Finding[] {
  const choice = ["anyOf", "oneOf", "allOf"].find((keyword) => keyword in inputSchema);
  const defects: Defect[] = [
    ...(choice ? [{ code: "E126", field: "args", detail: choice } as const] : []),
    ...defectsIn(inputSchema, "args"),
    ...(outputSchema ? defectsIn(outputSchema, "output") : []),
  ];
  // The alternatives of a choice can share a defect.
  const distinct = new Map(defects.map((defect) => [`${defect.code} ${defect.field}`, defect]));
  return [...distinct.values()].map((defect) => ({ tool: name, ...defect }));
}

function* defectsIn(root: Schema, side: "args" | "output"): Generator<Defect> {
  try {
    compile(root);
  } catch (error) {
    yield { code: "E120", field: side, detail: cut(messageOf(error).replace(/ from id #$/, ""), 200) };
    return;
  }
  for (const { field, schema, alternatives } of partsOf(root, side)) {
    for (const name of alternatives.flatMap(undeclared)) yield { code: "E121", field: `${field}.${name}` };
    if (side === "output") continue;
    if (!hasEveryType(alternatives) && alternatives.some(lacksItems))
      yield { code: "E122", field, fix: { action: "set_items", field: `${field}.items`, value: null } };
    // Null is how Python's servers say that there is no default.
    const given = schema.default ?? undefined;
    const misfit = given !== undefined && validatorOfPart(schema, root)(given);
    if (misfit)
      yield { code: "E123", field, detail: cut(misfit.replace(/^data/, cut(JSON.stringify(given), 60)), 200) };
  }
}

const lacksItems = ({ type, items, prefixItems, enum: values }: Schema): boolean =>
  type === "array" && (items ?? prefixItems ?? values) === undefined;

/** A map may require a key without declaring it. */
function undeclared({ properties, required, patternProperties, additionalProperties }: Schema): string[] {
  const isMap = patternProperties || Object.keys(schemaIn(additionalProperties)).length > 0;
  if (!isRecord(properties) || isMap) return [];
  return listIn(required).flatMap((name) => (Object.hasOwn(properties, String(name)) ? [] : String(name)));
}

/** The root and each schema within it. What a `$ref` leads to is visited once, by its shortest path. */
function* partsOf(root: Schema, side: string): Generator<{ field: string; schema: Schema; alternatives: Schema[] }> {
  const queue: [string, unknown][] = [[side, root]];
  const seen = new Set<unknown>();
  for (const [field, schema] of queue) {
    if (!isRecord(schema)) continue;
    // A merged `allOf` is a new object each time.
    const identity = schema.allOf ? JSON.stringify(schema) : schema;
    if (seen.has(identity)) continue;
    seen.add(identity);
    const alternatives = alternativesOf(schema, root);
    yield { field, schema, alternatives };
    for (const each of alternatives) {
      const { first, rest } = itemsOf(each);
      for (const [name, inner] of Object.entries(schemaIn(each.properties))) queue.push([`${field}.${name}`, inner]);
      for (const [index, inner] of first.entries()) queue.push([`${field}[${index}]`, inner]);
      queue.push([`${field}[]`, rest], [`${field}.*`, each.additionalProperties]);
    }
  }
}
