import { dirname, join, resolve } from "node:path";
import type { Finding } from "../model/findings.ts";
import { Refusal } from "../model/refusal.ts";
import { readTsconfig, tsconfigAt } from "../project/tsconfig.ts";
import { withScratch } from "../system/scratch.ts";
import { type Checker, type Report, SCRIPT_FILES } from "./checker.ts";
import { nodeProgram } from "./programs.ts";

/** tsc has no machine format. This is the one that editors have parsed since its first version. */
const DIAGNOSTIC = /^(.+?)\((\d+),(\d+)\): error (TS\d+): (.*(?:\r?\n +.*)*)/gm;
const NO_FILE = /^error TS\d+.*/gm;
const CANNOT_RUN = /^TS(1[01]\d\d|2304|2552)$/;

export const tsc: Checker = {
  name: "tsc",
  tool: "tsc",
  kind: "types",
  files: SCRIPT_FILES,
  takes: "config",
  perPackage: true,
  needsConfig: true,
  stopsAt: /^TS(1(0\d\d|1[0-3]\d|16[01]|43[45])|17\d{3})$/,
  isConfiguredIn: (folder) => folder.has(/^tsconfig\.json$/),
  program: (place) => nodeProgram("typescript", "tsc", place),
  async check({ run }, job) {
    const report: Report & { findings: Finding[] } = { exitCode: 0, stderr: "", findings: [] };
    let uncovered = job.mustCover ?? [];
    for (const project of projectsOf(join(job.folder.path, "tsconfig.json"), new Set())) {
      const { exitCode, stdout, stderr } = await withScratch((scratch) =>
        run([
          ...["--project", project, "--noEmit", "--pretty", "false"],
          // An incremental project writes its build information even with --noEmit.
          ...["--incremental", "--tsBuildInfoFile", job.tree.stateFor("tsc", project, scratch)],
          ...(uncovered.length > 0 ? ["--listFiles"] : []),
        ]),
      );
      const listed = new Set(stdout.split(/\r?\n/).map((line) => resolve(job.folder.path, line)));
      uncovered = uncovered.filter((file) => !listed.has(file));
      const findings = [...stdout.matchAll(DIAGNOSTIC)].map(toFinding);
      const general = stdout.match(NO_FILE)?.join("\n");
      if (general || (exitCode !== 0 && findings.length === 0)) return { exitCode, stderr: general ?? stdout + stderr };
      report.findings = report.findings.concat(findings);
      // It exits 1 or 2 by whether it would have written output.
      if (exitCode !== 0) report.exitCode = 1;
    }
    const missed = uncovered[0] && job.folder.project.relative(uncovered[0]);
    if (missed) throw new Refusal(`tsc does not check ${missed}: tsconfig.json leaves it out.`);
    return report;
  },
};

/** A config and those that it refers to. One that only refers to others checks nothing by itself. */
function projectsOf(config: string, seen: Set<string>): string[] {
  if (seen.has(config)) return [];
  seen.add(config);
  const { references: listed = [], files, include } = readTsconfig(config);
  const references = listed.map(({ path }) => tsconfigAt(resolve(dirname(config), path)));
  const onlyRefers = references.length > 0 && (files ?? include) && !files?.length && !include?.length;
  return [...references.flatMap((reference) => projectsOf(reference, seen)), ...(onlyRefers ? [] : [config])];
}

function toFinding([, file = "", line, column, rule = "", message = ""]: RegExpExecArray): Finding {
  const breaks = CANNOT_RUN.test(rule) || undefined;
  return { file, line: Number(line), column: Number(column), rule, message, breaks };
}
