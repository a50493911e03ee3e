import { copyFileSync, mkdirSync, utimesSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { attempt, entriesOf, realPath, statOf } from "../system/files.ts";
import type { Tree } from "./tree.ts";

/** Bytecode counts as stale unless it is newer than its source, by a clock that may be coarse. */
const NEWER_MS = 2000;

/**
 * Gives a copy of the work tree as it is today the bytecode in some of its `ignored` folders. For pytest to compile
 * its tests anew can take longer than to run them. The files in `except` are going to change.
 */
export function borrowBytecode(copy: Tree, ignored: readonly string[], except: readonly string[]): void {
  const later = new Date(Date.now() + NEWER_MS);
  for (const folder of ignored.filter((path) => basename(path) === "__pycache__")) {
    for (const { name } of entriesOf(folder)) {
      const [bytecode, source] = [join(folder, name), join(dirname(folder), `${name.split(".")[0]}.py`)];
      const [stats, target] = [statOf(source), copy.fromWorkTree(source)];
      const isCurrent =
        stats && stats.ctimeMs < (statOf(bytecode)?.mtimeMs ?? 0) && stats.size === statOf(target)?.size;
      // A link may lead to the user's own file.
      if (!isCurrent || except.includes(source) || realPath(target) !== target) continue;
      attempt(() => {
        utimesSync(target, stats.atime, Math.floor(stats.mtimeMs / 1000));
        mkdirSync(copy.fromWorkTree(folder), { recursive: true });
        copyFileSync(bytecode, copy.fromWorkTree(bytecode));
        utimesSync(copy.fromWorkTree(bytecode), later, later);
      });
    }
  }
}
