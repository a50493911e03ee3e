/** The codes of `assay assert lint`. */

export type Severity = "error" | "warning";

interface Rule {
  severity: Severity;
  /** What is wrong, then what to change. */
  text: string;
}

const error = (text: string): Rule => ({ severity: "error", text });
const warning = (text: string): Rule => ({ severity: "warning", text });

export const RULES = {
  E101: error("The tool has no description. Say what it does and when to use it."),
  E102: error("A parameter has neither a type nor a description. Give it a type, or say what it takes."),
  E103: warning("Nothing explains a required parameter. Describe it."),
  E112: error("A secret has to pass through the model. Read it from the environment, or mark it writeOnly."),
  E113: error("Tools share a name, so only one can be called. Rename the others."),
  E120: error("A schema does not compile. Correct it."),
  E121: error('"required" names a property that is not declared. Declare it, or correct the name.'),
  E122: error('An array has no "items", which some clients refuse. Add the schema of its items.'),
  E123: error("A default does not fit its own schema. Change one of them."),
  E124: error("The tool's name is invalid. Use 1 to 128 ASCII letters, digits, underscores, hyphens and dots."),
  E125: error("A tool that deletes is marked read-only, so clients may call it unasked. Set readOnlyHint to false."),
  E126: error("The input combines schemas at its top level, which some clients refuse. Make it one object."),
  E127: error("The server lists no tools. Register them, and declare the tools capability."),
  E301: error("An answer is too large. Return less by default, or in pages."),
  E302: error("The server failed. Make it give a result or a clear refusal."),
  E401: error("A tool was removed. Restore it."),
  E402: error("A parameter was removed. Accept it again."),
  E403: error("A parameter is newly required. Make it optional."),
  E404: error("An input was narrowed. Accept the earlier values again."),
  E405: error("An output field was removed. Restore it."),
  E406: error("An output field is no longer required. Always return it."),
  E407: error("An output has a wider type. Return only the earlier values."),
  E408: error("The output schema was dropped. Restore it."),
  E409: error("The tool is no longer read-only. Restore its hints, and write in another tool."),
  W101: warning("The description says too little. Say what the tool does and when to use it."),
  W102: warning("Nothing explains an optional parameter. Describe it."),
  W104: warning("Nothing explains a parameter with a generic name. Describe it."),
  W105: warning("Tools share a description. Say how they differ."),
  W106: warning("The tool list takes over 8,000 tokens of context. Shorten it, or offer fewer tools."),
  W107: warning("Identical calls gave different answers. Unless that is meant, sort lists and drop timestamps."),
  W108: warning("The name suggests a change that the hints deny. Correct the hint or the name."),
  W111: warning("The description is over 2,000 characters. Shorten it."),
  W112: warning("The server has over 128 tools. Offer fewer at once."),
  W114: warning("Objects are nested over three levels deep. Flatten the input."),
  W115: warning("The definition takes over 1,000 tokens of context. Shorten it."),
  W120: warning("The tool is marked both read-only and destructive. Set one of the hints to false."),
  W301: warning("A made-up call gave no result to check. Cover the tool with an assertion."),
} satisfies Record<string, Rule>;

export type Code = keyof typeof RULES;

/** mcp-assert's codes that are never raised, because they flag sound tools. */
export const RETIRED = ["E105", "E107", "W103", "W109", "W110", "W116"];

/** Stands for the tool in a finding about the whole server. */
export const SERVER = "(server)";

export interface Finding {
  tool: string;
  code: Code;
  /** Such as `description`, `args.order.lines[].sku` or `output.total`. */
  field?: string;
  detail?: string;
  /** The edit to suggest. Its value is null where only the author can know it. */
  fix?: { action: string; field: string; value: unknown };
}

export interface GradedFinding extends Finding {
  severity: Severity;
}

export interface LintResult {
  server: string;
  tools: number;
  findings: GradedFinding[];
  /** The tools that a calling flag had no consent to call. Absent without such a flag. */
  notCalled?: string[];
}

export const isBreakingChange = ({ code }: Finding): boolean => code.startsWith("E4");

export const graded = (findings: readonly Finding[], skipped: readonly string[], isStrict: boolean): GradedFinding[] =>
  findings
    .filter(({ code }) => !skipped.includes(code))
    .map((finding) => ({ ...finding, severity: isStrict ? "error" : RULES[finding.code].severity }));

export function countSeverities(findings: readonly GradedFinding[]): { errors: number; warnings: number } {
  const errors = findings.filter(({ severity }) => severity === "error").length;
  return { errors, warnings: findings.length - errors };
}
