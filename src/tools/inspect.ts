import * as z from "zod";
import { inspectTests } from "../engine/inspect.ts";
import { Refusal } from "../model/refusal.ts";
import { renderInspection, wholeInspection } from "../render/inspection-view.ts";
import { list, seconds } from "./arguments.ts";
import { arrayOf, INTEGER, objectWith, RUN_FIELDS, replySchema, STRING } from "./output-schemas.ts";
import { storeRun } from "./store.ts";
import { suiteArguments } from "./suite-arguments.ts";
import { defineTool, RUNS_PROJECT_CODE } from "./tool.ts";

const MOST = 20;

export const inspect = defineTool({
  name: "inspect",
  description:
    "Instead of adding prints: run tests, and see the variables at lines. With no `at`, see the calls made, with arguments and results.",
  annotations: RUNS_PROJECT_CODE,
  input: z.object({
    node_ids: list().describe("Test ids"),
    at: list(MOST).optional().describe("Places, each file:line. Read before the line runs"),
    expressions: list(MOST).optional().describe("Code to evaluate there, with the tests' rights"),
    path: suiteArguments.path,
    interpreter: suiteArguments.interpreter,
    timeout: seconds().optional().describe("Seconds; default 300"),
  }),
  output: replySchema({
    ...RUN_FIELDS,
    stops: arrayOf(objectWith({ file: STRING, line: INTEGER, source: STRING, hits: INTEGER })),
    calls: arrayOf(STRING),
  }),
  async run({ node_ids: nodeIds, at = [], expressions = [], timeout, ...rest }, caller) {
    if (nodeIds.length === 0) throw new Refusal("node_ids: name a test.");
    if (expressions.length > 0 && at.length === 0)
      throw new Refusal("expressions need a place to be evaluated at. Give at.");
    const run = await inspectTests(
      { ...rest, nodeIds, at, expressions: [...new Set(expressions)], timeoutSeconds: timeout },
      caller,
    );
    const runId = storeRun("inspection", run, caller);
    return { ...renderInspection(run, runId), whole: () => wholeInspection(run, runId) };
  },
});
