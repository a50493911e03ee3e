import { basename, join } from "node:path";
import type { Patch } from "../model/finding-ages.ts";
import { Refusal } from "../model/refusal.ts";
import { packageFolders } from "../project/installed-python.ts";
import { findEnvironment } from "../project/python.ts";
import { Workspace } from "../project/workspace.ts";
import { cacheFolder, digest, keepNewest } from "../system/cache.ts";
import type { Limits } from "../system/capture.ts";
import { attempt, isFile, isFolder, isInside, moved, readText, statOf, upwards } from "../system/files.ts";
import { repositoryOf, untrackedIn } from "../system/git.ts";
import { makeScratch, removeScratch } from "../system/scratch.ts";
import { writeAtomically } from "../system/writing.ts";
import { copyCommit } from "./base-copy.ts";
import { WorkTreeChanges } from "./work-tree.ts";

const MOST_STORED = 200;

interface Copy {
  workspace: Workspace;
  /** From a path in the work tree to its place in the copy, and back. */
  inCopy(path: string): string;
  inWorkTree(path: string): string;
}

/** The commit that a change is compared with. What cannot be learned of it is refused, with the reason. */
export class Base {
  /** The copy lacks some ignored files. */
  isPartial = false;
  private scratch?: string;
  private copying?: Promise<Copy>;
  private ignoring?: Promise<string[]>;
  private patching?: Promise<Map<string, Patch>>;

  private constructor(
    readonly top: string,
    private readonly changes: WorkTreeChanges | undefined,
    /** Absolute paths, of removed files too. */
    readonly changed: readonly string[],
    private readonly workspace: Workspace,
    private readonly limits: Limits,
  ) {}

  static async of(name: string | undefined, path: string, workspace: Workspace, limits: Limits): Promise<Base> {
    const top = repositoryOf(path) ?? workspace.topOf(path);
    const changes = name || repositoryOf(top) ? await WorkTreeChanges.since(name, top, limits) : undefined;
    return new Base(top, changes, (await changes?.paths()) ?? [], workspace, limits);
  }

  /** The answer for every problem, where it takes no run. */
  get verdictOnAll(): "new" | "base" | undefined {
    if (!this.changes) throw new Refusal("this is not a git repository");
    return !this.changes.commit ? "new" : this.changed.length === 0 ? "base" : undefined;
  }

  patches(): Promise<Map<string, Patch>> {
    this.patching ??= this.changes?.patches() ?? Promise.resolve(new Map());
    return this.patching;
  }

  /** The files and folders that git ignores. */
  ignored(): Promise<string[]> {
    this.ignoring ??= untrackedIn(this.top, ["--ignored"], this.limits);
    return this.ignoring;
  }

  /** A temporary copy of the commit, made when it is first needed. */
  copy(): Promise<Copy> {
    this.copying ??= this.makeCopy();
    return this.copying;
  }

  /** A file of the work tree in the copy, under its former name if it has been renamed. Nothing if it is new. */
  async fileInCopy(path: string): Promise<string | undefined> {
    const { inCopy } = await this.copy();
    const former = isFile(inCopy(path)) ? path : (await this.patches()).get(path)?.renamedFrom;
    if (former) return inCopy(former);
    // Git sees no rename in a file that has not been added.
    const text = readText(path);
    return this.changed
      .filter((each) => !isFile(each))
      .map(inCopy)
      .find((each) => readText(each) === text);
  }

  async close(): Promise<void> {
    await this.copying?.catch(() => {});
    if (this.scratch) await removeScratch(this.scratch);
  }

  /** A result for this commit, which lasts while the packages that are installed for `homes` stay the same. */
  async shelf<Value>(name: unknown, homes: readonly string[]): Promise<{ value?: Value; store(value: Value): void }> {
    const folders = homes.flatMap((home) => upwards(home, this.top).map((each) => join(each, "node_modules")));
    for (const home of homes) {
      const python = await findEnvironment(home, this.workspace, this.limits);
      folders.push(...(python ? packageFolders(python.path) : []));
    }
    const installed = [...new Set(folders)].map((folder) => [folder, statOf(folder)?.mtimeMs]);
    const key = JSON.stringify([this.workspace.root, this.top, this.changes?.commit, name, installed]);
    const path = join(cacheFolder("base"), `${digest(key)}.json`);
    return {
      value: attempt(() => JSON.parse(readText(path) ?? "")) ?? undefined,
      store(value) {
        attempt(() => writeAtomically(path, [JSON.stringify(value)]));
        keepNewest(cacheFolder("base"), MOST_STORED);
      },
    };
  }

  private async makeCopy(): Promise<Copy> {
    const { top, changed, workspace } = this;
    const submodule = changed.find((path) => isFolder(path) && repositoryOf(path) === path && this.isSubmodule(path));
    if (submodule) throw new Refusal(`the submodule ${workspace.relative(submodule)} has changed`);
    this.scratch = makeScratch();
    const copy = join(this.scratch, basename(top) || "top");
    this.isPartial = await copyCommit(
      { top, copy, changed, ignored: await this.ignored(), commit: this.changes?.commit ?? "" },
      this.limits,
    );
    const inCopy = (path: string): string => moved(path, top, copy);
    const root = inCopy(workspace.root);
    return {
      workspace: new Workspace(
        { root: isInside(root, copy) && isFolder(root) ? root : copy },
        { workspace, top, copy },
      ),
      inCopy,
      inWorkTree: (path) => moved(path, copy, top),
    };
  }

  private isSubmodule(path: string): boolean {
    return readText(join(this.top, ".gitmodules"))?.includes(basename(path)) ?? false;
  }
}
