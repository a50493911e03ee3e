// Runs a test script such as `npm run build && npm test --workspaces` around the suites that it calls.
import { delimiter, join } from "node:path";
import { combineRuns } from "../../model/combine.ts";
import { groupBy } from "../../model/group-by.ts";
import { Refusal } from "../../model/refusal.ts";
import { noCounts, type TestRun } from "../../model/results.ts";
import type { RunStatus } from "../../model/status.ts";
import { findNode } from "../../project/node.ts";
import { managerName } from "../../project/node-package.ts";
import { SourceFiles } from "../../project/source-files.ts";
import { isInside } from "../../system/files.ts";
import { withScratch } from "../../system/scratch.ts";
import type { Job, LateFailure, OuterScript, ScriptStep, Suite } from "../runner.ts";
import { runAroundRunner, type ScriptJob } from "./around-runner.ts";
import { testsCalledBy } from "./known-commands.ts";
import { callOf, ownScript } from "./package-scripts.ts";
import { programsIn, variablesSetFor } from "./script-statements.ts";
import { DIRECT, type ScriptPlace } from "./test-script.ts";

type OuterJob = Omit<ScriptJob, "scratch" | "afterwards" | "step"> & Pick<Job, "options">;

export interface ScriptOutcome {
  /** The script failed, before the suites or after them. */
  failure?: TestRun;
  notes: string[];
  /** How long it took, without the suites. */
  seconds: number;
}

/** Groups suites by the script that runs around them. Those without one come first. */
export function byCaller(suites: readonly Suite[]): [caller: string | undefined, suites: Suite[]][] {
  const callers = [...new Set(suites.flatMap(({ step }) => step?.called?.caller ?? []))];
  const callerOf = ({ home, step }: Suite): string | undefined => {
    if (step?.called) return step.called.caller;
    const around = callers.findLast((each) => isInside(step?.folder ?? home, each));
    // A runner that the calling script starts itself already has that script around it.
    return around === step?.folder ? undefined : around;
  };
  const groups = groupBy(suites, (suite) => callerOf(suite) ?? "");
  return [undefined, ...callers].map((caller) => [caller, groups.get(caller ?? "") ?? []]);
}

/** `runSuites` says whether they were green. It is not called if the script fails before them. */
export async function withinOuterScript(
  home: string | undefined,
  given: Omit<OuterJob, "home">,
  runSuites: (outer?: OuterScript) => Promise<boolean>,
): Promise<ScriptOutcome> {
  const place = home && placeOfSuites(home);
  if (!place) return runSuites().then(() => ({ notes: [], seconds: 0 }));
  const started = performance.now();
  let inSuites = 0;
  const outcome = await runScript({ ...given, home }, place, (outer) => {
    const from = performance.now();
    return runSuites(outer).finally(() => (inSuites = performance.now() - from));
  });
  return { ...outcome, seconds: (performance.now() - started - inSuites) / 1000 };
}

function runScript(
  job: OuterJob,
  place: ScriptPlace,
  runSuites: (outer: OuterScript) => Promise<boolean>,
): Promise<Omit<ScriptOutcome, "seconds">> {
  const { home } = job;
  const { env } = place.runner;
  const files = new SourceFiles(job.workspace, home);
  return withScratch(async (scratch) => {
    const scriptJob: ScriptJob = { ...job, scratch, afterwards: [] };
    const node = findNode(home, job.workspace, job.options.interpreter);
    const around = await runAroundRunner(scriptJob, { ...DIRECT, env, place }, node).catch((error) => {
      if (error instanceof Refusal) return error;
      throw error;
    });
    if (around instanceof Refusal) {
      const status = performance.now() < job.limits.deadline ? "error" : "timeout";
      return { failure: scriptRun(job, status, files.tidy(around.message)), notes: [] };
    }

    let isGreen = true;
    let late: LateFailure | undefined;
    try {
      // A variable that is written out in the last call is for that call's suites only, and they have it already.
      const computed = Object.entries(variablesSetFor(around.invocation)).filter(
        ([name, value]) => value !== env[name],
      );
      isGreen = await runSuites({ ...around, folder: home, env: Object.fromEntries(computed) });
    } finally {
      for (const finish of scriptJob.afterwards) late ??= await finish(isGreen || job.listing ? 0 : 1);
    }
    const notes = around.caveat ? [around.caveat] : [];
    if (!late?.ending) return { notes: late ? [files.tidy(late.message), ...notes] : notes };
    const { stoppedFor, exitCode } = late.ending;
    const status = stoppedFor === "timeout" ? "timeout" : stoppedFor ? "error" : "failed";
    return { failure: scriptRun(job, status, files.tidy(late.message), exitCode), notes };
  });
}

/** The suites take the place of the last call, so that every build has run before them. */
function placeOfSuites(home: string): ScriptPlace | undefined {
  const call = callOf(ownScript(home));
  const runner = programsIn(call).findLast((command) => testsCalledBy(command, home).length > 0);
  return runner && { call, runner, findRunner: () => -1 };
}

/** The suites' runs as one, with what the scripts around them add. */
export function withScriptOutcomes(runs: readonly TestRun[], scripts: readonly ScriptOutcome[]): TestRun {
  const all = combineRuns([...runs, ...scripts.flatMap(({ failure }) => failure ?? [])]);
  // If the script also starts a runner, that suite has given the same notes.
  const notes = scripts.flatMap((script) => script.notes).filter((note) => !all.message?.includes(note));
  const framework = [...new Set(runs.map((run) => run.framework))].join(", ") || all.framework;
  const seconds = scripts.reduce((sum, script) => sum + script.seconds, all.seconds);
  return { ...all, framework, seconds, message: [all.message, ...notes].filter(Boolean).join("\n") || undefined };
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
