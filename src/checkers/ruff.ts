import { type Finding, SYNTAX_ERROR, UNFORMATTED, unformatted } from "../model/findings.ts";
import type { Folder } from "../project/folder.ts";
import { type Checker, type CheckJob, type Program, PYTHON_FILES, type Report } from "./checker.ts";
import { without } from "./flags.ts";
import { fromJson } from "./json-report.ts";

interface Diagnostic {
  filename: string;
  cell: number | null;
  location: { row: number; column: number } | null;
  /** Null for a syntax error in older versions. */
  code: string | null;
  message: string;
  severity?: string;
  fix: { applicability: string } | null;
}

const UNDEFINED_NAME = /^(F82[123]|E902|io)$/;

export const hasRuffConfig = (folder: Folder): boolean => folder.has(/^\.?ruff\.toml$/) || folder.hasToolTable("ruff");
export const hasRuffFormatConfig = (folder: Folder): boolean =>
  /^\s*\[tool\.ruff\.format\]/m.test(folder.text("pyproject.toml")) ||
  /^\s*\[format\]/m.test(folder.text("ruff.toml", ".ruff.toml"));

const EXCLUDES = /^--(no-)?force-exclude$/;
const shared = { name: "ruff", isPython: true, files: PYTHON_FILES, mayRead: /\.(md|qmd|pyw|toml)$/ };
const syntax = {
  valued: /^(-o|--(config|(extend-)?(exclude|per-file-ignores)|cache-dir|output-(file|format)|color))$/,
  dropped:
    /^(-[nowqsv]|--((no-)?(fix|show-fixes|cache)|no-fix-only|check|diff|watch|cache-dir|output-\w+|statistics|quiet|silent|verbose|color|exit-non-zero-on-\w+))$/,
  other: /^--(add-(noqa|ignore)|show-(files|settings))$/,
};

async function run(
  ruff: Program,
  command: string[],
  { flags, origin, paths }: CheckJob,
  read: (stdout: string, stderr: string) => Finding[] | undefined,
): Promise<Report> {
  const excludes = {
    stated: flags,
    named: [...without(flags, EXCLUDES), "--no-force-exclude"],
    found: [...without(flags, EXCLUDES), "--force-exclude"],
  };
  const args = [...command, "--no-cache", ...excludes[origin].flat(), ...paths];
  // As a variable, the format is ignored by the versions of `ruff format` that would refuse it as a flag.
  const result = await ruff.run(args, { env: { RUFF_OUTPUT_FORMAT: "json", RUFF_OUTPUT_FILE: undefined } });
  const foundNone = result.stderr.includes("No Python files found");
  return {
    ...result,
    findings: read(result.stdout, result.stderr),
    note: foundNone ? "ruff found no Python file to check." : result.stderr.match(/Failed to lint .*/g)?.join("\n"),
  };
}

function toFinding({ filename, cell, location, code, message, severity, fix }: Diagnostic): Finding {
  const isSyntax = code === null || code === "invalid-syntax";
  return {
    file: filename,
    cell: cell ?? undefined,
    line: location?.row,
    column: location?.column,
    rule: isSyntax ? SYNTAX_ERROR : code,
    message,
    warning: severity === "warning" || undefined,
    fixable: fix?.applicability === "safe" || undefined,
    breaks: isSyntax || UNDEFINED_NAME.test(code) || undefined,
  };
}

const readJson = (stdout: string): Finding[] | undefined => fromJson(stdout, (all: Diagnostic[]) => all.map(toFinding));

export const ruffCheck: Checker = {
  ...shared,
  tool: "ruff_check",
  kind: "lint",
  syntax: { ...syntax, subcommands: /^check$/ },
  replaces: ["flake8", "isort"],
  isConfiguredIn: hasRuffConfig,
  fix: (flags) => ["check", "--fix", ...without(flags, /^--unsafe-fixes$/).flat()],
  // `fix-only = true` in a config defeats --no-fix.
  check: (ruff, job) => run(ruff, ["check", "--output-format=json", "--no-fix", "--no-fix-only"], job, readJson),
};

export const ruffFormat: Checker = {
  ...shared,
  tool: "ruff_format",
  kind: "format",
  syntax: { ...syntax, subcommands: /^format$/ },
  replaces: ["black"],
  // Many projects lint with ruff and format with Black.
  isConfiguredIn: (folder) => hasRuffConfig(folder) && (!folder.hasToolTable("black") || hasRuffFormatConfig(folder)),
  hasOwnConfig: hasRuffFormatConfig,
  fix: (flags) => ["format", ...flags.flat()],
  printFormatted: (file, flags) => ["format", "--no-cache", ...flags.flat(), `--stdin-filename=${file}`],
  check: (ruff, job) =>
    run(ruff, ["format", "--check"], job, (stdout, stderr) => {
      const findings = readJson(stdout) ?? readFormatText(stdout, stderr);
      return findings.map((finding) => (finding.rule === UNFORMATTED ? unformatted(finding.file) : finding));
    }),
};

/** Before ruff 0.15, `ruff format` has no machine format. */
function readFormatText(stdout: string, stderr: string): Finding[] {
  const unparsed = [...stderr.matchAll(/^error: Failed to parse (.+?)(?::cell (\d+))?:(\d+):(\d+): (.*)$/gm)];
  return [
    ...unparsed.map(([, file = "", cell, line, column, message = ""]) => ({
      ...{ file, cell: cell ? Number(cell) : undefined, line: Number(line), column: Number(column) },
      ...{ rule: SYNTAX_ERROR, message, breaks: true },
    })),
    ...[...stdout.matchAll(/^Would reformat: (.+)$/gm)].map(([, file = ""]) => unformatted(file)),
  ];
}
