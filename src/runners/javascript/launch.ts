import { writeFileSync } from "node:fs";
import { join } from "node:path";
import picomatch from "picomatch";
import { SETTINGS_VARIABLE, type Settings } from "../../../reporters/shared/settings.ts";
import type { RunEvent } from "../../model/events.ts";
import { messageOf, Refusal } from "../../model/refusal.ts";
import type { ExitMeaning } from "../../model/status.ts";
import { cut, some } from "../../model/text.ts";
import {
  findPackage,
  type InstalledPackage,
  isAtLeast,
  notInstalled,
  readManifest,
  scriptEnvironment,
} from "../../project/node-package.ts";
import { readText, realPath } from "../../system/files.ts";
import type { Job, Launch, Place } from "../runner.ts";
import { commandName, DIRECT, type FindRunner, findInvocations, type Invocation } from "./test-script.ts";

const WATCH_FLAG = /^(-w|--watch(All)?(=true)?|--ui)$/;
/** Commands that change nothing that the tests see. */
const HARMLESS =
  /^(echo|rimraf|rm|eslint|prettier|biome|oxlint|standard|semistandard|xo|jshint|stylelint|tsd|attw|publint|knip|codecov|coveralls|(c8|nyc) report|tsc.* --noEmit)\b/;
const COVERAGE_WRAPPER = /^(c8|nyc)$/;

/** Before a number, `-w` is Jest's flag for workers. */
const isWatchFlag = (arg: string, index: number, args: string[]): boolean =>
  WATCH_FLAG.test(arg) && !(arg === "-w" && /^\d+%?$/.test(args[index + 1] ?? ""));

/** The project's own copy of a runner. */
export function installed(name: string, least: string, job: Place): InstalledPackage {
  const found = findPackage(name, job.home);
  if (!found) throw new Refusal(notInstalled(name, job.home));
  if (!isAtLeast(found.version, least))
    throw new Refusal(`${name} ${found.version} is too old: Assay needs ${least} or later.`);
  return found;
}

/** How the package's test script starts this runner, without any watch mode. */
export function scriptFor(job: Job, findRunner: FindRunner, scripts = ["test"]): Invocation {
  const watching = job.options.args?.find(isWatchFlag);
  if (watching) throw new Refusal(`args: ${watching} would never end. Leave it out.`);
  refuseBrokenManifest(job.step?.folder ?? job.home, job);
  const manifest = readManifest(job.step?.folder ?? job.home);
  const found =
    scripts.map((script) => findInvocations(manifest, findRunner, script)[job.step?.index ?? 0]).find(Boolean) ??
    DIRECT;
  return { ...found, args: found.args.filter((...each) => !isWatchFlag(...each)) };
}

/** As `npm test` does. Vitest would wait a minute for its workers, and then not say why. */
function refuseBrokenManifest(folder: string, { workspace }: Job): void {
  const path = join(folder, "package.json");
  try {
    JSON.parse(readText(path) ?? "{}");
  } catch (error) {
    throw new Refusal(`${workspace.relative(path)} is not valid JSON: ${cut(messageOf(error), 200)}`);
  }
}

export interface NodeStart {
  script: Invocation;
  /** What follows `node` and the script's Node flags. */
  args: string[];
  /** For the runner's reporter, in its settings. */
  extra?: unknown;
  env?: Record<string, string>;
  record?: Settings["record"];
}

/** Starts Node as the test script would, with the reporter's settings. */
export function nodeLaunch(job: Job, { script, args, extra, env, record }: NodeStart): Launch {
  const settings: Settings = {
    events: job.events,
    scratch: job.scratch,
    listing: job.listing,
    paths: job.targets.map(({ path }) => realPath(path)),
    names: Object.fromEntries(job.targets.flatMap(({ path, names }) => (names ? [[realPath(path), names]] : []))),
    record,
    extra,
  };
  const path = join(job.scratch, "settings.json");
  writeFileSync(path, JSON.stringify(settings));
  const [program = "", ...lead] = [...wrapperOf(script, job), process.execPath, ...script.nodeFlags];
  const skipped = script.others.filter((command) => !HARMLESS.test(command)).map((command) => cut(command, 60));
  return {
    command: {
      program,
      args: [...lead, ...args],
      cwd: job.home,
      env: { ...scriptEnvironment(job.home, job.workspace), ...script.env, ...env, [SETTINGS_VARIABLE]: path },
    },
    // These runners have no code for an empty selection or a bad config; their events tell.
    exitMeaning: (code): ExitMeaning => (code === 0 ? "success" : "failure"),
    translate: job.options.pattern ? onlyFilesLike(job.options.pattern) : undefined,
    quieten: (output) => output.replace(/^\s+at .*(?:node_modules|node:|dist[\\/]reporters).*\n?/gm, ""),
    caveat: skipped.length > 0 && !job.listing ? `Not run from the test script: ${some(skipped)}` : undefined,
  };
}

function wrapperOf({ wrapper }: Invocation, job: Job): string[] {
  const [first, ...args] = wrapper;
  const name = commandName(first);
  if (!first || (job.listing && COVERAGE_WRAPPER.test(name))) return [];
  // Started as a script where that is possible: on Windows, the command in .bin needs a shell.
  const found = findPackage(`${name}-cli`, job.home) ?? findPackage(name, job.home);
  const script = found?.bin(name);
  return script && script !== found?.folder ? [process.execPath, script, ...args] : wrapper;
}

/** Narrows a listing to some of the files that the runner's config takes for tests. */
function onlyFilesLike(pattern: string): (event: RunEvent) => RunEvent[] {
  const matches = picomatch(`**/${pattern}`, { dot: true, windows: process.platform === "win32" });
  return (event) => ((event.type === "listed" || event.type === "result") && !matches(event.file) ? [] : [event]);
}
