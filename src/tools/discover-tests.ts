import * as z from "zod";
import { runTests } from "../engine/run-tests.ts";
import { renderListing, wholeListing } from "../render/listing-view.ts";
import { text } from "./arguments.ts";
import { arrayOf, FAILURES, INTEGER, objectWith, replySchema, STRING } from "./output-schemas.ts";
import { storeRun } from "./store.ts";
import { suiteArguments } from "./suite-arguments.ts";
import { defineTool, RUNS_PROJECT_CODE } from "./tool.ts";

export const discoverTests = defineTool({
  name: "discover_tests",
  description: "List tests without running them. Test files are imported.",
  annotations: RUNS_PROJECT_CODE,
  input: z.object({
    ...suiteArguments,
    pattern: text().optional().describe('Glob for test file names, e.g. "check_*.py"'),
  }),
  output: replySchema({
    total: INTEGER,
    errors: INTEGER,
    failures: FAILURES,
    files: arrayOf(objectWith({ file: STRING, tests: arrayOf(STRING) })),
    counts: arrayOf(STRING),
  }),
  async run({ path, framework, interpreter, pattern }, caller) {
    const run = await runTests({ path, framework, listing: true, options: { pattern, interpreter } }, caller);
    const runId = storeRun("listing", run, caller);
    return { ...renderListing(run, runId), whole: () => wholeListing(run, runId) };
  },
});
