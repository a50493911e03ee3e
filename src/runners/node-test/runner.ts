import { pathToFileURL } from "node:url";
import type { RunEvent } from "../../../protocol/events.ts";
import type { NodeTestExtra } from "../../../protocol/node-test.ts";
import { Refusal } from "../../model/refusal.ts";
import { reporterPath } from "../../system/installation.ts";
import { JAVASCRIPT, stepsBy } from "../javascript/detect.ts";
import { namePattern } from "../javascript/filters.ts";
import { aboutNode } from "../javascript/inspect.ts";
import { installed, nodeLaunch } from "../javascript/launch.ts";
import { prepareScript, scriptFor } from "../javascript/prepared-script.ts";
import { underCoverage } from "../javascript/process-coverage.ts";
import { commandName } from "../javascript/script-commands.ts";
import { flagName, flagsFor, splitArguments } from "../javascript/split-arguments.ts";
import { staleBuilds } from "../javascript/stale-builds.ts";
import type { Job, Launch, Runner } from "../runner.ts";
import { COMMON_OPTIONS } from "../runner.ts";
import { claim, findRunner, owns } from "./detect.ts";
import { FileEndings } from "./file-endings.ts";
import { fileArguments } from "./files.ts";

const TAKES_VALUE =
  /^(-[rC]|--(require|import|(experimental-)?(loader|config-file|default-type|test-isolation)|conditions|env-file(-if-exists)?|tsconfig|disable-warning|unhandled-rejections|watch-path|test-(concurrency|coverage-.*|global-setup|isolation|(name|skip)-pattern|random-seed|reporter(-destination)?|rerun-failures|shard|timeout)))$/;
const FLOOR = /^--test-coverage-(lines|branches|functions)$/;
const REPORTING = /^--(test-reporter.*|experimental-test-coverage|test-coverage-.*|test-global-setup)$/;

export const nodeTest: Runner = {
  ...JAVASCRIPT,
  name: "node:test",
  options: [...COMMON_OPTIONS, "shard", "coverage"],
  claim,
  owns,
  steps: (folder, called) => stepsBy(findRunner, folder, called),
  inspect: async (place) => {
    const node = aboutNode(place);
    return [{ name: "node:test", found: node.found }, node];
  },
  prepare,
};

async function prepare(job: Job): Promise<Launch> {
  const { script, measured } = underCoverage(job, await prepareScript(job, scriptFor(job, findRunner)), findRunner);
  const { keywords, testNamePattern, maxfail, testTimeout, workers, shard, args = [] } = job.options;
  const tsx = commandName(script.command) === "tsx" ? [installed("tsx", "4", job).bin("tsx")] : [];
  const [scripted, given] = [script.args, args].map((words) =>
    splitArguments(words, (flag) => (TAKES_VALUE.test(flag) ? 1 : 0)),
  );
  const floors = job.liftsFloor ? (scripted?.flags.filter((flag) => FLOOR.test(flagName(flag))) ?? []) : [];
  const flags = [...(scripted?.flags ?? []), ...(given?.flags ?? [])]
    .filter((flag) => !floors.includes(flag))
    .filter((flag) => !/^--(test|watch.*)$/.test(flagName(flag)) && !(job.listing && REPORTING.test(flagName(flag))))
    // tsx would take a separate value for the script to run.
    .flatMap((flag) => (flag[0]?.startsWith("--") ? flag.join("=") : flag));
  const shared = flags.find((flag) => /^--(experimental-)?test-isolation=none$/.test(flag));
  if (shared) throw new Refusal(`${shared} is not supported: Assay follows each test file in a process of its own.`);

  const patterns = (given?.positionals.length ? given : scripted)?.positionals ?? [];
  const typeScript = tsx.length > 0 || flags.some((flag) => /\b(tsx|ts-node)\b/.test(flag));
  const files = fileArguments(job, patterns, typeScript, script.node.version);
  const extra: NodeTestExtra = {
    keywords: namePattern({ keywords }),
    namePattern: namePattern({ testNamePattern }),
    maxfail,
    testTimeout,
    builds: script.unbuilt.map(({ path }) => path),
  };
  const start = [
    ...tsx,
    `--require=${reporterPath("node-test/preload.cjs")}`,
    ...flags,
    ...reporterFlags(flags),
    ...flagsFor({ test: true, "test-concurrency": workers, "test-shard": shard }),
    ...files,
  ];
  const launch = nodeLaunch(job, { script, args: start, extra });
  // It would make this run take itself for a test file of another.
  delete launch.command.env?.NODE_TEST_CONTEXT;

  const endings = new FileEndings(job);
  const narrow = (events: Iterable<RunEvent>): RunEvent[] =>
    [...events].flatMap((event) => [...(launch.translate?.(event) ?? [event])]);
  return {
    ...launch,
    measured,
    translate: (event) => narrow(endings.translate(event)),
    known: [...script.known, ...(floors.length > 0 ? [{ type: "floorLifted" } as const] : [])],
    flush: () => [...narrow(endings.flush()), ...staleBuilds(script.unbuilt, [...endings.loadedBuilds], job)],
    diagnose: () => endings.openHandles(),
  };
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
