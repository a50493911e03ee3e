import { Refusal } from "../../model/refusal.ts";
import type { Folder } from "../../project/folder.ts";
import { findPackage, type InstalledPackage, isAtLeast, requirePackage } from "../../project/node-package.ts";
import { scriptEnvironment, withPackages } from "../../project/script-environment.ts";
import { commandName, isCoverageEngine } from "../../project/scripts/commands.ts";
import type { Env } from "../../system/environment.ts";
import type { Job } from "../job.ts";
import type { Launch, Tracing } from "../runner.ts";
import type { PreparedScript } from "./prepared-script.ts";

/** Testing Library prints the first 7,000 characters of the page, which seldom reach the part that a query missed. */
const WHOLE_PAGE = { DEBUG_PRINT_LIMIT: "100000" };
/** With these the runner picks files by something that no snapshot holds, or rewrites what tests expect. */
const UNREPEATABLE = /^(-[ofu]$|--((test-)?shard|changed|only-?[cf]|last-?commit|(test-)?update|test-rerun))/i;

/** The project's own copy of a runner. */
export function installed(name: string, least: string, folder: Folder): InstalledPackage {
  const found = requirePackage(name, folder);
  if (isAtLeast(found.version, least)) return found;
  throw new Refusal(`${name} ${found.version} is too old: Assay needs ${least} or later.`);
}

export interface NodeLaunch extends Launch {
  script: PreparedScript;
}

/** Starts Node as the test script would. `args` follow the script's Node flags. */
export function nodeLaunch(job: Job, script: PreparedScript, args: string[], extra: unknown, env?: Env): NodeLaunch {
  const { folder, interpreter: node } = job;
  const [program = "", ...lead] = [...wrapperOf(script, job), node.path, ...script.nodeFlags];
  const defaults = usesTestingLibrary(folder) ? WHOLE_PAGE : {};
  const variables = { ...defaults, ...scriptEnvironment(folder, node), ...script.env, ...env };
  const command = { program, args: [...lead, ...args], cwd: folder.path, env: withPackages(variables, folder.path) };
  return { command, extra, script, events: script.events, builds: script.builds, checkFloor: script.checkFloor };
}

export function nodeTracing({ options }: Job, { script }: NodeLaunch): Tracing {
  const { builds, events, checkFloor, goesOn, ...invocation } = script;
  const given = [
    options.updateSnapshots && "--update",
    options.shard && "--shard",
    ...script.args,
    ...(options.args ?? []),
  ];
  const flag = given.find((arg) => arg && UNREPEATABLE.test(arg));
  return {
    key: [invocation, options.workers],
    byFile: true,
    unrepeatable: flag ? `a run with ${flag} cannot be repeated` : undefined,
    needsAllFiles: goesOn ? "the test script goes on after the runner" : undefined,
  };
}

const usesTestingLibrary = (folder: Folder): boolean =>
  folder
    .upwards("")
    .flatMap(({ manifest }) => Object.keys({ ...manifest?.dependencies, ...manifest?.devDependencies }))
    .some((name) => name.startsWith("@testing-library/"));

function wrapperOf({ wrapper }: PreparedScript, { folder, listing, interpreter, options }: Job): string[] {
  const [first, ...args] = wrapper;
  const name = commandName(first);
  if (!first || ((listing || options.inspect || options.mutating) && isCoverageEngine(first))) return [];
  // Started as a script where that is possible: on Windows, the command in .bin needs a shell.
  const found = findPackage(`${name}-cli`, folder) ?? findPackage(name, folder);
  const script = found?.bin(name);
  return script && script !== found?.folder ? [interpreter.path, script, ...args] : wrapper;
}
