// Which ignored files may have been made from the change, going by when they were written.

import type { Stats } from "node:fs";
import { basename, dirname, join } from "node:path";
import { isFile, statOf, upwards } from "../system/files.ts";
import { isInstallation } from "../trees/links.ts";

/** Nothing that tests load is built from these. */
const NO_BUILD_INPUT = /\.(pyc|md|rst|txt)$|\.(test|spec)\.\w+$|(^|[\\/])test_[^\\/]*\.py$/;
const BUILD_OUTPUT = /^(?!_?version\.py$).*\.([cm]?[jt]sx?|css|wasm|node|pyi?|pyd|so|dylib|dll)$/;
const PYTHON = /\.pyi?$/;

export class ChangeTimes {
  /** When the oldest of the changed files was last written. A removal counts from its folder's last change. */
  readonly start: number;

  /** `cleanAt` is when the work tree was last seen without the change. */
  constructor(
    private readonly top: string,
    private readonly changed: readonly string[],
    private readonly cleanAt = Infinity,
  ) {
    const writtenAt = (path: string): number =>
      upwards(path, top).reduce<number | undefined>((time, each) => time ?? statOf(each)?.mtimeMs, undefined) ?? 0;
    this.start = changed.reduce(
      (least, path) => (isInstallation(path) ? least : Math.min(least, writtenAt(path))),
      cleanAt,
    );
  }

  /**
   * A file's time is that of its last edit, so the change may have begun before `start`. Unless the work tree was seen
   * without it, code that was built since the commit is in doubt too, in a package whose sources have changed.
   */
  suspicion(committedAtSeconds: number): (path: string, stats: Stats) => boolean {
    const inputs = this.changed.filter((path) => !NO_BUILD_INPUT.test(path) && !isInstallation(path));
    const packagesOf = (paths: string[]): Set<string> =>
      new Set([...new Set(paths.map(dirname))].map((each) => this.packageOf(each)));
    // Python may generate Python, but an extension module is not built from it.
    const [forPython, forOthers] = [packagesOf(inputs), packagesOf(inputs.filter((path) => !PYTHON.test(path)))];
    return (path, { mtimeMs }) =>
      mtimeMs >= this.start ||
      (this.cleanAt === Infinity &&
        mtimeMs >= (committedAtSeconds + 1) * 1000 &&
        BUILD_OUTPUT.test(basename(path)) &&
        (PYTHON.test(path) ? forPython : forOthers).has(this.packageOf(dirname(path))));
  }

  private packageOf(folder: string): string {
    const isPackage = (each: string): boolean =>
      ["package.json", "pyproject.toml", "setup.py"].some((name) => isFile(join(each, name)));
    return upwards(folder, this.top).find(isPackage) ?? this.top;
  }
}
