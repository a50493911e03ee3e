import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { programIn } from "../../scripts/toolchains.mjs";
import { runCommand } from "../lib/command.mjs";

export const checkerRequirements = ["ruff==0.16.9", "ty==0.0.28"];

/** By Assay's tool: the tersest native command that locates each finding and writes nothing, and its total. */
const checkers = {
  ruff_check: {
    program: "ruff",
    args: ["check", "--no-fix", "--no-cache", "--output-format=concise"],
    total: /^Found (\d+) errors?/m,
  },
  ruff_format: {
    program: "ruff",
    args: ["format", "--check", "--no-cache", "--output-format=concise"],
    total: /^(\d+) files? would be reformatted/m,
  },
  ty_check: { program: "ty", args: ["check", "--output-format=concise"], total: /^Found (\d+) diagnostics?/m },
};

/** @typedef {keyof typeof checkers} Tool */

/**
 * @param {Tool} tool
 * @param {string} root
 * @param {string[]} paths
 */
export function runChecker(tool, root, paths) {
  const { program, args } = checkers[tool];
  return runCommand(programIn(join(root, ".venv"), program), [...args, ...paths], root);
}

/**
 * The checker's text without colour codes, and the total that it states.
 * @param {Tool} tool
 * @param {string} output
 */
export function readChecker(tool, output) {
  const text = stripVTControlCharacters(output);
  const total = checkers[tool].total.exec(text)?.[1];
  if (!total) throw new Error(`The native command for ${tool} stated no findings:\n${text.slice(-2000)}`);
  return { text, total: Number(total) };
}
