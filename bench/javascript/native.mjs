import { stripVTControlCharacters } from "node:util";
import { runCommand } from "../lib/command.mjs";

/** Each runner's entry script, its tersest reporter that still explains failures, and its lines of counts. */
export const runners = {
  vitest: { command: ["node_modules/vitest/vitest.mjs", "run", "--reporter=agent"], summary: /^ +Tests {2}.*/gm },
  jest: { command: ["node_modules/jest/bin/jest.js", "--reporters=agent"], summary: /^Tests: .*/gm },
  mocha: {
    command: ["node_modules/mocha/bin/mocha.js", "--reporter=min"],
    summary: /^ {2}\d+ (passing|pending|failing)\b.*/gm,
  },
};

/** @typedef {keyof typeof runners} Framework */

/**
 * @param {Framework} framework
 * @param {string} root
 * @param {string[]} args
 * @param {number} [limit] Seconds.
 */
export async function runNative(framework, root, args = [], limit = undefined) {
  const { output, exitCode } = await runCommand(
    process.execPath,
    [...runners[framework].command, ...args],
    root,
    limit,
  );
  // Colour codes would inflate the baseline's tokens.
  return { output: stripVTControlCharacters(output), exitCode };
}

/**
 * The counts in the runner's summary, under Assay's field names.
 * @param {Framework} framework
 * @param {string} output
 */
export function summaryCounts(framework, output) {
  const summary = output.match(runners[framework].summary)?.join("\n");
  if (!summary) throw new Error(`${framework} printed no summary:\n${output.slice(-2000)}`);
  /** @param {string} word */
  const count = (word) => Number(new RegExp(`(\\d+) ${word}`).exec(summary)?.[1] ?? 0);
  const passed = count("pass");
  const failed = count("fail");
  const skipped = count("skipped") + count("todo") + count("pending");
  return { passed, failed, skipped, total: passed + failed + skipped };
}
