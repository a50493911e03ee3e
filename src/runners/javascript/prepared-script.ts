// Gets a package ready for its runner, as its test script would.
import { join } from "node:path";
import type { RunEvent } from "../../../protocol/events.ts";
import { messageOf, Refusal } from "../../model/refusal.ts";
import { cut } from "../../model/text.ts";
import { findNode, type Node } from "../../project/node.ts";
import { readManifest } from "../../project/node-package.ts";
import { isInside, readText } from "../../system/files.ts";
import type { Job } from "../runner.ts";
import { runAroundRunner } from "./around-runner.ts";
import { type BuildOutput, buildOutputsFor } from "./build-outputs.ts";
import { withoutFloor } from "./coverage-engine.ts";
import { isBuilt } from "./stale-builds.ts";
import {
  DIRECT,
  type FindRunner,
  findInvocations,
  type Invocation,
  inPlaceOfScript,
  testScriptOf,
} from "./test-script.ts";

export interface PreparedScript extends Omit<Invocation, "place"> {
  node: Node;
  goesOn?: boolean;
  /** The ignored build output that nothing has brought up to date. */
  unbuilt: BuildOutput[];
  /** What is known of the run before it starts. */
  known: RunEvent[];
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
export function scriptFor(job: Pick<Job, "home" | "step">, findRunner: FindRunner, scripts?: string[]): Invocation {
  const { folder = job.home, index = 0, called } = job.step ?? {};
  const manifest = readManifest(folder);
  const found = (scripts ?? [called?.name ?? testScriptOf(manifest)]).map(
    (script) => findInvocations(manifest, findRunner, script, called)[index],
  );
  return withoutWatching(found.find(Boolean) ?? inPlaceOfScript(folder) ?? DIRECT);
}

/** Runs the commands that come before the runner. Call it once the job's options have been accepted. */
export async function prepareScript(job: Job, written: Invocation): Promise<PreparedScript> {
  const watching = job.options.args?.find(isWatchFlag);
  if (watching) throw new Refusal(`args: ${watching} would never end. Leave it out.`);
  refuseBrokenManifest(job.step?.folder ?? job.home, job);
  const node = findNode(job.home, job.workspace, job.options.interpreter);
  const { invocation, caveat, ...own } = await runAroundRunner(job, written, node);
  const outputs = [...own.outputs, ...(job.outer?.outputs ?? [])];
  const goesOn = own.goesOn || job.outer?.goesOn;
  // Arguments that the shell worked out may hold a watch flag too.
  const { place, ...script } = withoutWatching(invocation);
  const unbuilt = job.listing ? [] : await buildOutputsFor(job);
  const lifted = job.liftsFloor ? withoutFloor(script, job.home) : undefined;
  return {
    ...(lifted ?? script),
    ...{ node, goesOn },
    unbuilt: unbuilt.filter(({ path }) => !outputs.some((file) => isBuilt(file) && isInside(file, path))),
    known: [
      ...(caveat ? [{ type: "note", message: caveat } as const] : []),
      ...(lifted ? [{ type: "floorLifted" } as const] : []),
    ],
  };
}

/** As `npm test` does. Vitest would wait a minute for its workers, and then not say why. */
function refuseBrokenManifest(folder: string, { workspace }: Job): void {
  const path = join(folder, "package.json");
  try {
    JSON.parse(readText(path) ?? "{}");
  } catch (error) {
    throw new Refusal(`${workspace.relative(path)} is not valid JSON: ${cut(messageOf(error), 200)}`);
  }
}
