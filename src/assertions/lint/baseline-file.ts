import { existsSync } from "node:fs";
import type { Tool } from "@modelcontextprotocol/client";
import { Refusal } from "../../model/refusal.ts";
import { readJson } from "../../system/files.ts";
import { schemaIn } from "../inputs/place.ts";
import { isRecord, withSortedKeys } from "../json-values.ts";
import { byName, writeJson } from "../stored-json.ts";

const VERSION = 1;

const isTool = (value: unknown): value is Tool =>
  isRecord(value) &&
  typeof value.name === "string" &&
  schemaIn(value.inputSchema).type === "object" &&
  [value.outputSchema, value.annotations].every((each) => each === undefined || isRecord(each));

/** Nothing if there is no such file. Any other content is an error, so that nothing overwrites it. */
export function readToolBaseline(path: string): Tool[] | undefined {
  if (!existsSync(path)) return undefined;
  const { version, tools, entries } = Object(readJson(path));
  if (version === VERSION && Array.isArray(tools) && tools.length > 0 && tools.every(isTool)) return tools;
  if (Array.isArray(entries) || entries === null)
    throw new Refusal(`${path} is a baseline of assertions, not of tools. Give lint a file of its own`);
  if (typeof version === "number" && version > VERSION && tools)
    throw new Refusal(`${path} has version ${version}, and this Assay reads version ${VERSION}. Upgrade Assay`);
  throw new Refusal(`${path} is not a tool list saved by lint --save-baseline. Fix it or delete it`);
}

/** Only the parts that are compared, in an order that does not depend on the server's. */
export function saveToolBaseline(path: string, tools: readonly Tool[]): void {
  const saved = tools.toSorted(byName).map(({ name, annotations, inputSchema, outputSchema }) => ({
    name,
    ...Object(withSortedKeys({ annotations, inputSchema, outputSchema })),
  }));
  writeJson(path, { version: VERSION, tools: saved });
}
