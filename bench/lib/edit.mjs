import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** @typedef {{ file: string, from: string, to: string }} Edit */

/**
 * Runs `work` while `edit` is applied to the project at `root`.
 * @template T
 * @param {string} root
 * @param {Edit} edit
 * @param {(line: number) => Promise<T>} work Given the number of the edited line.
 */
export async function withEdit(root, { file, from, to }, work) {
  const path = join(root, file);
  const original = readFileSync(path, "utf8");
  const [before = "", ...after] = original.split(from);
  if (after.length !== 1) throw new Error(`${file} holds "${from}" ${after.length} times, not once.`);
  writeFileSync(path, before + to + after[0]);
  try {
    return await work(before.split("\n").length);
  } finally {
    writeFileSync(path, original);
  }
}
