import { constants, lstatSync, mkdirSync, type Stats } from "node:fs";
import { copyFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { Refusal } from "../model/refusal.ts";
import { isNamedAs } from "../project/ignore.ts";
import { attempt, entriesOf, moved, readText, realPath } from "../system/files.ts";
import { isLinkedWorkTree } from "../system/git.ts";
import { isInstallation, link, linkPackages } from "./links.ts";

const MOST_FILES = 20_000;
const MOST_BYTES = 256 * 1024 * 1024;
const LARGEST_SETTINGS_FILE = 64 * 1024;

export interface BorrowRequest {
  top: string;
  copy: string;
  /** Whether an ignored file may already hold the change. */
  mayHoldChange?(path: string, stats: Stats): boolean;
}

/** Gives a copy of a commit what git does not hold and its tests need: installed packages, and generated files. */
export class BorrowedFiles {
  /** There were too many to copy them all. */
  isPartial = false;
  /** Those in the copy that may hold the change, or that name the work tree. */
  readonly suspects: string[] = [];
  private files = 0;
  private bytes = 0;

  constructor(
    private readonly request: BorrowRequest,
    private readonly signal: AbortSignal,
  ) {}

  /** Copied, so that the tests cannot write to the user's. `isCommitted` is for the files of a submodule. */
  async add(path: string, { isCommitted = false, isInner = false } = {}): Promise<void> {
    const isNeeded = !isNamedAs(basename(path), "state", "cache", "reports");
    if (!isNeeded || this.signal.aborted || this.addInstalled(path)) return;
    const stats = attempt(() => lstatSync(path));
    if (!stats || (stats.isDirectory() && isLinkedWorkTree(path))) return;
    if (++this.files > MOST_FILES || this.bytes + stats.size > MOST_BYTES) {
      this.isPartial = true;
      return;
    }
    const target = this.inCopy(path);
    attempt(() => mkdirSync(stats.isDirectory() ? target : dirname(target), { recursive: true }));
    if (stats.isSymbolicLink()) link(this.inCopy(realPath(path)), target, path);
    else if (stats.isDirectory())
      for (const { name } of entriesOf(path)) await this.add(join(path, name), { isCommitted, isInner: true });
    else if (stats.isFile() && (await this.copy(path, stats)) && !isCommitted) {
      const namesWorkTree = (): boolean =>
        !isInner && stats.size < LARGEST_SETTINGS_FILE && Boolean(readText(path)?.includes(this.request.top));
      if (this.request.mayHoldChange?.(path, stats) || namesWorkTree()) this.suspects.push(target);
    }
  }

  /** Linked. Returns whether `path` is an environment or a node_modules folder. */
  addInstalled(path: string): boolean {
    if (!isInstallation(path)) return false;
    if (basename(path) === "node_modules") linkPackages(path, this.request.top, this.request.copy);
    else link(realPath(path), this.inCopy(path));
    return true;
  }

  /** False if the commit has a file of that name. */
  private async copy(path: string, { size }: Stats): Promise<boolean> {
    this.bytes += size;
    try {
      await copyFile(path, this.inCopy(path), constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE);
      return true;
    } catch (error) {
      // Without the file a test may fail at the base too, and then pass for an old failure.
      if (/^(ENOSPC|EDQUOT|EFBIG)$/.test(Object(error).code))
        throw new Refusal(`the temporary folder has no room for ${basename(path)}`);
      return false;
    }
  }

  private inCopy(path: string): string {
    return moved(path, this.request.top, this.request.copy);
  }
}
