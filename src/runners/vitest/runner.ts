import type { ProvisionalEvent } from "../../../protocol/events.ts";
import type { VitestExtra } from "../../../protocol/vitest.ts";
import { Refusal } from "../../model/refusal.ts";
import { findPackage, type InstalledPackage, isAtLeast, requirePackage } from "../../project/node-package.ts";
import { reporterPath } from "../../system/installation.ts";
import type { Place } from "../../trees/tree.ts";
import { blockConfig, ownConfig } from "../configs.ts";
import { namePattern, tagsPattern } from "../filters.ts";
import { nodeDecoder, provisionalResults } from "../javascript/decoder.ts";
import { detectBy, type Signs } from "../javascript/detect.ts";
import { coverageSettings, readIstanbul } from "../javascript/istanbul.ts";
import { JAVASCRIPT, versionsOf } from "../javascript/language.ts";
import { installed, type NodeLaunch, nodeLaunch, nodeTracing } from "../javascript/launch.ts";
import { prepareScript, scriptFor } from "../javascript/prepared-script.ts";
import { named } from "../javascript/scripts/test-script.ts";
import { nodeStandby } from "../javascript/standby.ts";
import type { Job } from "../job.ts";
import { COMMON_OPTIONS, withSeed } from "../options.ts";
import type { Runner } from "../runner.ts";

const OLDEST = "2";
const SIGNS: Signs = {
  findRunner: named(/^vitest$/),
  packageName: "vitest",
  configFile: /^vitest\.(config|workspace|projects)\.([cm]?[jt]s|json)$/,
  // A rule of a bundler's plugin has a `test` too, which is a pattern.
  sharedConfig: { file: /^vite\.config\.[cm]?[jt]s$/, text: /\btest["']?\s*:\s*\{|["']vitest(\/config)?["']/ },
};

const PROVIDERS = ["v8", "istanbul"];

const MAIN = reporterPath("vitest/main.cjs");

const vitestIn = ({ folder }: Place): InstalledPackage => installed("vitest", OLDEST, folder);

export const vitest: Runner<ProvisionalEvent, NodeLaunch> = {
  name: "vitest",
  language: JAVASCRIPT,
  options: [...COMMON_OPTIONS, "markers", "filter", "shard", "config", "updateSnapshots", "inspect", "mutating"],
  configs: [
    ownConfig(/^vitest[.-](.*\.)?(config|workspace|projects|setup|shared)\b.*\.([cm]?[jt]sx?|json)$/),
    blockConfig(/^vite\.config\.[cm]?[jt]s$/, "test"),
  ],
  detect: (folder) => detectBy(SIGNS, folder),
  command,
  decoder: (job) => nodeDecoder(job, provisionalResults()),
  versions: async (place) => versionsOf("vitest", place, { ...vitestIn(place), newestTested: "5.1" }),
  tracing: nodeTracing,
  isolatesFiles: true,
  staysUp: "reloads",
  standby: (job, launch) =>
    nodeStandby(launch, { cold: MAIN, standby: MAIN, library: vitestIn(job).resolve("vitest/node") }),
  coverage: readIstanbul,
};

async function command(job: Job): Promise<NodeLaunch> {
  const { version, resolve } = vitestIn(job);
  const { markers, maxfail, workers, filter, shard, config, updateSnapshots, testTimeout } = job.options;
  if (markers && !isAtLeast(version, "4.1"))
    throw new Refusal(`markers needs the tags of Vitest 4.1 or later, not ${version}.`);
  const coverage = coverageSettings(job);
  const provider = coverage && PROVIDERS.find((name) => findPackage(`@vitest/coverage-${name}`, job.folder));
  if (coverage && !provider) requirePackage("@vitest/coverage-v8", job.folder);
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
  const script = await prepareScript(job, scriptFor(job, SIGNS.findRunner));
  const args = [MAIN, resolve("vitest/node"), ...script.args, ...withSeed(job.options, script.args)];
  return nodeLaunch(job, script, args, extra);
}
