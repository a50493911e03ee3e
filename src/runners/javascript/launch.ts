import { writeFileSync } from "node:fs";
import { join } from "node:path";
import picomatch from "picomatch";
import type { RunEvent } from "../../../protocol/events.ts";
import type { Settings } from "../../../protocol/settings.ts";
import { SETTINGS_VARIABLE } from "../../../protocol/settings.ts";
import { Refusal } from "../../model/refusal.ts";
import type { ExitMeaning } from "../../model/status.ts";
import {
  findPackage,
  type InstalledPackage,
  isAtLeast,
  notInstalled,
  readManifest,
} from "../../project/node-package.ts";
import { scriptEnvironment, withPackages } from "../../project/script-environment.ts";
import { realPath, upwards } from "../../system/files.ts";
import type { Job, Launch, Place } from "../runner.ts";
import { missingBuilds } from "./build-outputs.ts";
import { withoutLibraryFrames } from "./library-frames.ts";
import type { PreparedScript } from "./prepared-script.ts";
import { commandName, isCoverageEngine } from "./script-commands.ts";

/** Testing Library prints the first 7,000 characters of the page, which seldom reach the part that a query missed. */
const WHOLE_PAGE = { DEBUG_PRINT_LIMIT: "100000" };

/** The project's own copy of a runner. */
export function installed(name: string, least: string, job: Place, from = job.home): InstalledPackage {
  const found = findPackage(name, from);
  if (!found) throw new Refusal(notInstalled(name, job.home));
  if (!isAtLeast(found.version, least))
    throw new Refusal(`${name} ${found.version} is too old: Assay needs ${least} or later.`);
  return found;
}

export interface NodeStart {
  script: PreparedScript;
  /** What follows `node` and the script's Node flags. */
  args: string[];
  /** For the runner's reporter, in its settings. */
  extra?: unknown;
  env?: Record<string, string>;
  record?: Settings["record"];
}

/** Starts Node as the test script would, with the reporter's settings. */
export function nodeLaunch(job: Job, { script, args, extra, env, record }: NodeStart): Launch {
  const { home, workspace } = job;
  const { node } = script;
  const settings: Settings = {
    events: job.events,
    scratch: job.scratch,
    listing: job.listing,
    paths: job.targets.map(({ path }) => realPath(path)),
    names: Object.fromEntries(job.targets.flatMap(({ path, names }) => (names ? [[realPath(path), names]] : []))),
    except: job.except?.map(realPath),
    keepsOwnFiles: Boolean(job.step?.shared),
    liftsFloor: Boolean(job.liftsFloor),
    showsOutput: Boolean(job.showsOutput),
    record,
    extra,
  };
  const path = join(job.scratch, "settings.json");
  writeFileSync(path, JSON.stringify(settings));
  const [program = "", ...lead] = [...wrapperOf(script, job), node.path, ...script.nodeFlags];
  const variables = {
    ...(usesTestingLibrary(home) && WHOLE_PAGE),
    ...scriptEnvironment(home, workspace, node),
    ...script.env,
    ...env,
    [SETTINGS_VARIABLE]: path,
  };
  return {
    command: { program, args: [...lead, ...args], cwd: home, env: withPackages(variables, home) },
    // These runners have no code for an empty selection or a bad config; their events tell.
    exitMeaning: (code): ExitMeaning => (code === 0 ? "success" : "failure"),
    translate: job.options.pattern ? onlyFilesLike(job.options.pattern) : undefined,
    quieten: withoutLibraryFrames,
    known: script.known,
    unlessGreen: () => [missingBuilds(job), node.mismatch],
  };
}

function usesTestingLibrary(home: string): boolean {
  const dependencies = upwards(home)
    .map(readManifest)
    .flatMap((manifest) => Object.keys({ ...manifest?.dependencies, ...manifest?.devDependencies }));
  return dependencies.some((name) => name.startsWith("@testing-library/"));
}

function wrapperOf({ wrapper, node }: PreparedScript, job: Job): string[] {
  const [first, ...args] = wrapper;
  const name = commandName(first);
  if (!first || (job.listing && isCoverageEngine(first))) return [];
  // Started as a script where that is possible: on Windows, the command in .bin needs a shell.
  const found = findPackage(`${name}-cli`, job.home) ?? findPackage(name, job.home);
  const script = found?.bin(name);
  return script && script !== found?.folder ? [node.path, script, ...args] : wrapper;
}

/** Narrows a listing to some of the files that the runner's config takes for tests. */
function onlyFilesLike(pattern: string): (event: RunEvent) => RunEvent[] {
  const matches = picomatch(`**/${pattern}`, { dot: true, windows: process.platform === "win32" });
  return (event) => ((event.type === "listed" || event.type === "result") && !matches(event.file) ? [] : [event]);
}
