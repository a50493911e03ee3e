import type { VitestExtra } from "../../../protocol/vitest.ts";
import { Refusal } from "../../model/refusal.ts";
import { findPackage, isAtLeast, notInstalled } from "../../project/node-package.ts";
import { reporterPath } from "../../system/installation.ts";
import { claimBy, JAVASCRIPT, type Signs, stepsBy } from "../javascript/detect.ts";
import { namePattern, tagsPattern } from "../javascript/filters.ts";
import { aboutNode } from "../javascript/inspect.ts";
import { coverageSettings, readIstanbul } from "../javascript/istanbul.ts";
import { installed, nodeLaunch } from "../javascript/launch.ts";
import { prepareScript, scriptFor } from "../javascript/prepared-script.ts";
import { provisionalResults } from "../javascript/provisional.ts";
import { Recording } from "../javascript/recording.ts";
import { withStandby } from "../javascript/standby.ts";
import { named } from "../javascript/test-script.ts";
import type { Job, Launch, Runner } from "../runner.ts";
import { COMMON_OPTIONS, withSeed } from "../runner.ts";

const OLDEST = "2";
const SIGNS: Signs = {
  findRunner: named(/^vitest$/),
  packageName: "vitest",
  configFile: /^vitest\.(config|workspace|projects)\.([cm]?[jt]s|json)$/,
  // A rule of a bundler's plugin has a `test` too, which is a pattern.
  sharedConfig: { file: /^vite\.config\.[cm]?[jt]s$/, text: /\btest["']?\s*:\s*\{|["']vitest(\/config)?["']/ },
};

const PROVIDERS = ["v8", "istanbul"];

export const vitest: Runner = {
  ...JAVASCRIPT,
  name: "vitest",
  options: [...COMMON_OPTIONS, "markers", "filter", "shard", "config", "updateSnapshots", "coverage", "changed_only"],
  claim: (folder) => claimBy(SIGNS, folder),
  steps: (folder, called) => stepsBy(SIGNS.findRunner, folder, called),
  inspect: async (place) => [{ name: "vitest", found: installed("vitest", OLDEST, place).version }, aboutNode(place)],
  newestTested: "5.1",
  prepare,
};

async function prepare(job: Job): Promise<Launch> {
  const { version, resolve } = installed("vitest", OLDEST, job);
  const { markers, maxfail, workers, filter, shard, config, updateSnapshots, testTimeout } = job.options;
  if (markers && !isAtLeast(version, "4.1"))
    throw new Refusal(`markers needs the tags of Vitest 4.1 or later, not ${version}.`);
  const coverage = job.options.coverage && coverageSettings(job, job.options.coverage);
  const provider = coverage && PROVIDERS.find((name) => findPackage(`@vitest/coverage-${name}`, job.home));
  if (coverage && !provider) throw new Refusal(notInstalled("@vitest/coverage-v8", job.home));
  const extra: VitestExtra = {
    coverage,
    provider,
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
  const [main, library] = [reporterPath("vitest/main.cjs"), resolve("vitest/node")];
  const script = await prepareScript(job, scriptFor(job, SIGNS.findRunner));
  const start = [main, library, ...script.args, ...withSeed(job.options, script.args)];
  const measured = coverage && (async () => readIstanbul(coverage));
  const recording = new Recording(job, { runner: "vitest", script });
  const launch = nodeLaunch(job, { script, args: start, extra, record: recording.settings });
  const recorded = recording.around({ ...launch, measured, ...(!job.listing && provisionalResults()) });
  return withStandby(recorded, job, { cold: main, standby: main, library });
}
