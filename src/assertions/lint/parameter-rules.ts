import type { Tool } from "@modelcontextprotocol/client";
import type { Code, Finding } from "../../model/lint-findings.ts";
import { listIn, type Schema, schemaIn, wordsOf } from "../inputs/place.ts";
import { alternativesOf, itemsOf } from "./alternatives.ts";

const TYPING = ["type", "$ref", "anyOf", "oneOf", "allOf", "enum", "const", "properties", "items"];
const GENERIC =
  /^(data|value|input|output|payload|info|content|body|params|args|options|config|settings|result|object|item|obj|val|str|num)$/;
/** A name that ends in one of these says what to pass. */
const PLAIN = /(^| )(path|filepath|filename|url|query|id|name|title|message|page|limit|offset|cursor)s?$/;
/** Only at the end: `secret_name` and `password_length` hold no secret. */
const SECRET =
  /(^| )(password|passwd|passphrase|secret|credentials?|bearer|jwt|(api|private|access|secret) ?key|(auth|access|refresh|bearer|api) ?token)$/;

/** What a model lacks to fill in a tool's top-level parameters, and what it should not be asked for. */
export function parameterFindings(tool: Tool): Finding[] {
  const root: Schema = tool.inputSchema;
  const toolWords = wordsOf(tool.description ?? "").map(singular);
  return Object.entries(schemaIn(root.properties)).flatMap(([name, schema]) => {
    const findings: Finding[] = [];
    const field = `args.${name}`;
    const suggest = (code: Code, keyword: string, at = field): void => {
      const fix = { action: `set_${keyword}`, field: `${field}.${keyword}`, value: null };
      findings.push({ tool: tool.name, code, field: at, fix });
    };
    const words = wordsOf(name);
    const alternatives = alternativesOf(schema, root);
    const isOpenText = (each: Schema): boolean => each.type === "string" && !each.enum && each.writeOnly !== true;
    if (SECRET.test(words.join(" ")) && alternatives.some(isOpenText))
      findings.push({ tool: tool.name, code: "E112", field });

    if (alternatives.length === 0 || isExplained(schema, root)) return findings;
    const isMentioned = words.every((word) => toolWords.includes(singular(word)));
    if (!isMentioned && !TYPING.some((keyword) => keyword in schemaIn(schema)))
      suggest("E102", "type", `${field}.type`);
    else if (!isMentioned && !PLAIN.test(words.join(" ")))
      suggest(GENERIC.test(name) ? "W104" : listIn(root.required).includes(name) ? "E103" : "W102", "description");
    return findings;
  });
}

const singular = (word: string): string => word.replace(/(?<=..)s$/, "");

/** By a description, a list of values or a format, or by having parts that explain themselves. */
function isExplained(schema: unknown, root: Schema, depth = 0): boolean {
  return alternativesOf(schema, root).some((each) => {
    if (String(each.description ?? "").trim() || each.format) return true;
    if (each.enum) return each.type !== "boolean";
    if (each.type === "array") return depth < 2 && isExplained(itemsOf(each).rest, root, depth + 1);
    return Object.keys(schemaIn(each.properties)).length > 0;
  });
}
