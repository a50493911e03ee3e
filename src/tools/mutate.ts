import * as z from "zod";
import { renderMutation, wholeMutation } from "../render/mutation-view.ts";
import { Standbys } from "../system/standbys.ts";
import { seconds, text } from "./arguments.ts";
import { arrayOf, INTEGER, objectWith, replySchema, STRING } from "./output-schemas.ts";
import { storeResult } from "./store.ts";
import { suiteArguments } from "./suite-arguments.ts";
import { defineTool, RUNS_PROJECT_CODE } from "./tool.ts";

export const mutate = defineTool({
  name: "mutate",
  description:
    "Once tests pass: is your change really tested? Makes small faults in the changed lines, in a copy, and lists those that no test notices.",
  annotations: RUNS_PROJECT_CODE,
  input: z.object({
    path: text().optional().describe("Mutate only this file or folder"),
    base: text().optional().describe("Git commit to compare with; default HEAD"),
    interpreter: suiteArguments.interpreter,
    timeout: seconds().optional().describe("Seconds; default 60"),
  }),
  output: replySchema({
    tried: INTEGER,
    noticed: INTEGER,
    survivors: arrayOf(objectWith({ file: STRING, line: INTEGER, source: STRING, change: STRING })),
    uncovered: arrayOf(objectWith({ file: STRING, lines: STRING })),
    passes_at_base: arrayOf(STRING),
  }),
  async run({ path, base, interpreter, timeout }, caller) {
    const { mutateChange } = await import("../verify/mutants/mutate.ts");
    const project = caller.project.reopened(interpreter);
    const mutation = await mutateChange({ path, base, timeoutSeconds: timeout }, { ...caller, project });
    const runId = storeResult("mutation", mutation, caller);
    return { ...renderMutation(mutation, runId), whole: () => wholeMutation(mutation, runId) };
  },
});

/** One call starts the runner many times, so standbys serve a command too. */
export const mutateCommand = defineTool({
  ...mutate,
  run: (given, caller) => mutate.run(given, { ...caller, standbys: new Standbys() }),
});
