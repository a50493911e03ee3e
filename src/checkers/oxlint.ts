import { type Finding, SYNTAX_ERROR } from "../model/findings.ts";
import { type Checker, SCRIPT_FILES } from "./checker.ts";
import { fromJson } from "./json-report.ts";

interface Diagnostic {
  filename: string;
  message: string;
  /** As in `eslint(no-debugger)`. Absent for a syntax error. */
  code?: string;
  severity: string;
  help?: string;
  labels?: { span: { line: number; column: number } }[];
}

interface Rule {
  value: string;
  fix: string;
}

/** A conditional fix may not be there for a given finding. */
const hasSafeFix = ({ fix }: Rule): boolean => /^fixable_(safe_)?fix/.test(fix);

const CONFIGS = [".oxlintrc.json", ".oxlintrc.jsonc", "oxlint.config.ts", "oxlint.config.mts"];

export const oxlint: Checker = {
  name: "oxlint",
  tool: "oxlint",
  kind: "lint",
  npm: "oxlint",
  syntax: {
    valued: /^(-[cfADW]|--(config|tsconfig|ignore-(path|pattern)|format|allow|deny|warn))$/,
    dropped: /^(-f|--(format|silent|fix(-\w+)?))$/,
    other: /^--(init|print-config|rules|lsp)$/,
  },
  files: SCRIPT_FILES,
  // It is quick, and its versions differ on whether excludes apply to a file that it is given.
  takes: "named",
  isConfiguredIn: (folder) => CONFIGS.some((name) => folder.has(name)),
  fix: (flags) => ["--fix", ...flags.flat()],
  async check({ run }, { flags, paths, folder }) {
    const result = await run([...flags.flat(), "--format=json", ...paths]);
    const findings = fromJson(result.stdout, ({ diagnostics }: { diagnostics: Diagnostic[] }) =>
      diagnostics.map(toFinding),
    );
    if (findings?.length) {
      const rules = fromJson((await run(["--rules", "--format=json"])).stdout, (all: Rule[]) => all.filter(hasSafeFix));
      for (const finding of findings) finding.fixable = rules?.some(({ value }) => value === finding.rule) || undefined;
    }
    const failsOnWarnings = /(deny|max)Warnings/.test(folder.text(...CONFIGS));
    return { ...result, findings, failsOnWarnings, stderr: result.stderr || (findings?.length ? "" : result.stdout) };
  },
};

function toFinding({ filename, message, code, severity, help, labels = [] }: Diagnostic): Finding {
  const isSyntax = !code && severity === "error" && !/disable directive/.test(message);
  const rule = isSyntax ? SYNTAX_ERROR : (code?.replace(/^.*\((.*)\)$/, "$1") ?? "oxlint");
  return {
    ...{ file: filename, line: labels[0]?.span.line, column: labels[0]?.span.column, rule, message, notes: help },
    warning: severity !== "error" || undefined,
    breaks: isSyntax || rule === "no-undef" || undefined,
  };
}
