// Mocha suites far larger or louder than the real projects.
import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { writeFiles } from "../lib/scratch.mjs";
import { addPackages } from "./copy.mjs";
import { latestMocha } from "./projects.mjs";

/**
 * A project whose test files each hold `tests` tests with the same one-line `body`.
 * @param {{ files: number, tests: number, body: string }} shape
 * @param {string} scratch
 */
export function generatedProject({ files, tests, body }, scratch) {
  const root = mkdtempSync(join(scratch, "generated-"));
  const cases = Array.from({ length: tests }, (_, n) => `  it("case ${n}", () => { ${body}; });\n`).join("");
  /** @param {number} n */
  const source = (n) => `const assert = require("node:assert");\n\ndescribe("module ${n}", () => {\n${cases}});\n`;
  writeFiles(root, {
    "package.json": JSON.stringify({ private: true, scripts: { test: "mocha" } }),
    ...Object.fromEntries(Array.from({ length: files }, (_, n) => [`test/module-${n}.js`, source(n)])),
  });
  addPackages(root, [latestMocha]);
  return root;
}

/** A statement that prints 1 MB, in lines of 100 bytes. */
export const printMegabyte = 'process.stdout.write("x".repeat(99).concat("\\n").repeat(10_000))';
