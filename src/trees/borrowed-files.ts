import { constants, lstatSync, mkdirSync, symlinkSync } from "node:fs";
import { copyFile } from "node:fs/promises";
import { basename, dirname, join, sep } from "node:path";
import { Refusal } from "../model/refusal.ts";
import { isEnvironment, isNamedAs } from "../project/ignore.ts";
import { attempt, entriesOf, isFile, isFolder, isInside, moved, realPath, upwards } from "../system/files.ts";

const MOST_FILES = 20_000;
const MOST_BYTES = 256 * 1024 * 1024;
/** Nothing that tests load is built from these. */
const NO_BUILD_INPUT = /\.(pyi?|pyc|md|rst|txt)$|\.(test|spec)\.\w+$/;
const BUILD_OUTPUT = /^(?!_?version\.py$).*\.([cm]?[jt]sx?|css|map|wasm|node|pyi?|pyd|so|dylib|dll)$/;

/** Gives a copy of a commit what git does not hold and its tests need: installed packages, and generated files. */
export class BorrowedFiles {
  isPartial = false;
  private files = 0;
  private bytes = 0;
  /** Their build output may already hold the change. */
  private readonly rebuilt: Set<string>;

  constructor(
    private readonly request: { top: string; copy: string; changed: readonly string[] },
    private readonly signal: AbortSignal,
  ) {
    const inputs = request.changed.filter((path) => !NO_BUILD_INPUT.test(path) && !isInstallation(path));
    this.rebuilt = new Set([...new Set(inputs.map(dirname))].map((folder) => this.packageOf(folder)));
  }

  /** Copied, so that the tests cannot write to the user's. */
  async add(path: string, isSafe = false): Promise<void> {
    const isNeeded = !isNamedAs(basename(path), "state", "cache", "reports");
    if (!isNeeded || this.signal.aborted || (await this.addInstalled(path))) return;
    const stats = attempt(() => lstatSync(path));
    if (!stats) return;
    const mayBeBuilt = !isSafe && (!stats.isFile() || BUILD_OUTPUT.test(basename(path)));
    const isTooMuch = ++this.files > MOST_FILES || this.bytes + stats.size > MOST_BYTES;
    if (isTooMuch || (mayBeBuilt && this.rebuilt.has(this.packageOf(dirname(path))))) {
      this.isPartial = true;
      return;
    }
    const target = this.inCopy(path);
    attempt(() => mkdirSync(stats.isDirectory() ? target : dirname(target), { recursive: true }));
    if (stats.isSymbolicLink()) this.link(this.inCopy(realPath(path)), target);
    else if (stats.isDirectory()) for (const { name } of entriesOf(path)) await this.add(join(path, name), true);
    else if (stats.isFile()) {
      this.bytes += stats.size;
      await copyFile(path, target, constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE).catch(({ code }) => {
        // Without the file a test may fail at the base too, and then pass for an old failure.
        if (/^(ENOSPC|EDQUOT|EFBIG)$/.test(code))
          throw new Refusal(`the temporary folder has no room for ${basename(path)}`);
      });
    }
  }

  /** Linked. Returns whether `path` is an environment or a node_modules folder. */
  async addInstalled(path: string): Promise<boolean> {
    if (!isInstallation(path)) return false;
    if (basename(path) === "node_modules") this.linkPackages(path);
    else this.link(realPath(path), this.inCopy(path));
    return true;
  }

  /** One by one, since a workspace's own packages have to lead into the copy. */
  private linkPackages(folder: string): void {
    attempt(() => mkdirSync(this.inCopy(folder), { recursive: true }));
    for (const { name } of entriesOf(folder)) {
      const path = join(folder, name);
      const real = realPath(path);
      const isOwn =
        isInside(real, this.request.top) && !real.slice(this.request.top.length).includes(`${sep}node_modules${sep}`);
      if (name.startsWith("@")) this.linkPackages(path);
      else if (!/^\.(cache|vite.*|tmp)$/.test(name))
        this.link(isOwn ? this.inCopy(real) : real, this.inCopy(path), path);
    }
  }

  private link(to: string, from: string, like = to): void {
    attempt(() => symlinkSync(to, from, isFolder(like) ? "junction" : "file"));
  }

  private inCopy(path: string): string {
    return moved(path, this.request.top, this.request.copy);
  }

  private packageOf(folder: string): string {
    const isPackage = (each: string): boolean =>
      ["package.json", "pyproject.toml", "setup.py"].some((name) => isFile(join(each, name)));
    return upwards(folder, this.request.top).find(isPackage) ?? this.request.top;
  }
}

const isInstallation = (path: string): boolean => basename(path) === "node_modules" || isEnvironment(entriesOf(path));
