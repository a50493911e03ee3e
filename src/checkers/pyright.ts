import { type Finding, SYNTAX_ERROR } from "../model/findings.ts";
import { findPackage } from "../project/node-package.ts";
import { findEnvironment } from "../project/python.ts";
import { type Checker, PYTHON_FILES } from "./checker.ts";
import { fromJson, nodeProgram, pythonProgram } from "./programs.ts";

interface Diagnostic {
  file: string;
  severity: string;
  message: string;
  rule?: string;
  range?: { start: { line: number; character: number } };
}

export const pyright: Checker = {
  name: "pyright",
  tool: "pyright",
  kind: "types",
  files: PYTHON_FILES,
  takes: "named",
  isConfiguredIn: (folder) => folder.has(/^pyrightconfig\.json$/) || folder.hasToolTable("pyright"),
  program: (place) =>
    findPackage("pyright", place.folder)
      ? nodeProgram("pyright", "pyright", place)
      : pythonProgram("pyright", place, { PYRIGHT_PYTHON_IGNORE_WARNINGS: "1" }),
  async check(program, job) {
    const python = await findEnvironment(job.tree.original(job.folder), job.limits);
    const args = ["--outputjson", ...(python ? ["--pythonpath", python.path] : []), ...job.paths];
    const result = await program.run(args);
    const read = ({ generalDiagnostics }: { generalDiagnostics: Diagnostic[] }): Finding[] =>
      generalDiagnostics.filter(({ severity }) => severity !== "information").map(toFinding);
    return { ...result, findings: fromJson(result.stdout, read) };
  },
};

function toFinding({ file, severity, message, rule, range }: Diagnostic): Finding {
  return {
    file,
    line: range && range.start.line + 1,
    column: range && range.start.character + 1,
    rule: rule ?? SYNTAX_ERROR,
    message,
    warning: severity === "warning" || undefined,
    breaks: !rule || rule === "reportUndefinedVariable" || undefined,
  };
}
