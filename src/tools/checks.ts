import * as z from "zod";
import type { CheckKind } from "../checkers/checker.ts";
import { commandTimeout, runChecks } from "../checkers/run-checks.ts";
import { limitsFor } from "../engine/run-tests.ts";
import type { Check } from "../model/findings.ts";
import { asLines, plural } from "../model/text.ts";
import { renderCheck, wholeCheck } from "../render/check-view.ts";
import { flag, list, text } from "./arguments.ts";
import { INTEGER, replySchema, STRING } from "./output-schemas.ts";
import { storeResult } from "./store.ts";
import { type Caller, defineTool, ONLY_READS, type Reply, RUNS_PROJECT_CODE, type Tool } from "./tool.ts";

const scope = z.object({
  paths: list().optional().describe("Files, folders or globs; default: all"),
  changed_only: flag().optional().describe("Only files changed since HEAD"),
});
const levelled = scope.extend({ level: z.enum(["all", "error", "warning"]).optional() });
const inputFor = (kind: CheckKind) => (kind === "types" ? levelled : scope);
const output = replySchema({ exit_code: INTEGER, total: INTEGER, output: STRING });

async function check(
  kind: CheckKind,
  given: z.output<typeof levelled> & { with?: string },
  caller: Caller,
): Promise<Reply> {
  const request = { kind, name: given.with, paths: given.paths, changedOnly: given.changed_only };
  const limits = limitsFor({ timeoutSeconds: commandTimeout(caller.project.env) }, caller);
  const found = await runChecks(request, caller.project, limits);
  const result = given.level && given.level !== "all" ? atLevel(found, given.level === "warning") : found;
  const runId = storeResult("check", result, caller);
  return { ...renderCheck(result, runId), whole: () => wholeCheck(result, runId) };
}

/** The status stays the checker's own, so hidden errors never read as a pass. */
function atLevel(check: Check, warnings: boolean): Check {
  const findings = check.findings.filter(({ warning = false }) => warning === warnings);
  const hidden = check.findings.length - findings.length;
  const note = hidden > 0 && `${plural(hidden, warnings ? "error" : "warning")} not shown at this level.`;
  return { ...check, findings, message: asLines([check.message, note]) };
}

function pythonTool(name: string, description: string, kind: CheckKind, checker: string): Tool {
  return defineTool({
    name,
    description,
    annotations: ONLY_READS,
    input: inputFor(kind),
    output,
    run: (given, caller) => check(kind, { ...given, with: checker }, caller),
  });
}

export const ruffCheck = pythonTool("ruff_check", "Lint Python with ruff. Changes no file.", "lint", "ruff");
export const ruffFormat = pythonTool(
  "ruff_format",
  "List the Python files that ruff would reformat. Changes none.",
  "format",
  "ruff",
);
export const tyCheck = pythonTool("ty_check", "Type-check Python with ty.", "types", "ty");

/** The commands run whichever checkers the project configures. Some of those load the project's code as config. */
export function checkCommand(kind: CheckKind, description: string): Tool {
  return defineTool({
    name: kind,
    description,
    annotations: RUNS_PROJECT_CODE,
    input: inputFor(kind).extend({ with: text().optional().describe("One checker, by name") }),
    output,
    run: (given, caller) => check(kind, given, caller),
  });
}
