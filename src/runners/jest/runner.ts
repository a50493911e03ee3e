import type { JestExtra } from "../../../reporters/jest/protocol.ts";
import { reporterPath } from "../../system/installation.ts";
import { claimBy, JAVASCRIPT, type Signs, stepsBy } from "../javascript/detect.ts";
import { namePattern } from "../javascript/filters.ts";
import { coverageSettings, readIstanbul } from "../javascript/istanbul.ts";
import { installed, nodeLaunch, scriptFor } from "../javascript/launch.ts";
import { Recording } from "../javascript/recording.ts";
import { named } from "../javascript/test-script.ts";
import type { Job, Launch, Runner } from "../runner.ts";
import { COMMON_OPTIONS } from "../runner.ts";
import { Units } from "./units.ts";

const OLDEST = "29";
const SIGNS: Signs = {
  findRunner: named(/^jest$/),
  packageName: "jest",
  configFile: /^jest\.config\.([cm]?[jt]s|json)$/,
  manifestKey: "jest",
};

export const jest: Runner = {
  ...JAVASCRIPT,
  name: "jest",
  options: [...COMMON_OPTIONS, "filter", "shard", "config", "updateSnapshots", "coverage", "changed_only"],
  claim: (folder) => claimBy(SIGNS, folder),
  steps: (folder) => stepsBy(SIGNS.findRunner, folder),
  inspect: async (place) => [{ name: "jest", found: installed("jest", OLDEST, place).version }],
  prepare,
};

async function prepare(job: Job): Promise<Launch> {
  const { bin } = installed("jest", OLDEST, job);
  const script = scriptFor(job, SIGNS.findRunner);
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
  const start = ["--require", reporterPath("jest/preload.cjs"), bin("jest"), ...script.args, ...args];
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
