import { readFileSync } from "node:fs";
import { join, relative } from "node:path";
import istanbul from "istanbul-lib-coverage";
import { runNative } from "./native.mjs";

export const coveragePackages = ["@vitest/coverage-v8@4.1.12"];

/**
 * Also returns the JSON report, since the printed table cuts long lists of lines short.
 * @param {string} root
 * @param {{ source: string[], exclude: string[] }} scope
 */
export async function runVitestCoverage(root, { source, exclude }) {
  const result = await runNative("vitest", root, [
    "--coverage",
    ...source.map((glob) => `--coverage.include=${glob}`),
    ...exclude.map((glob) => `--coverage.exclude=${glob}`),
  ]);
  return { ...result, report: readFileSync(join(root, "coverage", "coverage-final.json"), "utf8") };
}

/**
 * Runs of uncovered lines as Istanbul prints them: only a covered line ends one.
 * @param {Record<number, number>} hits By executable line.
 */
function ranges(hits) {
  const lines = Object.entries(hits).map(([line, count]) => (count > 0 ? "|" : line));
  const runs = lines.join(" ").match(/\d+( \d+)*/g) ?? [];
  return runs.map((run) => run.replace(/ (\d+ )*/, "-")).join();
}

/**
 * Each file's uncovered ranges, and the number of executable lines.
 * @param {string} root
 * @param {string} report
 */
export function readIstanbulReport(root, report) {
  const map = istanbul.createCoverageMap(JSON.parse(report));
  // A file of types or re-exports has no line to cover, and Assay does not list it.
  map.filter((file) => map.fileCoverageFor(file).toSummary().lines.total > 0);
  /** @param {string} file */
  const name = (file) => relative(root, file).replaceAll("\\", "/");
  return {
    uncovered: new Map(map.files().map((file) => [name(file), ranges(map.fileCoverageFor(file).getLineCoverage())])),
    executable: map.getCoverageSummary().lines.total,
  };
}
