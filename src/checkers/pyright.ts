import { type Finding, SYNTAX_ERROR } from "../model/findings.ts";
import type { Folder } from "../project/folder.ts";
import { findEnvironment } from "../project/python.ts";
import { type Checker, type CheckJob, type Program, PYTHON_FILES, type Report } from "./checker.ts";
import { hasFlag } from "./flags.ts";
import { fromJson } from "./json-report.ts";

interface Diagnostic {
  file: string;
  severity: string;
  message: string;
  rule?: string;
  range?: { start: { line: number; character: number } };
}

const shared = {
  kind: "types",
  isPython: true,
  syntax: {
    valued: /^(-[ptv]|--(project|pythonpath|venvpath|typeshedpath|baseline(file|mode)|gitlabcodequality))$/,
    dropped: /^(-w|--(watch|outputjson|stats|verbose|dependencies|baselinemode|gitlabcodequality))$/,
    other: /^--(verifytypes|createstub|writebaseline)$/,
  },
  files: PYTHON_FILES,
  takes: "named",
} as const;

const hasConfig = (folder: Folder): boolean => folder.has("pyrightconfig.json") || folder.hasToolTable("pyright");

/** It reads Pyright's config too. */
const usesBased = (folder: Folder): boolean =>
  folder.hasToolTable("basedpyright") ||
  (hasConfig(folder) &&
    /^\s*["']?basedpyright\b|["']basedpyright\b/m.test(
      folder.text("pyproject.toml", "package.json", "requirements-dev.txt"),
    ));

export const pyright: Checker = {
  ...{ ...shared, name: "pyright", tool: "pyright", npm: "pyright" },
  isConfiguredIn: (folder) => hasConfig(folder) && !usesBased(folder),
  check: (program, job) => check(program, job, []),
};

export const basedpyright: Checker = {
  ...{ ...shared, name: "basedpyright", tool: "basedpyright", npm: "basedpyright" },
  replaces: ["pyright"],
  isConfiguredIn: usesBased,
  async check(program, job) {
    const config = job.folder.text("pyproject.toml", "pyrightconfig.json");
    const hasBaseline =
      job.folder.nearest((each) => each.has(".basedpyright")) ||
      /baselineFile/.test(config) ||
      hasFlag(job.flags, /^(-p|--project|--baselinefile)$/);
    // By default it rewrites the baseline when an error has gone.
    const report = await check(program, job, hasBaseline ? ["--baselinemode=discard"] : []);
    return { ...report, failsOnWarnings: !/failOnWarnings"?\s*[:=]\s*false/.test(config) };
  },
};

async function check(program: Program, job: CheckJob, more: string[]): Promise<Report> {
  const findsPython = hasFlag(job.flags, /^(-v|--(pythonpath|venvpath))$/);
  const python = findsPython ? undefined : await findEnvironment(job.tree.original(job.folder), job.limits);
  const args = [
    "--outputjson",
    ...more,
    ...(python ? ["--pythonpath", python.path] : []),
    ...job.flags.flat(),
    ...job.paths,
  ];
  const result = await program.run(args);
  const read = ({ generalDiagnostics }: { generalDiagnostics: Diagnostic[] }): Finding[] =>
    generalDiagnostics.filter(({ severity }) => severity !== "information").map(toFinding);
  return { ...result, findings: fromJson(result.stdout, read) };
}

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
