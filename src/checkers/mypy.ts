import { join } from "node:path";
import { type Finding, SYNTAX_ERROR } from "../model/findings.ts";
import { withScratch } from "../system/scratch.ts";
import type { Checker } from "./checker.ts";
import { fromJson, pythonProgram } from "./programs.ts";

interface Diagnostic {
  file: string;
  line: number;
  column: number;
  message: string;
  code: string | null;
  severity: string;
}

export const mypy: Checker = {
  name: "mypy",
  tool: "mypy",
  kind: "types",
  files: /\.pyi?$/,
  takes: "named",
  stopsAt: /^syntax-error$/,
  isConfiguredIn: (folder) =>
    folder.has(/^\.?mypy\.ini$/) || folder.hasToolTable("mypy") || /^\[mypy\]/m.test(folder.text("setup.cfg")),
  program: (place) => pythonProgram("mypy", place),
  check: ({ run, python }, job) =>
    withScratch(async (scratch) => {
      const config =
        job.folder.text("mypy.ini", ".mypy.ini", "setup.cfg") +
        (/^\[tool\.mypy\][\s\S]*?(?=^\[|(?![\s\S]))/m.exec(job.folder.text("pyproject.toml"))?.[0] ?? "");
      const reports = [...config.matchAll(/^\s*(\w+_report|junit_xml)\s*=/gm)].map(
        ([, name = ""]) => `--${name.replaceAll("_", "-")}=${join(scratch, name)}`,
      );
      const result = await run([
        ...["--output=json", "--no-error-summary", "--no-install-types", ...reports],
        `--cache-dir=${job.tree.stateFor("mypy", job.folder.path, scratch)}`,
        ...(python ? [`--python-executable=${python}`] : []),
        ...(job.paths.length > 0 ? job.paths : /^\s*(files|packages|modules)\s*=/m.test(config) ? [] : ["."]),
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

function toFindings({ file, line, column, message, code, severity }: Diagnostic): Finding[] {
  if (severity !== "error") return [];
  const place = { line: line > 0 ? line : undefined, column: column >= 0 ? column + 1 : undefined };
  const rule = code === "syntax" ? SYNTAX_ERROR : (code ?? "error");
  return [{ file, ...place, rule, message, breaks: code === "syntax" || code === "name-defined" || undefined }];
}
