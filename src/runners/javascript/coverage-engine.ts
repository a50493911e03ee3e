// The c8 or nyc of a package, and what its settings ask for.

import { join } from "node:path";
import type { Folder } from "../../project/folder.ts";
import { findPackage, requirePackage } from "../../project/node-package.ts";
import { scriptEnvironment } from "../../project/script-environment.ts";
import { commandName, isCoverageEngine } from "../../project/scripts/commands.ts";
import { capture } from "../../system/capture.ts";
import type { Job } from "../job.ts";
import { splitArguments } from "../split-arguments.ts";
import { type FindRunner, findInvocation, type Invocation } from "./scripts/test-script.ts";

const CONFIG_FILE = /^(\.(c8|nyc)rc(\.\w+)?|nyc\.config\.[cm]?js)$/;
const SCRIPTS = ["test", "coverage", "test:coverage", "test:cov", "test-cov", "cover"];
const NO_VALUE =
  /^(-a|--(all|100|check-coverage|per-file|clean|skip-full|skip-empty|silent|no-.*|exclude-after-remap))$/;
const FLOOR_FLAG = /^--(100|check-coverage)(=|$)/;

interface Engine {
  name: string;
  flags: string[][];
  /** Whether the project has settings for it, whether they hold it to a floor, and whether they may write reports. */
  configured: boolean;
  hasFloor: boolean;
  writesReports: boolean;
  refusesAll: boolean;
  /** The flags with which a second pass finds the data: c8 keeps it inside the report folder, which that pass changes. */
  findsData: string[];
}

/** The one in the test script or a coverage script, or else the one that is installed. */
export function findEngine(folder: Folder, findRunner: FindRunner): Engine {
  const wrappers = SCRIPTS.map((name) => findInvocation(folder, findRunner, name)?.wrapper ?? []);
  return engineOf(folder, wrappers.find(([first]) => isCoverageEngine(first)) ?? []);
}

/** The engine that a script starts its runner through, if that holds it to a floor. */
export function engineWithFloor({ wrapper }: Pick<Invocation, "wrapper">, folder: Folder): Engine | undefined {
  const at = wrapper.findIndex(isCoverageEngine);
  const engine = at < 0 ? undefined : engineOf(folder, wrapper.slice(at));
  return engine?.hasFloor ? engine : undefined;
}

export function withoutFloor(wrapper: readonly string[]): string[] {
  const at = wrapper.findIndex(isCoverageEngine);
  const off = ["--check-coverage=false", ...(commandName(wrapper[at]) === "c8" ? ["--100=false"] : [])];
  return [...wrapper.slice(0, at + 1), ...off, ...wrapper.slice(at + 1).filter((word) => !FLOOR_FLAG.test(word))];
}

/** Runs `c8 report` or `nyc report` on the data of the job's run. It exits 0 unless it fails or misses a floor. */
export async function report({ name }: Engine, flags: string[], job: Job): Promise<boolean> {
  const { folder, interpreter, limits } = job;
  const args = [requirePackage(name, folder).bin(name), "report", ...flags];
  const env = scriptEnvironment(folder, interpreter);
  return (await capture({ program: interpreter.path, args, cwd: folder.path, env }, limits)).exitCode === 0;
}

function engineOf(folder: Folder, [scripted, ...words]: string[]): Engine {
  const { manifest } = folder;
  const { flags } = splitArguments(words, (flag) => (NO_VALUE.test(flag) ? 0 : 1));
  const file = folder.entries.find(({ name }) => CONFIG_FILE.test(name))?.name;
  const inManifest = manifest?.c8 ?? manifest?.nyc;
  const settings = [file ? folder.text(file) : "", JSON.stringify(inManifest), ...words].join(" ");
  const preferred = file?.includes("nyc") || manifest?.nyc ? ["nyc", "c8"] : ["c8", "nyc"];
  const name = scripted
    ? commandName(scripted)
    : (preferred.find((each) => findPackage(each, folder)) ?? preferred[0] ?? "c8");
  const reports = [...settings.matchAll(/(?:reports?-?dir"?| -o)[\s:=]+"?([^\s",]+)/gi)].at(-1)?.[1] ?? "coverage";
  return {
    name,
    findsData: name === "c8" && !/temp-?dir/i.test(settings) ? [`--temp-directory=${join(reports, "tmp")}`] : [],
    flags,
    configured: Boolean(file || inManifest || flags.length > 0),
    refusesAll: /\ball"?\s*[:=]\s*false|--no-all/.test(settings),
    hasFloor: /check-?coverage|--100|"100"|extends/i.test(settings),
    writesReports: /\b(html|lcov|lcovonly|json|json-summary|clover|cobertura)\b(?!\.)/.test(
      settings.replace(/\S*\.json\b/g, ""),
    ),
  };
}
