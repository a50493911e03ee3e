// mutmut and Stryker, each limited to one function and keeping what it can between runs.
import { appendFileSync, existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { programIn } from "../../scripts/toolchains.mjs";
import { runCommand } from "./command.mjs";
import { writeFiles } from "./scratch.mjs";

/** @typedef {{ file: string, name: string, first: number, last: number }} Body A function, and the lines of its body. */
/** @typedef {{ name: string, forget: () => void, run: (body: Body) => Promise<number> }} Peer `run` gives its count of mutants. */

export const MUTMUT = "mutmut==3.10.0";
/** The last that runs on Node 20. */
export const strykerPackages = (/** @type {string} */ runner) =>
  ["core", `${runner}-runner`].map((name) => `@stryker-mutator/${name}@9.6.1`);

/**
 * @param {string} root
 * @param {string} file The only one that it is to mutate.
 * @returns {Peer}
 */
export function mutmut(root, file) {
  appendFileSync(
    join(root, "pyproject.toml"),
    `\n[tool.mutmut]\nsource_paths = ["${file.split("/")[0]}"]\nonly_mutate = ["${file}"]\n`,
  );
  return {
    name: "mutmut",
    forget: () => rmSync(join(root, "mutants"), { recursive: true, force: true }),
    async run({ name }) {
      const prefix = `${file.replace(/^src\/|\.py$/g, "").replaceAll("/", ".")}.x_${name}__mutmut_`;
      const { exitCode, output } = await runCommand(
        programIn(join(root, ".venv"), "mutmut"),
        ["run", `${prefix}*`],
        root,
      );
      if (exitCode !== 0) throw new Error(`mutmut failed: ${output.slice(-2000)}`);
      const codes = JSON.parse(readFileSync(join(root, "mutants", `${file}.meta`), "utf8")).exit_code_by_key;
      return Object.keys(codes).filter((key) => key.startsWith(prefix) && codes[key] !== null).length;
    },
  };
}

/**
 * @param {string} root
 * @param {string} testRunner
 * @returns {Peer}
 */
export function stryker(root, testRunner) {
  const config = {
    testRunner,
    plugins: [`@stryker-mutator/${testRunner}-runner`],
    incremental: true,
    reporters: ["json"],
  };
  writeFiles(root, { "stryker.config.json": JSON.stringify(config) });
  const report = join(root, "reports", "mutation", "mutation.json");
  return {
    name: "Stryker",
    forget: () => rmSync(join(root, "reports"), { recursive: true, force: true }),
    async run({ file, first, last }) {
      const entry = join(root, "node_modules", "@stryker-mutator", "core", "bin", "stryker.js");
      const { exitCode, output } = await runCommand(
        process.execPath,
        [entry, "run", "--mutate", `${file}:${first}-${last}`],
        root,
      );
      if (exitCode !== 0 || !existsSync(report)) throw new Error(`Stryker failed: ${output.slice(-2000)}`);
      /** @type {{ location: { start: { line: number } } }[]} */
      const mutants = JSON.parse(readFileSync(report, "utf8")).files[file].mutants;
      return mutants.filter(({ location }) => location.start.line >= first && location.start.line <= last).length;
    },
  };
}
