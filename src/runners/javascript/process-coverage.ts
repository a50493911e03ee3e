import { copyFileSync, cpSync, mkdirSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import type { CoverageSettings } from "../../../protocol/settings.ts";
import type { Measured } from "../../model/coverage.ts";
import { isSourcePath } from "../../project/ignore.ts";
import { requirePackage } from "../../project/node-package.ts";
import { flagName, isCoverageEngine } from "../../project/scripts/commands.ts";
import type { Job } from "../job.ts";
import { findEngine, report } from "./coverage-engine.ts";
import { coverageSettings, readIstanbul } from "./istanbul.ts";
import type { PreparedScript } from "./prepared-script.ts";
import type { FindRunner } from "./scripts/test-script.ts";

const REPORT_FLAG = /^(-r|-o|--reporter|--reports?-dir)$/;

// Coverage for a runner that has no engine of its own: it starts inside c8 or nyc.

function planFor(job: Job, findRunner: FindRunner) {
  const wanted = coverageSettings(job);
  if (!wanted) return undefined;
  const engine = findEngine(job.folder, findRunner);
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
  return { wanted, engine, reporting, all, twoPasses: engine.writesReports || engine.hasFloor };
}

export function underCoverage(job: Job, script: PreparedScript, findRunner: FindRunner): PreparedScript {
  const plan = planFor(job, findRunner);
  if (!plan) return script;
  const { engine, reporting, all } = plan;
  requirePackage(engine.name, job.folder);
  const flags = plan.twoPasses
    ? [...engine.flags.flat(), ...(engine.name === "nyc" ? all : [])]
    : [...reporting, ...all, `--temp-directory=${join(job.scratch, "coverage-data")}`];
  const others = isCoverageEngine(script.wrapper[0]) ? [] : script.wrapper;
  return { ...script, wrapper: [engine.name, ...flags, ...others] };
}

export async function readProcessCoverage(job: Job, findRunner: FindRunner): Promise<Measured | undefined> {
  const plan = planFor(job, findRunner);
  if (plan?.twoPasses) await report(plan.engine, [...plan.reporting, ...plan.all, ...plan.engine.findsData], job);
  const measured = await readIstanbul(job);
  if (!plan || !measured) return undefined;
  deliverReports(plan.wanted);
  const counts = (file: string): boolean =>
    Boolean(plan.wanted.source) || isSourcePath(relative(job.folder.path, file));
  return { files: measured.files.filter(({ file, covered }) => covered.length > 0 || counts(file)) };
}

function deliverReports({ folder, json, html, lcov }: CoverageSettings): void {
  const lcovFile = join(folder, "lcov.info");
  if (html) cpSync(folder, html, { recursive: true, filter: (path) => path !== json && path !== lcovFile });
  if (!lcov) return;
  mkdirSync(dirname(lcov), { recursive: true });
  copyFileSync(lcovFile, lcov);
}
