// What keeps a copy of the base from proving that a problem is old.

import { basename } from "node:path";
import type { Folder } from "../project/folder.ts";
import { installRecords, snapshotInstalls } from "../project/installed-python.ts";
import { installMarkersIn } from "../project/node-package.ts";
import { findEnvironment } from "../project/python.ts";
import { isInside, statOf } from "../system/files.ts";
import type { Base } from "./base.ts";

const LOCK_FILE = /\.lockb?$|-lock\.(json|yaml)$|^(requirements|constraints).*\.txt$/;
const MANIFEST =
  /^(package\.json|pnpm-workspace\.yaml|pyproject\.toml|setup\.(py|cfg)|Pipfile|environment\.ya?ml|\.pre-commit-config\.yaml)$|\.(patch|txt|in)$/;

/** The copy uses today's installed packages, so a problem there says nothing if the change is among them. */
export async function doubtAboutCopy(folders: readonly Folder[], base: Base): Promise<string | undefined> {
  const { project, changed, limits } = base;
  const [hidden] = await base.hiddenEdits();
  if (hidden) return `git hides the edit to ${project.relative(hidden)}, so the base lacks whatever it held before`;
  const named = (pattern: RegExp): string[] =>
    changed.filter((path) => pattern.test(basename(path)) && !path.includes("node_modules"));
  const patches = await base.patches();
  const lock = named(LOCK_FILE).find((path) => patches.has(path));
  if (lock) return `${project.relative(lock)} has changed, and the base's packages are not installed`;

  const [manifest] = named(MANIFEST);
  for (const folder of folders) {
    const python = await findEnvironment(folder, limits);
    const sources = python ? snapshotInstalls(python.path) : [];
    const stale = sources.find((source) => changed.some((path) => isInside(path, source)));
    if (stale) return `${project.relative(stale)} is installed, but not as editable`;
    if (!manifest) continue;
    const marks = [
      ...folder.upwards().flatMap(({ path }) => installMarkersIn(path)),
      ...(python ? installRecords(python.path) : []),
    ];
    if (marks.some((path) => (statOf(path)?.mtimeMs ?? 0) >= base.times.start))
      return `${project.relative(manifest)} has changed, and packages have been installed since`;
  }
  return undefined;
}
