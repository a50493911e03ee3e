// Runs a test script that starts no runner itself, such as `npm run build && npm test --workspaces`, around the suites
// that it calls.
import { delimiter, join } from "node:path";
import { combineRuns } from "../../model/combine.ts";
import { Refusal } from "../../model/refusal.ts";
import { noCounts, type TestRun } from "../../model/results.ts";
import type { RunStatus } from "../../model/status.ts";
import { findNode } from "../../project/node.ts";
import { managerName, readManifest } from "../../project/node-package.ts";
import { SourceFiles } from "../../project/source-files.ts";
import { withScratch } from "../../system/scratch.ts";
import type { Job, LateFailure, OuterScript, ScriptStep, Suite } from "../runner.ts";
import { runAroundRunner, type ScriptJob } from "./around-runner.ts";
import { startsSuite, testsCalledBy } from "./known-commands.ts";
import { programsIn, readCall, variablesSetFor } from "./script-statements.ts";
import { DIRECT } from "./test-script.ts";

type OuterJob = Omit<ScriptJob, "scratch" | "afterwards" | "step"> & Pick<Job, "options">;

/** `runSuites` is given nothing if no such script calls the suites. Of several, the first runs. */
export async function withinOuterScript(
  suites: readonly Suite[],
  given: Omit<OuterJob, "home">,
  runSuites: (outer?: OuterScript) => Promise<TestRun>,
): Promise<TestRun> {
  const home = suites.map(({ step }) => step?.called?.caller).find(Boolean);
  if (!home) return runSuites();
  const job = { ...given, home };
  const call = readCall(readManifest(job.home), "test");
  const programs = programsIn(call);
  // The suites take the place of the last call, so that every build has run before them.
  const runner = programs.findLast((command) => testsCalledBy(command, job.home).length > 0);
  if (!runner || programs.some(startsSuite)) return runSuites();

  const files = new SourceFiles(job.workspace, job.home);
  return withScratch(async (scratch) => {
    const scriptJob: ScriptJob = { ...job, scratch, afterwards: [] };
    const node = findNode(job.home, job.workspace, job.options.interpreter);
    const invocation = { ...DIRECT, env: runner.env, place: { call, runner, findRunner: () => -1 } };
    const around = await runAroundRunner(scriptJob, invocation, node).catch((error) => {
      if (error instanceof Refusal) return error;
      throw error;
    });
    if (around instanceof Refusal)
      return scriptRun(job, performance.now() < job.limits.deadline ? "error" : "timeout", files.tidy(around.message));

    let run: TestRun | undefined;
    let late: LateFailure | undefined;
    try {
      // What the text of the call sets is known already, and is not meant for the calls before it.
      const computed = Object.entries(variablesSetFor(around.invocation)).filter(
        ([name, value]) => value !== runner.env[name],
      );
      run = await runSuites({ ...around, folder: home, env: Object.fromEntries(computed) });
    } finally {
      const isGreen = !run || job.listing || run.status === "passed" || run.status === "no_tests";
      for (const finish of scriptJob.afterwards) late ??= await finish(isGreen ? 0 : 1);
    }
    const [ending, lateMessage] = [late?.ending, late && files.tidy(late.message)];
    const notes = [run.message, !ending && lateMessage, around.caveat].filter(Boolean);
    if (!ending) return { ...run, message: notes.join("\n") || undefined };
    const status = ending.stoppedFor === "timeout" ? "timeout" : ending.stoppedFor ? "error" : "failed";
    const failed = combineRuns([run, scriptRun(job, status, lateMessage, ending.exitCode)]);
    return { ...failed, framework: run.framework, message: [lateMessage, ...notes].join("\n") };
  });
}

/** A step with the variables that the script around it worked out. */
export function asCalled(step: ScriptStep, outer: OuterScript | undefined): ScriptStep {
  if (!outer || step.called?.caller !== outer.folder) return step;
  const env = { ...step.called.env, ...outer.env };
  // A package manager puts the package's own commands first.
  if (outer.env.PATH) env.PATH = [join(step.folder, "node_modules", ".bin"), outer.env.PATH].join(delimiter);
  return { ...step, called: { ...step.called, env } };
}

/** The script's own failure, as a suite with no tests, so that no other suite has to answer for it. */
function scriptRun({ home, workspace }: OuterJob, status: RunStatus, message?: string, exitCode?: number): TestRun {
  const framework = managerName(home);
  const summary = { framework, status, counts: noCounts(), exitCode, message };
  const suite = { ...summary, folder: workspace.relative(home), command: `${framework} test` };
  return { ...combineRuns([]), ...summary, suites: [suite], measured: [{ files: [] }] };
}
