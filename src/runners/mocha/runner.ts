import { join } from "node:path";
import type { RunEvent } from "../../../protocol/events.ts";
import type { MochaExtra } from "../../../protocol/mocha.ts";
import { allOf } from "../../../protocol/selection.ts";
import type { InstalledPackage } from "../../project/node-package.ts";
import { reporterPath } from "../../system/installation.ts";
import type { Place } from "../../trees/tree.ts";
import { inManifest, ownConfig } from "../configs.ts";
import { namePattern } from "../filters.ts";
import { nodeDecoder, SHARED_EVENTS } from "../javascript/decoder.ts";
import { detectBy, type Signs } from "../javascript/detect.ts";
import { JAVASCRIPT, versionsOf } from "../javascript/language.ts";
import { installed, type NodeLaunch, nodeLaunch, nodeTracing } from "../javascript/launch.ts";
import { prepareScript, scriptFor } from "../javascript/prepared-script.ts";
import { readProcessCoverage, underCoverage } from "../javascript/process-coverage.ts";
import { named } from "../javascript/scripts/test-script.ts";
import { nodeStandby } from "../javascript/standby.ts";
import type { Job } from "../job.ts";
import { COMMON_OPTIONS } from "../options.ts";
import type { Runner } from "../runner.ts";

const OLDEST = "10";
const SIGNS: Signs = {
  findRunner: named(/^_?mocha$/),
  packageName: "mocha",
  configFile: /^\.mocharc\.([cm]?js|jsonc?|ya?ml)$/,
  manifestKey: "mocha",
};

const mochaIn = ({ folder }: Place): InstalledPackage => installed("mocha", OLDEST, folder);

export const mocha: Runner<RunEvent, NodeLaunch> = {
  name: "mocha",
  language: JAVASCRIPT,
  options: [...COMMON_OPTIONS, "filter", "shard", "config", "inspect", "mutating"],
  configs: [ownConfig(/^\.mocharc\./), inManifest([], (key) => key === "mocha")],
  detect: (folder) => detectBy(SIGNS, folder),
  command,
  decoder: (job) => nodeDecoder(job, SHARED_EVENTS),
  versions: async (place) => versionsOf("mocha", place, { ...mochaIn(place), newestTested: "12.0" }),
  tracing: nodeTracing,
  standby(job, launch) {
    const { bin, folder } = mochaIn(job);
    const library = join(folder, "lib/cli/cli.js");
    return nodeStandby(launch, { cold: bin("mocha"), standby: reporterPath("mocha/standby.cjs"), library });
  },
  coverage: (job) => readProcessCoverage(job, SIGNS.findRunner),
};

async function command(job: Job): Promise<NodeLaunch> {
  const { bin } = mochaIn(job);
  const script = underCoverage(job, await prepareScript(job, scriptFor(job, SIGNS.findRunner)), SIGNS.findRunner);
  const { maxfail, filter, shard, config, testTimeout, args = [] } = job.options;
  const extra: MochaExtra = {
    namePattern: allOf(namePattern(job.options), namePattern({ testNamePattern: filter })),
    maxfail,
    shard,
  };
  const workers = job.listing ? 1 : job.options.workers;
  const flags = [
    // Mocha takes --no-watch for an option of Node, and starts a second process for it.
    "--watch=false",
    job.listing && "--exit",
    workers !== undefined && (workers > 1 ? ["--parallel", `--jobs=${workers}`] : "--no-parallel"),
    config && `--config=${config}`,
    testTimeout !== undefined && `--timeout=${testTimeout}`,
  ].flatMap((flag) => flag || []);
  // Mocha's own --require, unlike Node's, reaches the process that it starts when it has Node options.
  // It is one word, since a config that reads the command line would take a separate value for a test file.
  const plugin = `--require=${reporterPath("mocha/plugin.cjs")}`;
  return nodeLaunch(job, script, [bin("mocha"), plugin, ...script.args, ...args, ...flags], extra);
}
