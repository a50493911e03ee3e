import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { repository } from "../../scripts/dependencies.mjs";

const page = join(repository, "docs", "benchmarks.md");

/**
 * Replaces what stands between a section's markers in the benchmarks page.
 * @param {string} name
 * @param {string} body
 */
export function writeSection(name, body) {
  const [open, close] = [`<!-- bench:${name} -->`, `<!-- /bench:${name} -->`];
  const text = readFileSync(page, "utf8");
  const [start, end] = [text.indexOf(open), text.indexOf(close)];
  if (start < 0 || end < start) throw new Error(`Add the lines ${open} and ${close} to ${page}.`);
  writeFileSync(page, `${text.slice(0, start)}${open}\n\n${body}\n\n${text.slice(end)}`);
}

/**
 * @param {string} file
 * @param {string} svg
 */
export const writeChart = (file, svg) => writeFileSync(join(repository, "docs", file), svg);
