import { join } from "node:path";
import type { MochaExtra } from "../../../protocol/mocha.ts";
import { allOf } from "../../../protocol/selection.ts";
import { reporterPath } from "../../system/installation.ts";
import { claimBy, JAVASCRIPT, type Signs, stepsBy } from "../javascript/detect.ts";
import { namePattern } from "../javascript/filters.ts";
import { aboutNode } from "../javascript/inspect.ts";
import { installed, nodeLaunch } from "../javascript/launch.ts";
import { prepareScript, scriptFor } from "../javascript/prepared-script.ts";
import { underCoverage } from "../javascript/process-coverage.ts";
import { Recording } from "../javascript/recording.ts";
import { withStandby } from "../javascript/standby.ts";
import { named } from "../javascript/test-script.ts";
import type { Job, Launch, Runner } from "../runner.ts";
import { COMMON_OPTIONS } from "../runner.ts";

const OLDEST = "10";
const SIGNS: Signs = {
  findRunner: named(/^_?mocha$/),
  packageName: "mocha",
  configFile: /^\.mocharc\.([cm]?js|jsonc?|ya?ml)$/,
  manifestKey: "mocha",
};

export const mocha: Runner = {
  ...JAVASCRIPT,
  name: "mocha",
  options: [...COMMON_OPTIONS, "filter", "shard", "config", "coverage", "changed_only"],
  claim: (folder) => claimBy(SIGNS, folder),
  steps: (folder, called) => stepsBy(SIGNS.findRunner, folder, called),
  inspect: async (place) => [{ name: "mocha", found: installed("mocha", OLDEST, place).version }, aboutNode(place)],
  newestTested: "12.0",
  prepare,
};

async function prepare(job: Job): Promise<Launch> {
  const { bin, folder } = installed("mocha", OLDEST, job);
  const prepared = await prepareScript(job, scriptFor(job, SIGNS.findRunner));
  const { script, measured } = underCoverage(job, prepared, SIGNS.findRunner);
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
  const start = [bin("mocha"), plugin, ...script.args, ...args, ...flags];
  const recording = new Recording(job, { runner: "mocha", script });
  const launch = nodeLaunch(job, { script, args: start, extra, record: recording.settings });
  return withStandby(recording.around({ ...launch, measured }), job, {
    cold: bin("mocha"),
    standby: reporterPath("mocha/standby.cjs"),
    library: join(folder, "lib/cli/cli.js"),
  });
}
