// Which ignored files may have been made from the change, going by when they were written.

import type { Stats } from "node:fs";
import { basename, dirname, join } from "node:path";
import { isFile, statOf, upwards } from "../system/files.ts";
import { isInstallation } from "../trees/links.ts";
import { BUILT_CODE } from "../trees/read-watch.ts";

/** Nothing that tests load is built from these. */
const NO_BUILD_INPUT = /\.(pyc|md|rst|txt)$|\.(test|spec)\.\w+$|(^|[\\/])test_[^\\/]*\.py$/;
const PYTHON = /\.pyi?$/;
/** An install writes these, from the package's manifest and from git. */
const PACKAGE_METADATA = /\.egg-info[\\/]|[\\/]_version\.py$/;
const PYTHON_MANIFEST = /^(pyproject\.toml|setup\.(py|cfg))$/;

/** Times are in milliseconds. */
interface Change {
  top: string;
  changed: readonly string[];
  tracked: Pick<ReadonlySet<string>, "has">;
  committedAt: number;
  /** When the work tree was last seen without the change. */
  cleanAt?: number;
}

/** A removal counts from its folder's last change. */
export const writtenAt = (path: string): number =>
  upwards(path).reduce<number | undefined>((time, each) => time ?? statOf(each)?.mtimeMs, undefined) ?? 0;

export class ChangeTimes {
  /** When the oldest of the changed files was last written. */
  readonly start: number;
  private readonly changed: string[];

  constructor(private readonly change: Change) {
    const { changed, tracked, committedAt, cleanAt = Infinity } = change;
    const own = changed.filter((path) => !isInstallation(path));
    // An untracked file from before the commit has been left lying around.
    const recent = own.filter((path) => tracked.has(path) || writtenAt(path) >= committedAt - 1000);
    this.changed = recent.length > 0 ? recent : own;
    this.start = this.changed.reduce((least, path) => Math.min(least, writtenAt(path)), cleanAt);
  }

  /**
   * A file's time is that of its last edit, so the change may have begun before `start`. Unless the work tree was seen
   * without it, code that was built since the commit is in doubt too, in a package whose sources have changed.
   */
  suspicion(): (path: string, stats: Stats) => boolean {
    const { cleanAt, committedAt } = this.change;
    const inputs = this.changed.filter((path) => !NO_BUILD_INPUT.test(path));
    const packagesOf = (paths: string[]): Set<string> =>
      new Set([...new Set(paths.map(dirname))].map((each) => this.packageOf(each)));
    // Python may generate Python, but an extension module is not built from it.
    const [forPython, forOthers] = [packagesOf(inputs), packagesOf(inputs.filter((path) => !PYTHON.test(path)))];
    const mayBeBuilt = (path: string): boolean =>
      BUILT_CODE.test(path) &&
      basename(path) !== "version.py" &&
      (PYTHON.test(path) ? forPython : forOthers).has(this.packageOf(dirname(path)));
    const hasNewManifest = this.changed.some((path) => PYTHON_MANIFEST.test(basename(path)));
    return (path, { mtimeMs }) => {
      if (PACKAGE_METADATA.test(path)) return hasNewManifest && mtimeMs >= this.start;
      return mtimeMs >= this.start || (cleanAt === undefined && mtimeMs >= committedAt && mayBeBuilt(path));
    };
  }

  private packageOf(folder: string): string {
    const isPackage = (each: string): boolean =>
      ["package.json", "pyproject.toml", "setup.py"].some((name) => isFile(join(each, name)));
    return upwards(folder, this.change.top).find(isPackage) ?? this.change.top;
  }
}
