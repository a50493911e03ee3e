import type { JestExtra } from "../../../protocol/jest.ts";
import { reporterPath } from "../../system/installation.ts";
import { claimBy, JAVASCRIPT, type Signs, stepsBy } from "../javascript/detect.ts";
import { namePattern } from "../javascript/filters.ts";
import { aboutNode } from "../javascript/inspect.ts";
import { coverageSettings, readIstanbul } from "../javascript/istanbul.ts";
import { nodeLaunch } from "../javascript/launch.ts";
import { prepareScript, scriptFor } from "../javascript/prepared-script.ts";
import { Recording } from "../javascript/recording.ts";
import type { Job, Launch, Runner } from "../runner.ts";
import { COMMON_OPTIONS, withSeed } from "../runner.ts";
import { findRunner, jestOf, startWith } from "./front-ends.ts";
import { Units } from "./units.ts";

const SIGNS: Signs = {
  findRunner,
  packageName: "jest",
  configFile: /^jest\.config\.([cm]?[jt]s|json)$/,
  manifestKey: "jest",
};

export const jest: Runner = {
  ...JAVASCRIPT,
  name: "jest",
  options: [...COMMON_OPTIONS, "filter", "shard", "config", "updateSnapshots", "coverage", "changed_only"],
  claim: (folder) => claimBy(SIGNS, folder),
  steps: (folder, called) => stepsBy(SIGNS.findRunner, folder, called),
  inspect: async (place) => [
    { name: "jest", found: jestOf(scriptFor(place, findRunner), place).version },
    aboutNode(place),
  ],
  newestTested: "30.5",
  prepare,
};

async function prepare(job: Job): Promise<Launch> {
  const invocation = scriptFor(job, findRunner);
  jestOf(invocation, job);
  const { maxfail, workers, filter, shard, config, updateSnapshots, testTimeout, args = [] } = job.options;
  const coverage = job.options.coverage && coverageSettings(job, job.options.coverage);
  const extra: JestExtra = {
    options: {
      testNamePattern: namePattern(job.options),
      bail: maxfail,
      updateSnapshot: updateSnapshots,
      ...(workers !== undefined && { runInBand: workers < 2, maxWorkers: String(workers) }),
      ...{ shard, config, testTimeout },
    },
    ...{ args, filter, maxfail, coverage },
  };
  const script = await prepareScript(job, invocation);
  const preload = ["--require", reporterPath("jest/preload.cjs")];
  const start = [...startWith(preload, script, job), ...withSeed(job.options, script.args)];
  const recording = new Recording(job, { runner: "jest", script });
  const launch = nodeLaunch(job, { script, args: start, extra, record: recording.settings });
  const units = new Units();
  return recording.around({
    ...launch,
    translate: (raw) => units.translate(raw).flatMap((event) => [...(launch.translate?.(event) ?? [event])]),
    measured: coverage && (async () => readIstanbul(coverage)),
    flush: () => units.flush(),
  });
}
