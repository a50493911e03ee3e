import { type Finding, SYNTAX_ERROR } from "../model/findings.ts";
import { type Checker, PYTHON_FILES } from "./checker.ts";
import { fromJson, pythonProgram } from "./programs.ts";

interface Diagnostic {
  check_name: string;
  description: string;
  severity: string;
  location?: { path: string; positions?: { begin: { line: number; column: number } } };
}

export const ty: Checker = {
  name: "ty",
  tool: "ty_check",
  kind: "types",
  files: PYTHON_FILES,
  isConfiguredIn: (folder) => folder.has(/^ty\.toml$/) || folder.hasToolTable("ty"),
  program: (place) => pythonProgram("ty", place),
  async check({ run, python }, job) {
    const config = job.folder.text("ty.toml", "pyproject.toml");
    const namesPython = /^\s*(environment\.)?python\s*=\s*["'](?![\^~<>=\d*])/m.test(config);
    const command = ["check", ...(python && !namesPython ? ["--python", python] : [])];
    const excludes = job.keepExcludes ? ["--force-exclude"] : [];
    const args = [...command, "--output-format=gitlab", ...excludes, ...job.paths];
    // With this variable, the GitLab format gives paths from another folder.
    const result = await run(args, { CI_PROJECT_DIR: undefined });
    const findings = fromJson(result.stdout, (all: Diagnostic[]) => all.map(toFinding));

    const inNotebooks = findings?.filter(({ file }) => file.endsWith(".ipynb")) ?? [];
    if (inNotebooks.length > 0) {
      const notebooks = [...new Set(inNotebooks.map(({ file }) => `./${file}`))];
      locateInCells(inNotebooks, (await run([...command, "--output-format=concise", ...notebooks])).stdout);
    }
    const foundNone = /No python files found/i.test(result.stderr);
    return { ...result, findings, note: foundNone ? "ty found no Python file to check." : undefined };
  },
};

function toFinding({ check_name: rule, description, severity, location }: Diagnostic): Finding {
  return {
    file: location?.path || ".",
    ...location?.positions?.begin,
    rule: rule === "invalid-syntax" ? SYNTAX_ERROR : rule,
    message: description.replace(`${rule}: `, ""),
    warning: severity === "minor" || severity === "info" || undefined,
    breaks: /^(invalid-syntax|unresolved-reference)$/.test(rule) || undefined,
  };
}

/** The GitLab format puts every finding of a notebook at 1:1. The concise one lists the same findings with their cells. */
function locateInCells(findings: readonly Finding[], concise: string): void {
  const places = [...concise.matchAll(/^(.+):cell (\d+):(\d+):(\d+): (.*)$/gm)];
  for (const finding of findings) {
    const at = places.findIndex(([, file, , , , text]) => file === finding.file && text?.includes(finding.message));
    const [cell, line, column] = at < 0 ? [] : (places.splice(at, 1)[0]?.slice(2, 5).map(Number) ?? []);
    Object.assign(finding, { cell, line, column });
  }
}
