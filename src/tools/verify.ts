import * as z from "zod";
import { CHECK_KINDS } from "../checkers/checker.ts";
import { statusOfNew } from "../model/verdict.ts";
import { renderVerdict, wholeVerdict } from "../render/verdict-view.ts";
import { verifyChange } from "../verify/verify.ts";
import { choices, seconds, text } from "./arguments.ts";
import { arrayOf, INTEGER, objectWith, RUN_FIELDS, replySchema, STRING } from "./output-schemas.ts";
import { storeResult } from "./store.ts";
import { suiteArguments } from "./suite-arguments.ts";
import { defineTool, RUNS_PROJECT_CODE } from "./tool.ts";

const input = z.object({
  path: suiteArguments.path,
  base: text().optional().describe("Git commit to compare with; default HEAD"),
  only: choices(["tests", ...CHECK_KINDS]).optional(),
  interpreter: suiteArguments.interpreter,
  timeout: seconds().optional().describe("Seconds; default 300"),
});

export const verify = defineTool({
  name: "verify",
  description:
    "After an edit: run the affected tests and the configured linters and type checkers. Tells new problems from old.",
  annotations: RUNS_PROJECT_CODE,
  input,
  output: replySchema({
    new: INTEGER,
    old: INTEGER,
    tests: objectWith({ status: STRING, ...RUN_FIELDS }),
    checks: arrayOf(objectWith({ tool: STRING, status: STRING, total: INTEGER, new: INTEGER, output: STRING })),
  }),
  whileRunning: (tests, runId) => renderVerdict({ tests, checks: [], notes: [] }, runId),
  async run({ interpreter, timeout, ...given }, caller) {
    const project = caller.project.reopened(interpreter);
    const verdict = await verifyChange({ ...given, timeoutSeconds: timeout }, { ...caller, project });
    const runId = storeResult("verify", verdict, caller);
    return {
      ...renderVerdict(verdict, runId),
      whole: () => wholeVerdict(verdict, runId),
      statusOfNew: statusOfNew(verdict),
    };
  },
});
