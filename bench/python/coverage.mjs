import { runPytest } from "./native.mjs";

export const coverageRequirements = ["pytest-cov==7.1.0", "coverage==7.18.0"];

/**
 * @param {string} root
 * @param {string} source
 */
export const runPytestCov = (root, source) => runPytest(root, [`--cov=${source}`, "--cov-report=term-missing", "-q"]);

/**
 * Each file's uncovered ranges in the printed report, and the number of executable lines.
 * @param {string} output
 */
export function readTermMissing(output) {
  const rows = [...output.matchAll(/^(\S+\.py) +(\d+)[ \d]+ \d+%(.*)$/gm)];
  /** @param {string} missing Also lists the branches not taken, as `3->7`. */
  const ranges = (missing) => missing.split(/[, ]+/).filter((part) => part && !part.includes("->"));
  return {
    uncovered: new Map(
      rows.map(([, file = "", , missing = ""]) => [file.replaceAll("\\", "/"), ranges(missing).join()]),
    ),
    executable: rows.reduce((sum, [, , statements]) => sum + Number(statements), 0),
  };
}
