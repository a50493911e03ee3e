import type { Since } from "./results.ts";

export type CheckStatus = "passed" | "failed" | "error";

export interface Finding {
  file: string;
  /** In a notebook, `line` counts from the start of this cell. */
  cell?: number;
  line?: number;
  column?: number;
  rule: string;
  message: string;
  warning?: boolean;
  /** The checker has a safe fix. */
  fixable?: boolean;
  /** A syntax error or an undefined name: the code cannot run. */
  breaks?: boolean;
  since?: Since;
}

/** The rule of a file that a formatter would change. */
export const UNFORMATTED = "unformatted";
export const SYNTAX_ERROR = "syntax-error";

export const unformatted = (file: string): Finding => ({ file, rule: UNFORMATTED, message: "" });

export interface Check {
  /** The checkers that ran, such as `ruff_check`. */
  tool: string;
  status: CheckStatus;
  exitCode?: number;
  findings: Finding[];
  message?: string;
  /** A syntax error kept it from checking the rest. */
  cutShort?: boolean;
}

/**
 * Exit 1 means findings. Some checkers exit 2 for a syntax error, which is a finding too. There is no `exitCode` if
 * the checker did not run to its end, and no `findings` if its report could not be read.
 */
export function decideCheck({ exitCode, findings }: Partial<Pick<Check, "exitCode" | "findings">>): CheckStatus {
  if (exitCode === undefined || !findings) return "error";
  if (exitCode === 0) return findings.every(({ warning }) => warning) ? "passed" : "failed";
  const isExplained = exitCode === 1 ? findings.length > 0 : exitCode === 2 && findings.some(({ breaks }) => breaks);
  return isExplained ? "failed" : "error";
}

export function combineChecks(
  checks: readonly Check[],
  tool = [...new Set(checks.map((check) => check.tool))].join(", "),
): Check {
  const worst = checks.find(({ status }) => status === "error") ?? checks.find(({ status }) => status === "failed");
  // Two runs of a type checker may both reach a file.
  const seen = new Set<string>();
  const findings = checks.flatMap((check) => {
    if (checks.length === 1) return check.findings;
    const fresh = check.findings.filter((finding) => !seen.has(JSON.stringify(finding)));
    for (const finding of fresh) seen.add(JSON.stringify(finding));
    return fresh;
  });
  const messages = new Set(checks.flatMap(({ message }) => message ?? []));
  return {
    tool,
    status: worst?.status ?? "passed",
    exitCode: worst ? worst.exitCode : 0,
    findings,
    message: [...messages].join("\n") || undefined,
  };
}
