import { copyFileSync, cpSync, mkdirSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import type { CoverageSettings } from "../../../protocol/settings.ts";
import { Refusal } from "../../model/refusal.ts";
import { findPackage, notInstalled } from "../../project/node-package.ts";
import { scriptEnvironment } from "../../project/script-environment.ts";
import { capture } from "../../system/capture.ts";
import type { Job, Launch } from "../runner.ts";
import { findEngine } from "./coverage-engine.ts";
import { coverageSettings, isGuessedSource, readIstanbul } from "./istanbul.ts";
import type { PreparedScript } from "./prepared-script.ts";
import { isCoverageEngine } from "./script-commands.ts";
import { flagName } from "./split-arguments.ts";
import type { FindRunner } from "./test-script.ts";

const REPORT_FLAG = /^(-r|-o|--reporter|--reports?-dir)$/;

/** Coverage for a runner that has no engine of its own: the script to start it with, inside c8 or nyc. */
export function underCoverage(
  job: Job,
  script: PreparedScript,
  findRunner: FindRunner,
): { script: PreparedScript } & Pick<Launch, "measured"> {
  if (!job.options.coverage) return { script };
  const wanted = coverageSettings(job, job.options.coverage);
  const engine = findEngine(job.home, findRunner);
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
  const others = isCoverageEngine(script.wrapper[0]) ? [] : script.wrapper;

  return {
    script: { ...script, wrapper: [engine.name, ...flags, ...others] },
    async measured() {
      if (twoPasses) {
        const args = [installed.bin(engine.name), "report", ...reporting, ...all, ...engine.findsData];
        const env = scriptEnvironment(job.home, job.workspace, script.node);
        await capture({ program: script.node.path, args, cwd: job.home, env }, job.limits);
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

function deliverReports({ folder, json, html, lcov }: CoverageSettings): void {
  const lcovFile = join(folder, "lcov.info");
  if (html) cpSync(folder, html, { recursive: true, filter: (path) => path !== json && path !== lcovFile });
  if (!lcov) return;
  mkdirSync(dirname(lcov), { recursive: true });
  copyFileSync(lcovFile, lcov);
}
