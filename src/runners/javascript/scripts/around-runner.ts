// Runs what a test script runs around its runner: `pretest`, a build, a teardown, `posttest`.

import { join } from "node:path";
import type { Arrival, Plan } from "../../../../protocol/script.ts";
import { Refusal } from "../../../model/refusal.ts";
import { cut, joinLines, some } from "../../../model/text.ts";
import type { Folder } from "../../../project/folder.ts";
import type { Interpreter } from "../../../project/interpreter.ts";
import { managerName } from "../../../project/node-package.ts";
import { scriptConfig } from "../../../project/npm-config.ts";
import { pnpFileOf, yarnOf } from "../../../project/plug-n-play.ts";
import { scriptEnvironment } from "../../../project/script-environment.ts";
import { commandName, programOf } from "../../../project/scripts/commands.ts";
import { packageVariables } from "../../../project/scripts/statements.ts";
import { settingsFor } from "../../../project/settings.ts";
import { type Env, findOnPath } from "../../../system/environment.ts";
import { realPath } from "../../../system/files.ts";
import type { Place } from "../../../trees/tree.ts";
import type { Job, OuterScript } from "../../job.ts";
import { BuildRecord, forgetBuilds } from "./build-record.ts";
import { planScript, type ScriptPlan } from "./plan.ts";
import { ScriptProcess } from "./process.ts";
import { type Invocation, partsOf } from "./test-script.ts";

export type ScriptJob = Place & Pick<Job, "step" | "listing" | "isNarrowed" | "interpreter" | "scratch" | "cleanUps">;

export interface AroundRunner extends Pick<OuterScript, "outputs" | "goesOn"> {
  invocation: Invocation;
  /** Names the commands that may matter to the tests and were not run. */
  caveat?: string;
}

/** What a shell sets for itself, and the mark of the script's process tree. */
const NOT_THE_SCRIPTS = /^(_|SHLVL|(OLD)?PWD|ASSAY_RUN_\w+)$/;

/** Runs the script up to its runner. The rest is left in `job.cleanUps`. */
export async function runAroundRunner(job: ScriptJob, invocation: Invocation): Promise<AroundRunner> {
  if (!invocation.place) return { invocation, outputs: [] };
  const owner = job.folder.at(job.step?.folder ?? ".");
  const { shell, hasHooks } = scriptConfig(owner);
  const script = new ScriptProcess(job.scratch, job.interpreter.path, shellFor(owner, job.interpreter, shell));
  const isWhole = !job.listing && !job.isNarrowed;
  const plan = planScript(invocation.place, { standIns: script.standIns, hasHooks, isWhole });
  const { steps, before, after, isComputed } = plan;
  const isOn = settingsFor(owner).find(({ pretest }) => pretest !== undefined)?.pretest ?? true;
  const setsUp = before.length > 0 || isComputed;
  // What follows the runner may rest on all the tests having run, or on their output.
  const isJudged = isWhole && !plan.hasLaterSuite && !plan.keepsOutput;
  const runs = isOn && (setsUp || (isJudged && after.length > 0));
  const caveat = job.listing ? undefined : caveatOf(plan, runs || (isOn && plan.hasLaterSuite));
  if (!runs) return { invocation, outputs: [], caveat };

  const env = environmentFor(owner, job);
  const commands = [owner.path, before, steps.flat().map(({ text }) => text)];
  const record = setsUp ? new BuildRecord(commands, env, job) : undefined;
  if (record?.isUpToDate && after.length === 0 && !isComputed) return { invocation, outputs: record.outputs, caveat };
  record?.forget();
  // The copy's packages are links to the work tree's, so a generator such as Prisma's writes to both.
  if (job.tree.isCopy) forgetBuilds(job.tree.original(owner).project);
  job.tree.noteBuild();

  const arrival = await script.start({ steps, cwd: owner.path, repeats: isWhole }, env, job.limits);
  if (!arrival) {
    const { failure } = await script.finish(1);
    if (failure) throw new Refusal(`No test ran, because ${failure}`);
    const passedBy = job.listing ? undefined : "The test script passed this runner by, and Assay ran it all the same.";
    return { invocation, outputs: [], caveat: joinLines(caveat, passedBy) };
  }
  job.cleanUps.push(async (exitCode) => {
    const { ending, failure, leftProcesses } = await script.finish(exitCode);
    // A server that the script starts is needed by the next run too.
    if (leftProcesses) record?.forget();
    if (!failure || (exitCode !== 0 && !ending.stoppedFor)) return undefined;
    return { message: `After the tests, ${failure}`, ending: isJudged && exitCode === 0 ? ending : undefined };
  });
  await record?.remember();
  const started = isComputed ? asArrived(invocation, arrival, env) : invocation;
  return { invocation: started, outputs: record?.outputs ?? [], goesOn: isJudged && after.length > 0, caveat };
}

function caveatOf({ before, after, leftOut }: ScriptPlan, isRun: boolean): string | undefined {
  const notRun = [...(isRun ? [] : [...before, ...after]), ...leftOut].map((text) => cut(text, 60));
  return notRun.length > 0 ? `Not run from the test script: ${some(notRun)}` : undefined;
}

function shellFor(owner: Folder, node: Interpreter, configured: string | undefined): Plan["shell"] {
  const pnpFile = pnpFileOf(owner.path);
  // Only Yarn can put the commands of archived packages on the path.
  if (pnpFile) return [...yarnOf(pnpFile, node.path), "exec"];
  return configured && commandName(configured) !== "cmd" ? [configured, "-c"] : undefined;
}

function environmentFor(owner: Folder, { step, interpreter: node }: ScriptJob): Env {
  const inherited = scriptEnvironment(owner, node);
  const manager = findOnPath(managerName(owner), inherited);
  const cwd = owner.path;
  return {
    ...inherited,
    ...step?.called?.env,
    ...packageVariables(owner.manifest, step?.called?.name ?? "test"),
    INIT_CWD: cwd,
    // Without this, `pnpm -r build` in the root's `build` script may start that script again.
    PNPM_SCRIPT_SRC_DIR: cwd,
    npm_package_json: join(cwd, "package.json"),
    npm_execpath: manager && realPath(manager),
    npm_node_execpath: node.path,
  };
}

/** With the variables and arguments that the shell worked out. */
function asArrived(invocation: Invocation, { words, env }: Arrival, atStart: Env): Invocation {
  const { place } = invocation;
  const set = Object.entries(env).flatMap(([name, value = ""]) =>
    (value === atStart[name] && !(name in invocation.env)) || NOT_THE_SCRIPTS.test(name) ? [] : [[name, value]],
  );
  const { given, ...program } = programOf(words);
  const parts = place && partsOf({ ...place.runner, ...program }, place.findRunner);
  return { ...invocation, ...parts, env: { ...Object.fromEntries(set), ...given } };
}
