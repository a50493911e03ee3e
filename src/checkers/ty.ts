import { type Finding, SYNTAX_ERROR } from "../model/findings.ts";
import { type Checker, PYTHON_FILES } from "./checker.ts";
import { hasFlag, without } from "./flags.ts";
import { fromJson } from "./json-report.ts";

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
  isPython: true,
  syntax: {
    subcommands: /^check$/,
    valued:
      /^(-c|--(project|python|venv|typeshed|extra-search-path|config(-file)?|exclude|baseline|output-format|color))$/,
    dropped: /^(-[Wqv]+|--(fix|watch|output-format|color|quiet|verbose))$/,
    other: /^--(add-ignore|update-baseline)$/,
  },
  files: PYTHON_FILES,
  isConfiguredIn: (folder) => folder.has(/^ty\.toml$/) || folder.hasToolTable("ty"),
  async check({ run, python }, job) {
    const config = job.folder.text("ty.toml", "pyproject.toml");
    const namesPython = /^\s*(environment\.)?python\s*=\s*["'](?![\^~<>=\d*])/m.test(config);
    const pointsAtPython = python && !namesPython && !hasFlag(job.flags, /^--(python|venv)$/);
    const flags = job.origin === "stated" ? job.flags : without(job.flags, /^--(no-)?force-exclude$/);
    const command = ["check", ...(pointsAtPython ? ["--python", python] : []), ...flags.flat()];
    const excludes = job.origin === "found" ? ["--force-exclude"] : [];
    const args = [...command, "--output-format=gitlab", ...excludes, ...job.paths];
    // With this variable, the GitLab format gives paths from another folder.
    const result = await run(args, { env: { CI_PROJECT_DIR: undefined } });
    const findings = fromJson(result.stdout, (all: Diagnostic[]) => all.map(toFinding));

    const inNotebooks = findings?.filter(({ file }) => file.endsWith(".ipynb")) ?? [];
    if (inNotebooks.length > 0) {
      const notebooks = [...new Set(inNotebooks.map(({ file }) => `./${file}`))];
      locateInCells(inNotebooks, (await run([...command, "--output-format=concise", ...notebooks])).stdout);
    }
    const foundNone = /No python files found/i.test(result.stderr);
    // Since 1.0 that is its default.
    const allowsWarnings = hasFlag(flags, /^--exit-zero-on-warning$/) || /error-on-warning\s*=\s*false/.test(config);
    return {
      ...result,
      findings,
      failsOnWarnings: !allowsWarnings,
      note: foundNone ? "ty found no Python file to check." : undefined,
    };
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
