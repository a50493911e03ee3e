import { join } from "node:path";
import { type Finding, SYNTAX_ERROR } from "../model/findings.ts";
import { withScratch } from "../system/scratch.ts";
import type { Checker } from "./checker.ts";
import { hasFlag, valuesOf, without } from "./flags.ts";
import { fromJson } from "./json-report.ts";

interface Diagnostic {
  file: string;
  line: number;
  column: number;
  message: string;
  hint: string | null;
  code: string | null;
  severity: string;
}

const MODULES = /^(-[pm]|--(package|module))$/;

export const mypy: Checker = {
  name: "mypy",
  tool: "mypy",
  kind: "types",
  isPython: true,
  syntax: {
    valued:
      /^(-[pmO]|--(package|module|(en|dis)able-error-code|always-(true|false)|config-file|config|exclude|python-executable|cache-dir|custom-typeshed-dir|output|junit-\w+|[\w-]+-report))$/,
    dropped:
      /^(-O|--(output|cache-dir|junit-\w+|[\w-]+-report|(no-)?(install-types|error-summary)|non-interactive|pretty))$/,
  },
  files: /\.pyi?$/,
  takes: "named",
  stopsAt: /^syntax-error$/,
  isConfiguredIn: (folder) =>
    folder.has(/^\.?mypy\.ini$/) || folder.hasToolTable("mypy") || /^\[mypy\]/m.test(folder.text("setup.cfg")),
  check: ({ run, python }, job) =>
    withScratch(async (scratch) => {
      const config =
        job.folder.text("mypy.ini", ".mypy.ini", "setup.cfg", ...valuesOf(job.flags, /^--config(-file)?$/)) +
        (/^\[tool\.mypy\][\s\S]*?(?=^\[|(?![\s\S]))/m.exec(job.folder.text("pyproject.toml"))?.[0] ?? "");
      const reports = [...config.matchAll(/^\s*(\w+_report|junit_xml)\s*=/gm)].map(
        ([, name = ""]) => `--${name.replaceAll("_", "-")}=${join(scratch, name)}`,
      );
      const flags = job.origin === "stated" ? job.flags : without(job.flags, MODULES);
      const hasTargets =
        job.paths.length > 0 || hasFlag(flags, MODULES) || /^\s*(files|packages|modules)\s*=/m.test(config);
      const findsPython = hasFlag(flags, /^--(python-executable|no-site-packages)$/);
      const result = await run([
        ...flags.flat(),
        ...["--output=json", "--no-error-summary", "--no-install-types", ...reports],
        `--cache-dir=${job.tree.stateFor("mypy", job.folder.path + flags.join(), scratch)}`,
        ...(python && !findsPython ? [`--python-executable=${python}`] : []),
        ...(hasTargets ? job.paths : ["."]),
      ]);
      const findings = result.stdout.split("\n").flatMap(readLine);
      return { ...result, stderr: result.stderr || (findings.length > 0 ? "" : result.stdout), findings };
    }),
};

function readLine(line: string): Finding[] {
  // Some versions print a syntax error as text whatever the format.
  const [, file, row, message = ""] = /^(.+?):(\d+):(?:\d+:)? error: (.*?) +\[syntax\]$/.exec(line) ?? [];
  if (file) return [{ file, line: Number(row), rule: SYNTAX_ERROR, message, breaks: true }];
  return fromJson(line, toFindings) ?? [];
}

function toFindings({ file, line, column, message, hint, code, severity }: Diagnostic): Finding[] {
  if (severity !== "error") return [];
  const place = { line: line > 0 ? line : undefined, column: column >= 0 ? column + 1 : undefined };
  const rule = code === "syntax" ? SYNTAX_ERROR : (code ?? "error");
  const breaks = code === "syntax" || code === "name-defined" || undefined;
  return [{ file, ...place, rule, message, notes: hint ?? undefined, breaks }];
}
