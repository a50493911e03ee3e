import { runCommand } from "../lib/command.mjs";
import { pythonOf } from "./copy.mjs";

/**
 * @param {string} root
 * @param {string[]} args
 * @param {number} [limit] Seconds.
 */
export const runPytest = (root, args = ["-q", "--tb=short"], limit = undefined) =>
  runCommand(pythonOf(root), ["-m", "pytest", ...args], root, limit);

/**
 * The counts on pytest's last line, under Assay's field names.
 * @param {string} output
 */
export function summaryCounts(output) {
  const summary = output.split("\n").findLast((line) => / in \d+\.\d+s/.test(line));
  if (!summary) throw new Error(`pytest printed no summary:\n${output.slice(-2000)}`);
  /** @param {string} word */
  const count = (word) => Number(new RegExp(`(\\d+) ${word}`).exec(summary)?.[1] ?? 0);
  const outcomes = {
    passed: count("passed"),
    failed: count("failed"),
    skipped: count("skipped"),
    errors: count("error"),
    xfailed: count("xfailed"),
    xpassed: count("xpassed"),
  };
  const total = Object.values(outcomes).reduce((sum, each) => sum + each);
  return { ...outcomes, total, deselected: count("deselected") };
}
