import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { runCommand } from "../lib/command.mjs";
import { pythonOf } from "./copy.mjs";

/** @typedef {{ file: string, kind: string, line: number, column: number, length: number, text: string }} SeededEdit */

/**
 * `count` edits to the source under `folder`, of each kind in turn. They are the same on every run.
 * @param {string} root
 * @param {string} folder
 * @param {string[]} kinds
 * @param {number} count
 */
export async function seededEdits(root, folder, kinds, count) {
  const { output } = await runCommand(
    pythonOf(root),
    [fileURLToPath(new URL("edits.py", import.meta.url)), folder],
    root,
  );
  /** @type {SeededEdit[]} */
  const all = JSON.parse(output);
  const pools = kinds.map((kind) => all.filter((edit) => edit.kind === kind));
  let state = 2026;
  return Array.from({ length: count }, (_, index) => {
    state = (state * 48_271) % 2_147_483_647;
    const pool = pools[index % pools.length] ?? [];
    return pool.splice(state % pool.length, 1);
  }).flat();
}

/**
 * Runs `work` while `edit` is applied.
 * @template T
 * @param {string} root
 * @param {SeededEdit} edit
 * @param {() => Promise<T>} work
 */
export async function withSeededEdit(root, { file, line, column, length, text }, work) {
  const path = join(root, file);
  const original = readFileSync(path);
  let at = 0;
  for (let passed = 1; passed < line; passed++) at = original.indexOf("\n", at) + 1;
  writeFileSync(
    path,
    Buffer.concat([original.subarray(0, at + column), Buffer.from(text), original.subarray(at + column + length)]),
  );
  try {
    return await work();
  } finally {
    writeFileSync(path, original);
  }
}
