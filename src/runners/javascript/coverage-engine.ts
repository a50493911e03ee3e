// The c8 or nyc of a package, and what its settings ask for.
import { join } from "node:path";
import { findPackage, readManifest } from "../../project/node-package.ts";
import { entriesOf, readText } from "../../system/files.ts";
import { commandName, isCoverageEngine } from "./script-commands.ts";
import { splitArguments } from "./split-arguments.ts";
import { type FindRunner, findInvocation, type Invocation } from "./test-script.ts";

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
export function findEngine(home: string, findRunner: FindRunner): Engine {
  const wrappers = SCRIPTS.map((name) => findInvocation(readManifest(home), findRunner, name)?.wrapper ?? []);
  return engineOf(home, wrappers.find(([first]) => isCoverageEngine(first)) ?? []);
}

/** The script with its engine's floor turned off. Nothing if it has none. */
export function withoutFloor(script: Invocation, home: string): Invocation | undefined {
  const { wrapper } = script;
  const at = wrapper.findIndex(isCoverageEngine);
  if (at < 0 || !engineOf(home, wrapper.slice(at)).hasFloor) return undefined;
  const off = ["--check-coverage=false", ...(commandName(wrapper[at]) === "c8" ? ["--100=false"] : [])];
  const theirs = wrapper.slice(at + 1).filter((word) => !FLOOR_FLAG.test(word));
  return { ...script, wrapper: [...wrapper.slice(0, at + 1), ...off, ...theirs] };
}

function engineOf(home: string, [scripted, ...words]: string[]): Engine {
  const manifest = readManifest(home);
  const { flags } = splitArguments(words, (flag) => (NO_VALUE.test(flag) ? 0 : 1));
  const file = entriesOf(home).find(({ name }) => CONFIG_FILE.test(name))?.name;
  const inManifest = manifest?.c8 ?? manifest?.nyc;
  const settings = [file ? readText(join(home, file)) : "", JSON.stringify(inManifest), ...words].join(" ");
  const preferred = file?.includes("nyc") || manifest?.nyc ? ["nyc", "c8"] : ["c8", "nyc"];
  const name = scripted
    ? commandName(scripted)
    : (preferred.find((each) => findPackage(each, home)) ?? preferred[0] ?? "c8");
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
