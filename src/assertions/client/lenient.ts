import { isRecord } from "../json-values.ts";

const LISTS = ["content", "contents", "messages", "prompts", "resources", "tools", "values"];
/** These hold the server's own data, where a null means something. */
const OPAQUE = ["data", "structuredContent", "outputSchema", "_meta"];

/** A message without the nulls that many servers write for what is absent, and that the SDK would refuse. */
export function lenient(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(lenient);
  if (!isRecord(value)) return value;
  const entries = Object.entries(value).flatMap(([key, each]): [string, unknown][] => {
    if (each === null) return LISTS.includes(key) ? [[key, []]] : key === "data" ? [[key, each]] : [];
    if (key === "inputSchema") return [[key, { type: "object", ...Object(each) }]];
    return [[key, OPAQUE.includes(key) ? each : lenient(each)]];
  });
  return Object.fromEntries(entries);
}
