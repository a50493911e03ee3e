// Lets a runner's process start before its run does. It serves one run.

import fs from "node:fs";
import { pathToFileURL } from "node:url";
import { JOB_DESCRIPTOR, SETTINGS_VARIABLE, type StandbyJob } from "../../protocol/settings.ts";
import { pathOf, watch } from "./trace.ts";

/**
 * Imports the runner's `library`, waits for the job, and gives this process the arguments and streams of a cold start.
 * Where it cannot, it exits without an event, and the run starts again cold.
 */
export async function standBy(library: string): Promise<void> {
  let loaded: Set<string | undefined> | undefined = new Set();
  for (const owner of [fs, fs.promises]) watch(owner, ["readFile", "open"], ([path]) => loaded?.add(pathOf(path)));
  await import(pathToFileURL(library).href);
  const paths = [...loaded].filter((path): path is string => Boolean(path && !/^\/(proc|sys|dev)\//.test(path)));
  loaded = undefined;
  const present = paths.filter((path) => fs.existsSync(path));

  const text = fs.readFileSync(JOB_DESCRIPTOR, "utf8");
  fs.closeSync(JOB_DESCRIPTOR);
  if (!text || !present.every(isOlderThanProcess)) process.exit(1);
  const { args, settings, output }: StandbyJob = JSON.parse(text);
  // Node has no dup2, but a file opens as the lowest free descriptor.
  for (const descriptor of [1, 2]) {
    fs.closeSync(descriptor);
    if (fs.openSync(output, "a") !== descriptor) process.exit(1);
  }
  process.argv.splice(1, Number.POSITIVE_INFINITY, ...args);
  process.env[SETTINGS_VARIABLE] = settings;
}

function isOlderThanProcess(path: string): boolean {
  const stats = fs.statSync(path, { throwIfNoEntry: false });
  return stats !== undefined && stats.ctimeMs < performance.timeOrigin;
}
