import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/**
 * @typedef {object} SeededEdit
 * @property {string} file
 * @property {string} kind
 * @property {string | null} text Replaces the bytes from `start` to `end`, or else the whole file. Null removes it.
 * @property {number} [line]
 * @property {number} [start]
 * @property {number} [end]
 */

/** Edits that may well break tests, and those that break none. A body is edited most often. */
export const BREAKING = [
  ...["body", "constant", "signature", "decorator", "body", "class attribute", "import", "new function"],
  ...["body", "removed function", "new file", "removed file", "data file"],
];
export const EVERYDAY = [
  ...["added helper", "added import", "added constant", "added module", "added test"],
  ...["changed docstring", "changed type"],
];

/**
 * `count` of the `candidates`, of each kind in turn for as long as there are any. They are the same on every run.
 * @param {SeededEdit[]} candidates
 * @param {string[]} kinds
 * @param {number} count
 */
export function pickEdits(candidates, kinds, count) {
  const pools = new Map(kinds.map((kind) => [kind, candidates.filter((edit) => edit.kind === kind)]));
  /** @type {SeededEdit[]} */
  const picked = [];
  let state = 2026;
  for (let turn = 0; picked.length < count && [...pools.values()].some((pool) => pool.length > 0); turn++) {
    state = (state * 48_271) % 2_147_483_647;
    const pool = pools.get(kinds[turn % kinds.length] ?? "") ?? [];
    picked.push(...pool.splice(state % pool.length, 1));
  }
  return picked;
}

/** @param {SeededEdit} edit */
export const describeEdit = ({ kind, file, line }) => `${kind} at ${file}${line ? `:${line}` : ""}`;

/**
 * Applies `edit`, and returns what undoes it.
 * @param {string} root
 * @param {SeededEdit} edit
 */
export function applySeededEdit(root, { file, text, start = 0, end = Infinity }) {
  const path = join(root, file);
  const original = existsSync(path) ? readFileSync(path) : undefined;
  const around = original ?? Buffer.alloc(0);
  if (text === null) rmSync(path);
  else writeFileSync(path, Buffer.concat([around.subarray(0, start), Buffer.from(text), around.subarray(end)]));
  return () => (original ? writeFileSync(path, original) : rmSync(path));
}

/**
 * Runs `work` while `edit` is applied.
 * @template T
 * @param {string} root
 * @param {SeededEdit} edit
 * @param {() => Promise<T>} work
 */
export async function withSeededEdit(root, edit, work) {
  const undo = applySeededEdit(root, edit);
  try {
    return await work();
  } finally {
    undo();
  }
}
