import { createHash } from "node:crypto";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join, relative } from "node:path";

/**
 * A fingerprint of everything under `root`, by relative path. It holds the time too, to catch a write that was undone.
 * @param {string} root
 * @returns {Map<string, string>}
 */
export function snapshot(root, folder = root, found = new Map()) {
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    found.set(relative(root, path), entry.isFile() ? fingerprint(path) : "");
    if (entry.isDirectory()) snapshot(root, path, found);
  }
  return found;
}

/** @param {string} file */
const fingerprint = (file) =>
  `${statSync(file).mtimeMs} ${createHash("sha256").update(readFileSync(file)).digest("hex")}`;

/**
 * The keys that only one side has, or whose values differ.
 * @param {Map<string, string>} one
 * @param {Map<string, string>} other
 */
export const differences = (one, other) =>
  [...new Set([...one.keys(), ...other.keys()])].filter((key) => one.get(key) !== other.get(key));
