// Gets a package ready for its runner, as its test script would.

import type { RunEvent } from "../../../protocol/events.ts";
import { messageOf, Refusal } from "../../model/refusal.ts";
import { cut } from "../../model/text.ts";
import { buildOutputsFor } from "../../project/build-outputs.ts";
import type { Folder } from "../../project/folder.ts";
import { isBuilt } from "../../project/stale-builds.ts";
import { isInside } from "../../system/files.ts";
import type { Job } from "../job.ts";
import type { Launch } from "../runner.ts";
import { engineWithFloor, report, withoutFloor } from "./coverage-engine.ts";
import { runAroundRunner } from "./scripts/around-runner.ts";
import {
  DIRECT,
  type FindRunner,
  findInvocations,
  type Invocation,
  inPlaceOfScript,
  testScriptOf,
} from "./scripts/test-script.ts";

export interface PreparedScript extends Omit<Invocation, "place">, Omit<Launch, "command" | "extra"> {
  goesOn?: boolean;
}

const WATCH_FLAG = /^(-w|--watch(All)?(=true)?|--ui)$/;

/** Before a number, `-w` is Jest's flag for workers. */
const isWatchFlag = (arg: string, index: number, args: string[]): boolean =>
  WATCH_FLAG.test(arg) && !(arg === "-w" && /^\d+%?$/.test(args[index + 1] ?? ""));

const withoutWatching = (script: Invocation): Invocation => ({
  ...script,
  args: script.args.filter((...each) => !isWatchFlag(...each)),
});

/** How the package's test script starts this runner, without any watch mode. */
export function scriptFor(job: Pick<Job, "folder" | "step">, findRunner: FindRunner, scripts?: string[]): Invocation {
  const { index = 0, called } = job.step ?? {};
  const folder = job.folder.at(job.step?.folder ?? ".");
  const found = (scripts ?? [called?.name ?? testScriptOf(folder)]).map(
    (script) => findInvocations(folder, findRunner, script, called)[index],
  );
  return withoutWatching(found.find(Boolean) ?? inPlaceOfScript(folder) ?? DIRECT);
}

/** Runs the commands that come before the runner. Call it once the job's options have been accepted. */
export async function prepareScript(job: Job, written: Invocation): Promise<PreparedScript> {
  const watching = job.options.args?.find(isWatchFlag);
  if (watching) throw new Refusal(`args: ${watching} would never end. Leave it out.`);
  refuseBrokenManifest(job.folder.at(job.step?.folder ?? "."));
  const { invocation, caveat, ...own } = await runAroundRunner(job, written);
  const outputs = [...own.outputs, ...(job.outer?.outputs ?? [])];
  const goesOn = own.goesOn || job.outer?.goesOn;
  // Arguments that the shell worked out may hold a watch flag too.
  const { place, ...script } = withoutWatching(invocation);
  // A copy borrows its build output, whose age says nothing.
  const builds = job.listing || job.tree.isCopy ? [] : await buildOutputsFor(job.folder, job.limits);
  const engine = engineWithFloor(script, job.folder);
  const events: RunEvent[] = caveat ? [{ type: "note", message: caveat }] : [];
  if (engine) events.push({ type: "floor", state: job.liftsFloor ? "lifted" : "applies" });
  return {
    ...script,
    ...{ goesOn, events },
    wrapper: engine && job.liftsFloor ? withoutFloor(script.wrapper) : script.wrapper,
    builds: builds.filter(({ path }) => !outputs.some((file) => isBuilt(file) && isInside(file, path))),
    checkFloor: engine && !job.liftsFloor ? () => report(engine, engine.flags.flat(), job) : undefined,
  };
}

/** As `npm test` does. Vitest would wait a minute for its workers, and then not say why. */
function refuseBrokenManifest(folder: Folder): void {
  try {
    if (folder.isNodePackage) JSON.parse(folder.text("package.json"));
  } catch (error) {
    throw new Refusal(`${folder.at("package.json").shown} is not valid JSON: ${cut(messageOf(error), 200)}`);
  }
}
