import type { VitestEvent, VitestExtra } from "../../../reporters/vitest/tasks.ts";
import type { ResultEvent, RunEvent } from "../../model/events.ts";
import { Refusal } from "../../model/refusal.ts";
import { isAtLeast } from "../../project/node-package.ts";
import { reporterPath } from "../../system/installation.ts";
import { claimBy, JAVASCRIPT, type Signs } from "../javascript/detect.ts";
import { namePattern, tagsPattern } from "../javascript/filters.ts";
import { installed, nodeLaunch, scriptFor } from "../javascript/launch.ts";
import { named } from "../javascript/test-script.ts";
import type { Job, Launch, Runner } from "../runner.ts";

const SIGNS: Signs = {
  findRunner: named(/^vitest$/),
  packageName: "vitest",
  configFile: /^vitest\.(config|workspace|projects)\.([cm]?[jt]s|json)$/,
};

export const vitest: Runner = {
  ...JAVASCRIPT,
  name: "vitest",
  options: [
    "markers",
    "keywords",
    "pattern",
    "maxfail",
    "workers",
    "args",
    "testNamePattern",
    "filter",
    "shard",
    "config",
    "updateSnapshots",
    "testTimeout",
  ],
  claim: (folder) => claimBy(SIGNS, folder),
  prepare,
};

async function prepare(job: Job): Promise<Launch> {
  const { version, resolve } = installed("vitest", "2", job);
  const script = scriptFor(job, SIGNS.findRunner);
  const { markers, maxfail, workers, filter, shard, config, updateSnapshots, testTimeout, args = [] } = job.options;
  if (markers && !isAtLeast(version, "4.1"))
    throw new Refusal(`markers needs the tags of Vitest 4.1 or later, not ${version}.`);
  const extra: VitestExtra = {
    tags: markers && tagsPattern(markers),
    options: {
      testNamePattern: namePattern(job.options),
      bail: maxfail,
      maxWorkers: workers,
      minWorkers: workers && !isAtLeast(version, "4") ? 1 : undefined,
      filters: filter && [filter],
      update: updateSnapshots,
      ...{ shard, config, testTimeout },
    },
  };
  const start = [reporterPath("vitest/main.cjs"), resolve("vitest/node"), ...script.args, ...args];
  return { ...nodeLaunch(job, { script, args: start, extra }), ...(!job.listing && provisionalResults()) };
}

/** Holds what workers say of their tests, for a run whose main process never confirms it. */
function provisionalResults(): Pick<Launch, "translate" | "flush"> {
  const held = new Map<string | undefined, ResultEvent>();
  const confirmed = new Set<string | undefined>();
  return {
    *translate(raw): Generator<RunEvent> {
      const event = raw as VitestEvent;
      if (event.type === "provisional") {
        if (confirmed.has(event.result.key)) return;
        held.set(event.result.key, event.result);
        yield { ...event.result, type: "finish" };
        return;
      }
      if (event.type === "result") {
        held.delete(event.key);
        confirmed.add(event.key);
      }
      yield event;
    },
    flush: () => held.values(),
  };
}
