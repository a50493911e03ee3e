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
  /** What the checker adds to explain it. */
  notes?: string;
  /** What a formatter would change. */
  diff?: string;
  warning?: boolean;
  /** The checker has a safe fix. */
  fixable?: boolean;
  /** A syntax error or an undefined name: the code cannot run. */
  breaks?: boolean;
  since?: Since;
  /** Its checker, in a check that is made of several. */
  tool?: string;
}

/** The rule of a file that a formatter would change. */
export const UNFORMATTED = "unformatted";
export const SYNTAX_ERROR = "syntax-error";
/** The rule of a command that failed and named no line. Nothing shows that it is the same failure as at the base. */
export const FAILED = "failed";

export const isFixable = ({ fixable, rule }: Finding): boolean => Boolean(fixable) || rule === UNFORMATTED;

/** A command that applies safe fixes, once it is given some of `files`. */
export interface Fixer {
  folder: string;
  words: string[];
  /** Each from the root, and as an argument. */
  files: [file: string, argument: string][];
}

export const unformatted = (file: string): Finding => ({ file, rule: UNFORMATTED, message: "" });

export interface Check {
  /** The checkers that ran, such as `ruff_check`. */
  tool: string;
  status: CheckStatus;
  exitCode?: number;
  findings: Finding[];
  message?: string;
  /** An error kept it from checking the rest. */
  cutShort?: boolean;
  failsOnWarnings?: boolean;
  fixers?: Fixer[];
}

/**
 * Exit 1 means findings. Some checkers exit 2 for a syntax error, which is a finding too. There is no `exitCode` if
 * the checker did not run to its end, and no `findings` if its report could not be read.
 */
export function decideCheck(
  report: Partial<Pick<Check, "exitCode" | "findings">> & { isDecidedByExit?: boolean },
): CheckStatus {
  const { exitCode, findings, isDecidedByExit } = report;
  if (exitCode === undefined || !findings) return "error";
  if (isDecidedByExit) return exitCode === 0 ? "passed" : "failed";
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
  const messages = new Set(checks.flatMap(({ message }) => message || []));
  return {
    tool,
    status: worst?.status ?? "passed",
    exitCode: worst ? worst.exitCode : 0,
    findings,
    message: [...messages].join("\n") || undefined,
    cutShort: checks.some(({ cutShort }) => cutShort),
    failsOnWarnings: checks.some(({ failsOnWarnings }) => failsOnWarnings),
    fixers: checks.flatMap(({ fixers = [] }) => fixers),
  };
}
