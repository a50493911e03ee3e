import type { Tool } from "@modelcontextprotocol/client";
import type { Finding } from "../../model/lint-findings.ts";
import { isReadOnly } from "../consent.ts";
import { schemaBreaks } from "./schema-breaks.ts";

/** The changes that can break a caller who was written for the earlier tools. */
export function breakingChanges(before: readonly Tool[], after: readonly Tool[]): Finding[] {
  // Tools that share a name are paired in order.
  const unpaired = [...after];
  return before.flatMap((was): Finding[] => {
    const index = unpaired.findIndex(({ name }) => name === was.name);
    const [now] = index < 0 ? [] : unpaired.splice(index, 1);
    if (now) return [...changesIn(was, now)].map((change) => ({ tool: was.name, ...change }));
    return after.some(({ name }) => name === was.name) ? [] : [{ tool: was.name, code: "E401" }];
  });
}

function* changesIn(was: Tool, now: Tool): Generator<Omit<Finding, "tool">> {
  // Without `properties` an object takes any key, but a tool takes no parameter.
  yield* schemaBreaks("args", { properties: {}, ...was.inputSchema }, { properties: {}, ...now.inputSchema });
  if (was.outputSchema && now.outputSchema) yield* schemaBreaks("output", was.outputSchema, now.outputSchema);
  else if (was.outputSchema) yield { code: "E408" };
  if (isReadOnly(was) && !isReadOnly(now)) yield { code: "E409" };
}
