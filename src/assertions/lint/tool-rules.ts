import type { Tool } from "@modelcontextprotocol/client";
import { groupBy } from "../../model/group-by.ts";
import { type Finding, SERVER } from "../../model/lint-findings.ts";
import { schemaIn, wordsOf } from "../inputs/place.ts";
import { isRecord } from "../json-values.ts";
import { estimatedTokens } from "../server-tools.ts";
import { parameterFindings } from "./parameter-rules.ts";
import { schemaFindings } from "./schema-rules.ts";

const VALID_NAME = /^[\w.-]{1,128}$/;
const VAGUE = /^([a-z]{1,9}|get data|process data|do something|perform action)\.?$/i;
const DELETES = /^(delete|destroy|erase|purge|wipe)$/;
/** Not `create`, `add` or `remove`, which often name a pure function. */
const WRITES = /^(write|overwrite|update|insert|rename|send|publish|upload|drop)$/;
const READS =
  /^(get|list|read|find|search|show|describe|check|count|is|can|validate|explain|plan|simulate|generate|fetch|query|should|suggest|estimate)$/;
/** Beside one of these the verb is only talked about, as in `delete_preview`. */
const ABOUT = /^(preview|dry|history|impact|status|count|candidates|list|log|queue|stats|report|plan|policy|info)$/;

/** All that can be told from the tool list alone. */
export function toolListFindings(tools: readonly Tool[]): Finding[] {
  return [
    ...tools.flatMap((tool) => [
      ...definitionFindings(tool),
      ...hintFindings(tool),
      ...schemaFindings(tool),
      ...parameterFindings(tool),
    ]),
    ...serverFindings(tools),
  ];
}

const describe = { action: "set_description", field: "description", value: null };
const tokens = (count: number): string => `about ${count} tokens`;

function* definitionFindings(definition: Tool): Generator<Finding> {
  const tool = definition.name;
  const description = definition.description?.trim() ?? "";
  const field = "description";
  if (!VALID_NAME.test(tool)) yield { tool, code: "E124", field: "name" };
  if (!description) yield { tool, code: "E101", field, fix: describe };
  if (VAGUE.test(description)) yield { tool, code: "W101", field, fix: describe };
  if (description.length > 2000) yield { tool, code: "W111", field, fix: describe };
  if (levelsOf(definition.inputSchema) > 3) yield { tool, code: "W114", field: "args" };
  const size = estimatedTokens(shownToModel(definition));
  if (size > 1000) yield { tool, code: "W115", detail: tokens(size) };
}

/** Icons, metadata and output schemas are for the client. */
const shownToModel = ({ name, description, inputSchema }: Tool): Tool => ({ name, description, inputSchema });

function levelsOf(schema: unknown): number {
  if (!isRecord(schema)) return 0;
  const inner = Object.values(schemaIn(schema.properties)).map((each) => levelsOf(each) + 1);
  return Math.max(levelsOf(schema.items), ...inner);
}

function* hintFindings({ name: tool, annotations = {} }: Tool): Generator<Finding> {
  const { readOnlyHint, destructiveHint } = annotations;
  const words = wordsOf(tool);
  const verb = words.some((word) => ABOUT.test(word))
    ? ""
    : (words.find((word) => [DELETES, WRITES, READS].some((verbs) => verbs.test(word))) ?? "");
  const set = (hint: string, value: boolean): Pick<Finding, "field" | "fix"> => {
    const field = `annotations.${hint}`;
    return { field, fix: { action: "set_annotation", field, value } };
  };
  if (!readOnlyHint) {
    if (destructiveHint === false && DELETES.test(verb)) yield { tool, code: "W108", ...set("destructiveHint", true) };
  } else if (DELETES.test(words[0] ?? "") && verb) yield { tool, code: "E125", ...set("readOnlyHint", false) };
  else if (destructiveHint) yield { tool, code: "W120", field: "annotations" };
  else if (WRITES.test(verb) || DELETES.test(verb)) yield { tool, code: "W108", field: "annotations.readOnlyHint" };
}

function* serverFindings(tools: readonly Tool[]): Generator<Finding> {
  if (tools.length === 0) yield { tool: SERVER, code: "E127" };
  if (tools.length > 128) yield { tool: SERVER, code: "W112", detail: `${tools.length} tools` };
  const size = estimatedTokens(tools.map(shownToModel));
  if (size > 8000) yield { tool: "(all tools)", code: "W106", detail: tokens(size) };
  for (const [tool, named] of groupBy(tools, ({ name }) => name))
    if (named.length > 1) yield { tool, code: "E113", field: "name" };
  for (const [text, alike] of groupBy(tools, ({ description }) => description?.trim().toLowerCase())) {
    const [first, ...others] = new Set(alike.map(({ name }) => name));
    for (const tool of text ? others : [])
      yield { tool, code: "W105", field: "description", detail: `the same as ${first}`, fix: describe };
  }
}
