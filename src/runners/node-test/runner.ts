import { pathToFileURL } from "node:url";
import type { NodeTestEvent, NodeTestExtra } from "../../../protocol/node-test.ts";
import { Refusal } from "../../model/refusal.ts";
import { commandName, flagName } from "../../project/scripts/commands.ts";
import { reporterPath } from "../../system/installation.ts";
import { namePattern } from "../filters.ts";
import { nodeDecoder } from "../javascript/decoder.ts";
import { JAVASCRIPT, versionsOf } from "../javascript/language.ts";
import { installed, type NodeLaunch, nodeLaunch, nodeTracing } from "../javascript/launch.ts";
import { prepareScript, scriptFor } from "../javascript/prepared-script.ts";
import { readProcessCoverage, underCoverage } from "../javascript/process-coverage.ts";
import type { Job } from "../job.ts";
import { COMMON_OPTIONS } from "../options.ts";
import type { Runner } from "../runner.ts";
import { flagsFor, splitArguments } from "../split-arguments.ts";
import { detect, findRunner } from "./detect.ts";
import { FileEndings } from "./file-endings.ts";
import { fileArguments } from "./files.ts";

const TAKES_VALUE =
  /^(-[rC]|--(require|import|(experimental-)?(loader|config-file|default-type|test-isolation)|conditions|env-file(-if-exists)?|tsconfig|disable-warning|unhandled-rejections|watch-path|test-(concurrency|coverage-.*|global-setup|isolation|(name|skip)-pattern|random-seed|reporter(-destination)?|rerun-failures|shard|timeout)))$/;
const FLOOR = /^--test-coverage-(lines|branches|functions)$/;
const REPORTING = /^--(test-reporter.*|experimental-test-coverage|test-coverage-.*|test-global-setup)$/;

export const nodeTest: Runner<NodeTestEvent, NodeLaunch> = {
  name: "node:test",
  language: JAVASCRIPT,
  options: [...COMMON_OPTIONS, "shard", "inspect", "mutating"],
  detect,
  command,
  decoder: (job) => nodeDecoder(job, new FileEndings(job)),
  versions: async (place) => versionsOf("node:test", place),
  tracing: nodeTracing,
  isolatesFiles: true,
  coverage: (job) => readProcessCoverage(job, findRunner),
};

async function command(job: Job): Promise<NodeLaunch> {
  const script = underCoverage(job, await prepareScript(job, scriptFor(job, findRunner)), findRunner);
  const { keywords, testNamePattern, maxfail, testTimeout, workers, shard, args = [] } = job.options;
  const tsx = commandName(script.command) === "tsx" ? [installed("tsx", "4", job.folder).bin("tsx")] : [];
  const [scripted, given] = [script.args, args].map((words) =>
    splitArguments(words, (flag) => (TAKES_VALUE.test(flag) ? 1 : 0)),
  );
  const floors = scripted?.flags.filter((flag) => FLOOR.test(flagName(flag))) ?? [];
  if (floors.length > 0) script.events?.push({ type: "floor", state: job.liftsFloor ? "lifted" : "applies" });
  const flags = [...(scripted?.flags ?? []), ...(given?.flags ?? [])]
    .filter((flag) => !(job.liftsFloor && floors.includes(flag)))
    .filter((flag) => !/^--(test|watch.*)$/.test(flagName(flag)) && !(job.listing && REPORTING.test(flagName(flag))))
    // tsx would take a separate value for the script to run.
    .flatMap((flag) => (flag[0]?.startsWith("--") ? flag.join("=") : flag));
  const shared = flags.find((flag) => /^--(experimental-)?test-isolation=none$/.test(flag));
  if (shared) throw new Refusal(`${shared} is not supported: Assay follows each test file in a process of its own.`);

  const patterns = (given?.positionals.length ? given : scripted)?.positionals ?? [];
  const typeScript = tsx.length > 0 || flags.some((flag) => /\b(tsx|ts-node)\b/.test(flag));
  const files = fileArguments(job, patterns, typeScript);
  const extra: NodeTestExtra = {
    keywords: namePattern({ keywords }),
    namePattern: namePattern({ testNamePattern }),
    maxfail,
    testTimeout,
  };
  const start = [
    ...tsx,
    `--require=${reporterPath("node-test/preload.cjs")}`,
    ...flags,
    ...reporterFlags(flags),
    ...flagsFor({ test: true, "test-concurrency": workers, "test-shard": shard }),
    ...files,
  ];
  // That variable would make this run take itself for a test file of another.
  return nodeLaunch(job, script, start, extra, { NODE_TEST_CONTEXT: undefined });
}

/** Adds Assay's reporter to the project's. Once there are two, each needs a destination. */
function reporterFlags(flags: readonly string[]): string[] {
  const has = (name: string): boolean => flags.some((flag) => flagName([flag]) === name);
  return [
    ...(has("--test-reporter") ? [] : ["--test-reporter=spec"]),
    ...(has("--test-reporter-destination") ? [] : ["--test-reporter-destination=stdout"]),
    `--test-reporter=${pathToFileURL(reporterPath("node-test/reporter.cjs")).href}`,
    "--test-reporter-destination=stdout",
  ];
}
