import type { JestEvent, JestExtra } from "../../../protocol/jest.ts";
import { reporterPath } from "../../system/installation.ts";
import { inManifest, ownConfig } from "../configs.ts";
import { namePattern } from "../filters.ts";
import { nodeDecoder } from "../javascript/decoder.ts";
import { detectBy, type Signs } from "../javascript/detect.ts";
import { coverageSettings, readIstanbul } from "../javascript/istanbul.ts";
import { JAVASCRIPT, versionsOf } from "../javascript/language.ts";
import { type NodeLaunch, nodeLaunch, nodeTracing } from "../javascript/launch.ts";
import { prepareScript, scriptFor } from "../javascript/prepared-script.ts";
import type { Job } from "../job.ts";
import { COMMON_OPTIONS, withSeed } from "../options.ts";
import type { Runner } from "../runner.ts";
import { findRunner, jestOf, startWith } from "./front-ends.ts";
import { Units } from "./units.ts";

const SIGNS: Signs = {
  findRunner,
  packageName: "jest",
  configFile: /^jest\.config\.([cm]?[jt]s|json)$/,
  manifestKey: "jest",
};

export const jest: Runner<JestEvent, NodeLaunch> = {
  name: "jest",
  language: JAVASCRIPT,
  options: [...COMMON_OPTIONS, "filter", "shard", "config", "updateSnapshots", "inspect", "mutating"],
  configs: [
    ownConfig(/^jest[.-](.*\.)?(config|setup|preset|e2e)\b.*\.([cm]?[jt]sx?|json)$/),
    inManifest([], (key) => key === "jest"),
  ],
  detect: (folder) => detectBy(SIGNS, folder),
  command,
  decoder: (job) => nodeDecoder(job, new Units()),
  versions: async (place) =>
    versionsOf("jest", place, { ...jestOf(scriptFor(place, findRunner), place.folder), newestTested: "30.5" }),
  tracing: nodeTracing,
  isolatesFiles: true,
  staysUp: "reloads",
  coverage: readIstanbul,
};

async function command(job: Job): Promise<NodeLaunch> {
  const invocation = scriptFor(job, findRunner);
  jestOf(invocation, job.folder);
  const { maxfail, workers, filter, shard, config, updateSnapshots, testTimeout, args = [] } = job.options;
  const extra: JestExtra = {
    options: {
      testNamePattern: namePattern(job.options),
      bail: maxfail,
      updateSnapshot: updateSnapshots,
      ...(workers !== undefined && { runInBand: workers < 2, maxWorkers: String(workers) }),
      ...{ shard, config, testTimeout },
    },
    ...{ args, filter, maxfail, coverage: coverageSettings(job) },
  };
  const script = await prepareScript(job, invocation);
  const preload = ["--require", reporterPath("jest/preload.cjs")];
  const start = [...startWith(preload, script, job.folder), ...withSeed(job.options, script.args)];
  return nodeLaunch(job, script, start, extra);
}
