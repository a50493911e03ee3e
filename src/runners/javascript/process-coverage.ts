import { copyFileSync, cpSync, mkdirSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import type { CoverageSettings } from "../../../reporters/shared/coverage.ts";
import { Refusal } from "../../model/refusal.ts";
import { findPackage, notInstalled, readManifest, scriptEnvironment } from "../../project/node-package.ts";
import { capture } from "../../system/capture.ts";
import { entriesOf, readText } from "../../system/files.ts";
import type { Job, Launch } from "../runner.ts";
import { coverageSettings, isGuessedSource, readIstanbul } from "./istanbul.ts";
import { flagName, splitArguments } from "./split-arguments.ts";
import { commandName, type FindRunner, findInvocation, type Invocation } from "./test-script.ts";

const ENGINE = /^(c8|nyc)$/;
const CONFIG_FILE = /^(\.(c8|nyc)rc(\.\w+)?|nyc\.config\.[cm]?js)$/;
const SCRIPTS = ["test", "coverage", "test:coverage", "test:cov", "test-cov", "cover"];
const NO_VALUE =
  /^(-a|--(all|100|check-coverage|per-file|clean|skip-full|skip-empty|silent|no-.*|exclude-after-remap))$/;
const REPORT_FLAG = /^(-r|-o|--reporter|--reports?-dir)$/;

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

/** Coverage for a runner that has no engine of its own: the script to start it with, inside c8 or nyc. */
export function underCoverage(
  job: Job,
  script: Invocation,
  findRunner: FindRunner,
): { script: Invocation } & Pick<Launch, "measured"> {
  if (!job.options.coverage) return { script };
  const wanted = coverageSettings(job, job.options.coverage);
  const engine = findEngine(job, findRunner);
  const installed = findPackage(engine.name, job.home);
  if (!installed) throw new Refusal(notInstalled(engine.name, job.home));

  const theirs = engine.flags.flat();
  const reporting = [
    ...engine.flags.filter((flag) => !REPORT_FLAG.test(flagName(flag))).flat(),
    ...["json", wanted.html && "html", wanted.lcov && "lcovonly"].flatMap((name) => (name ? `--reporter=${name}` : [])),
    `--report-dir=${wanted.folder}`,
    ...(wanted.source ?? []).map((pattern) => `--include=${pattern}`),
    ...(wanted.guess && !engine.configured ? wanted.guess.exclude.map((pattern) => `--exclude=${pattern}`) : []),
  ];
  // More files would change what the project's floor is held against.
  const all = (wanted.all ?? !(engine.hasFloor || engine.refusesAll)) ? ["--all=true"] : [];
  // The project's own reports and floor need a run with its settings untouched, and then a second look at the data.
  const twoPasses = engine.writesReports || engine.hasFloor;
  const flags = twoPasses
    ? [...theirs, ...(engine.name === "nyc" ? all : [])]
    : [...reporting, ...all, `--temp-directory=${join(job.scratch, "coverage-data")}`];
  const others = ENGINE.test(commandName(script.wrapper[0])) ? [] : script.wrapper;

  return {
    script: { ...script, wrapper: [engine.name, ...flags, ...others] },
    async measured() {
      if (twoPasses) {
        const args = [installed.bin(engine.name), "report", ...reporting, ...all, ...engine.findsData];
        await capture(
          { program: process.execPath, args, cwd: job.home, env: scriptEnvironment(job.home, job.workspace) },
          job.limits,
        );
      }
      const measured = readIstanbul(wanted);
      if (!measured) return undefined;
      deliverReports(wanted);
      const counts = (file: string): boolean =>
        Boolean(wanted.source) || isGuessedSource(relative(job.home, file).replaceAll(sep, "/"));
      return { files: measured.files.filter(({ file, covered }) => covered.length > 0 || counts(file)) };
    },
  };
}

function findEngine({ home }: Job, findRunner: FindRunner): Engine {
  const manifest = readManifest(home);
  const [scripted, ...words] =
    SCRIPTS.map((name) => findInvocation(manifest, findRunner, name)?.wrapper ?? []).find(([first]) =>
      ENGINE.test(commandName(first)),
    ) ?? [];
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

function deliverReports({ folder, json, html, lcov }: CoverageSettings): void {
  const lcovFile = join(folder, "lcov.info");
  if (html) cpSync(folder, html, { recursive: true, filter: (path) => path !== json && path !== lcovFile });
  if (!lcov) return;
  mkdirSync(dirname(lcov), { recursive: true });
  copyFileSync(lcovFile, lcov);
}
