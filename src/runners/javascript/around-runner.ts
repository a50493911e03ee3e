// Runs what a test script runs around its runner: `pretest`, a build, a teardown, `posttest`.
import { join } from "node:path";
import type { Arrival, Plan } from "../../../protocol/script.ts";
import { Refusal } from "../../model/refusal.ts";
import { cut, some } from "../../model/text.ts";
import type { Node } from "../../project/node.ts";
import { managerName, readManifest } from "../../project/node-package.ts";
import { scriptConfig } from "../../project/npm-config.ts";
import { pnpFileOf, yarnOf } from "../../project/plug-n-play.ts";
import { scriptEnvironment } from "../../project/script-environment.ts";
import { settingsFor } from "../../project/settings.ts";
import { findOnPath, realPath } from "../../system/files.ts";
import { withoutRepository } from "../../system/git.ts";
import type { Job, OuterScript } from "../runner.ts";
import { BuildRecord, forgetBuilds } from "./build-record.ts";
import { commandName, programOf } from "./script-commands.ts";
import { planScript } from "./script-plan.ts";
import { ScriptProcess } from "./script-process.ts";
import { packageVariables } from "./script-statements.ts";
import { type Invocation, partsOf } from "./test-script.ts";

export type ScriptJob = Pick<
  Job,
  "home" | "step" | "listing" | "liftsFloor" | "workspace" | "limits" | "scratch" | "afterwards"
>;

export interface AroundRunner extends Pick<OuterScript, "outputs" | "goesOn"> {
  invocation: Invocation;
  /** Names the commands that may matter to the tests and were not run. */
  caveat?: string;
}

/** What a shell sets for itself, and the mark of the script's process tree. */
const NOT_THE_SCRIPTS = /^(_|SHLVL|(OLD)?PWD|ASSAY_RUN_\w+)$/;

/** Runs the script up to its runner. The rest is left in `job.afterwards`. */
export async function runAroundRunner(job: ScriptJob, invocation: Invocation, node: Node): Promise<AroundRunner> {
  if (!invocation.place) return { invocation, outputs: [] };
  const cwd = job.step?.folder ?? job.home;
  const { shell, hasHooks } = scriptConfig(cwd, job.workspace.topOf(cwd));
  const script = new ScriptProcess(job.scratch, node.path, shellFor(cwd, node, shell));
  const isWhole = !job.listing && !job.liftsFloor && !job.workspace.original;
  const plan = planScript(invocation.place, { folder: cwd, standIns: script.standIns, hasHooks, isWhole });
  const { steps, before, after, leftOut, isComputed, hasLaterSuite } = plan;
  const isOn = settingsFor(cwd, job.workspace).find(({ pretest }) => pretest !== undefined)?.pretest ?? true;
  const setsUp = before.length > 0 || isComputed;
  // What follows the runner may rest on all the tests having run, or on their output.
  const isJudged = isWhole && !hasLaterSuite && !plan.keepsOutput;
  const runs = isOn && (setsUp || (isJudged && after.length > 0));
  const notRun = [...(runs || (isOn && hasLaterSuite) ? [] : [...before, ...after]), ...leftOut].map((text) =>
    cut(text, 60),
  );
  const caveat = notRun.length > 0 && !job.listing ? `Not run from the test script: ${some(notRun)}` : undefined;
  if (!runs) return { invocation, outputs: [], caveat };

  const env = environmentFor(cwd, job, node);
  const record = setsUp ? new BuildRecord([cwd, before, steps.flat().map(({ text }) => text)], env, job) : undefined;
  if (record?.isUpToDate && after.length === 0 && !isComputed) return { invocation, outputs: record.outputs, caveat };
  record?.forget();
  // The copy's packages are links to the work tree's, so a generator such as Prisma's writes to both.
  if (job.workspace.original) forgetBuilds(job.workspace.original.workspace, job.scratch);

  const arrival = await script.start({ steps, cwd, repeats: isWhole }, env, job.limits);
  if (!arrival) {
    const { failure } = await script.finish(1);
    if (failure) throw new Refusal(`No test ran, because ${failure}`);
    const passedBy = job.listing ? undefined : "The test script passed this runner by, and Assay ran it all the same.";
    return { invocation, outputs: [], caveat: [caveat, passedBy].filter(Boolean).join("\n") || undefined };
  }
  job.afterwards.push(async (exitCode) => {
    const { ending, failure, leftProcesses } = await script.finish(exitCode);
    // A server that the script starts is needed by the next run too.
    if (leftProcesses) record?.forget();
    if (!failure || (exitCode !== 0 && !ending.stoppedFor)) return undefined;
    return { message: `After the tests, ${failure}`, ending: isJudged && exitCode === 0 ? ending : undefined };
  });
  await record?.remember();
  return {
    invocation: isComputed ? asArrived(invocation, arrival, env) : invocation,
    outputs: record?.outputs ?? [],
    goesOn: isJudged && after.length > 0,
    caveat,
  };
}

function shellFor(cwd: string, node: Node, configured: string | undefined): Plan["shell"] {
  const pnpFile = pnpFileOf(cwd);
  // Only Yarn can put the commands of archived packages on the path.
  if (pnpFile) return [...yarnOf(pnpFile, node.path), "exec"];
  return configured && commandName(configured) !== "cmd" ? [configured, "-c"] : undefined;
}

function environmentFor(cwd: string, { workspace, step }: ScriptJob, node: Node): NodeJS.ProcessEnv {
  const inherited = scriptEnvironment(cwd, workspace, node);
  const manager = findOnPath(managerName(cwd), { platform: process.platform, env: inherited });
  const env = {
    ...inherited,
    ...step?.called?.env,
    ...packageVariables(readManifest(cwd), step?.called?.name ?? "test"),
    INIT_CWD: cwd,
    // Without this, `pnpm -r build` in the root's `build` script may start that script again.
    PNPM_SCRIPT_SRC_DIR: cwd,
    npm_package_json: join(cwd, "package.json"),
    npm_execpath: manager && realPath(manager),
    npm_node_execpath: node.path,
  };
  return workspace.original ? withoutRepository(env) : env;
}

/** With the variables and arguments that the shell worked out. */
function asArrived(invocation: Invocation, { words, env }: Arrival, atStart: NodeJS.ProcessEnv): Invocation {
  const { place } = invocation;
  const set = Object.entries(env).flatMap(([name, value = ""]) =>
    (value === atStart[name] && !(name in invocation.env)) || NOT_THE_SCRIPTS.test(name) ? [] : [[name, value]],
  );
  const { given, ...program } = programOf(words);
  const parts = place && partsOf({ ...place.runner, ...program }, place.findRunner);
  return { ...invocation, ...parts, env: { ...Object.fromEntries(set), ...given } };
}
