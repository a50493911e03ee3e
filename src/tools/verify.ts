import * as z from "zod";
import { CHECK_KINDS } from "../checkers/checker.ts";
import { hasBrokenDown, isNew, statusOf, statusOfNew, strictly, type Verdict } from "../model/verdict.ts";
import { renderVerdict, wholeVerdict } from "../render/verdict-view.ts";
import { watchFailedRun } from "../verify/failed-run.ts";
import { type VerifyRequest, verifyChange } from "../verify/verify.ts";
import { choices, flag, seconds, text } from "./arguments.ts";
import { arrayOf, INTEGER, objectWith, RUN_FIELDS, replySchema, STRING } from "./output-schemas.ts";
import { storeResult } from "./store.ts";
import { suiteArguments } from "./suite-arguments.ts";
import { type Caller, defineTool, type Reply, RUNS_PROJECT_CODE } from "./tool.ts";
import { watchWholeTree } from "./whole-tree.ts";

const input = z.object({
  path: suiteArguments.path,
  base: text().optional().describe("Git commit to compare with; default HEAD"),
  only: choices(["tests", ...CHECK_KINDS]).optional(),
  interpreter: suiteArguments.interpreter,
  timeout: seconds().optional().describe("Seconds; default 300"),
  new_only: flag().optional().describe("Let the status follow the new problems alone"),
  full: flag().optional().describe("Run every test, before you finish"),
  blame: flag().optional().describe("Find the edit behind each new failure"),
});

export const verify = defineTool({
  name: "verify",
  description:
    "After an edit: run the affected tests and the project's linters and type checkers. Tells new problems from old, and names silenced tests.",
  annotations: RUNS_PROJECT_CODE,
  input,
  output: replySchema({
    new: INTEGER,
    old: INTEGER,
    tests: objectWith({ status: STRING, ...RUN_FIELDS }),
    checks: arrayOf(objectWith({ tool: STRING, status: STRING, total: INTEGER, new: INTEGER, output: STRING })),
    silenced: arrayOf(objectWith({ id: STRING, how: STRING, fails: STRING })),
    suppressions: arrayOf(objectWith({ file: STRING, line: INTEGER, text: STRING })),
    culprits: arrayOf(objectWith({ file: STRING, line: INTEGER, end: INTEGER, mends: INTEGER })),
  }),
  whileRunning: (tests, runId) => renderVerdict({ tests, checks: [], notes: [] }, runId),
  run: (given, caller) => verifyReply(given, caller, Boolean(given.new_only)),
});

const commandInput = input.extend({
  new_only: flag().optional().describe("Let the exit code follow the new problems alone"),
  strict: flag().optional().describe("Exit 1 if a test is silenced or a suppression is added"),
});

/** Its `--new-only` and `--strict` change the exit code, and not the status that it prints. */
export const verifyCommand = defineTool({
  ...verify,
  input: commandInput,
  run: (given, caller) => verifyReply(given, caller, false),
});

async function verifyReply(given: z.output<typeof commandInput>, caller: Caller, newOnly: boolean): Promise<Reply> {
  const { interpreter, timeout, new_only, strict, ...rest } = given;
  const request = { ...rest, timeoutSeconds: timeout, excusesFailures: new_only, isStrict: strict };
  const project = caller.project.reopened(interpreter);
  const { verdict, runId } = await storedVerdict(request, { ...caller, project }, newOnly);
  const status = new_only ? statusOfNew(verdict) : statusOf(verdict);
  return {
    ...renderVerdict(verdict, runId),
    verdict,
    whole: () => wholeVerdict(verdict, runId),
    exitStatus: strict ? strictly(status, verdict) : status,
  };
}

/** Verifies, and keeps the verdict for `details` and, if it is of everything, for a hook. */
export async function storedVerdict(
  request: VerifyRequest,
  caller: Caller,
  newOnly: boolean,
): Promise<{ verdict: Verdict; runId?: string }> {
  const isOfAll = !request.only?.length && !caller.project.interpreter;
  const keep = isOfAll ? watchWholeTree(request.path, caller) : undefined;
  const failed = await watchFailedRun(request, caller);
  const earlier = failed?.earlier;
  const verdict = { ...(await verifyChange({ ...earlier, ...request }, caller)), newOnly };
  if (earlier) verdict.notes.push(`The test results are those of run ${earlier.runId}, on the same files.`);
  const runId = storeResult("verify", verdict, caller);
  await failed?.keep(verdict, runId);
  const { tests, commit, breakdown, uncompared, isOutOfTime } = verdict;
  const isFinal =
    !isOutOfTime &&
    (!uncompared || request.full) &&
    (breakdown || !hasBrokenDown(verdict)) &&
    (request.excusesFailures || !mayHaveCutScript(verdict, caller));
  await keep?.(tests, runId && isFinal ? { id: runId, kind: "verify", commit } : undefined);
  return { verdict, runId };
}

/** Old failures keep the rest of a test script from running, and that may have failed for a new reason. */
function mayHaveCutScript({ tests }: Verdict, { project }: Caller): boolean {
  if (!tests || tests.status === "passed" || tests.failures.some(isNew)) return false;
  const folders = tests.suites.map(({ folder }) => project.folder(project.root).at(folder));
  return folders.some((folder) => folder.nearest(({ manifest }) => manifest?.scripts?.test));
}
