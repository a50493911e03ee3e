import { join } from "node:path";
import type { Patch } from "../model/finding-ages.ts";
import { Refusal } from "../model/refusal.ts";
import type { Folder } from "../project/folder.ts";
import { packageFolders } from "../project/installed-python.ts";
import type { Project } from "../project/project.ts";
import { findEnvironment } from "../project/python.ts";
import type { CacheEntry } from "../system/cache.ts";
import type { Limits } from "../system/capture.ts";
import { isFile, readText, statOf, upwards } from "../system/files.ts";
import { repositoryOf } from "../system/git.ts";
import { WorkTreeChanges } from "../trees/changes.ts";
import { type Copy, copyCommit, submodulesOf } from "../trees/copy.ts";

/** The commit that a change is compared with. What cannot be learned of it is refused, with the reason. */
export class Base {
  private copying?: Promise<Copy>;
  private ignoring?: Promise<string[]>;
  private patching?: Promise<Map<string, Patch>>;

  private constructor(
    readonly top: string,
    private readonly changes: WorkTreeChanges | undefined,
    /** Absolute paths, of removed files too. */
    readonly changed: readonly string[],
    readonly project: Project,
    readonly limits: Limits,
  ) {}

  static async of(name: string | undefined, path: string, project: Project, limits: Limits): Promise<Base> {
    const top = repositoryOf(path) ?? project.topOf(path);
    const changes = name || repositoryOf(top) ? await WorkTreeChanges.since(name, project.git(top, limits)) : undefined;
    return new Base(top, changes, (await changes?.paths()) ?? [], project, limits);
  }

  /** The answer for every problem, where it takes no run. */
  get ageOfAll(): "new" | "base" | undefined {
    if (!this.changes) throw new Refusal("this is not a git repository");
    return !this.changes.commit ? "new" : this.changed.length === 0 ? "base" : undefined;
  }

  patches(): Promise<Map<string, Patch>> {
    this.patching ??= this.changes?.patches() ?? Promise.resolve(new Map());
    return this.patching;
  }

  /** The files and folders that git ignores. */
  ignored(): Promise<string[]> {
    this.ignoring ??= this.project.git(this.top, this.limits).untracked("--ignored");
    return this.ignoring;
  }

  /** A temporary copy of the commit, made when it is first needed. */
  copy(): Promise<Copy> {
    this.copying ??= this.makeCopy();
    return this.copying;
  }

  /** A file of the work tree in the copy, under its former name if it has been renamed. Nothing if it is new. */
  async fileInCopy(path: string): Promise<string | undefined> {
    const { tree } = await this.copy();
    const inCopy = (each: string): string => tree.fromWorkTree(each);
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
    await (await this.copying?.catch(() => {}))?.remove();
  }

  /** A result for this commit, which lasts while the packages that are installed for `folders` stay the same. */
  async cached<Value>(name: unknown, folders: readonly Folder[]): Promise<CacheEntry<Value>> {
    const paths = folders.flatMap((folder) => upwards(folder.path, this.top).map((each) => join(each, "node_modules")));
    for (const folder of folders) {
      const python = await findEnvironment(folder, this.limits);
      paths.push(...(python ? packageFolders(python.path) : []));
    }
    const installed = [...new Set(paths)].map((path) => [path, statOf(path)?.mtimeMs]);
    return this.project.cache.entry("base", [this.project.root, this.top, this.changes?.commit, name, installed]);
  }

  private async makeCopy(): Promise<Copy> {
    const { top, changed, project } = this;
    const submodules = submodulesOf(top).map((name) => join(top, name));
    const submodule = changed.find((path) => submodules.includes(path) && repositoryOf(path) === path);
    if (submodule) throw new Refusal(`the submodule ${project.relative(submodule)} has changed`);
    const commit = this.changes?.commit ?? "";
    return copyCommit(project, { top, changed, commit, ignored: await this.ignored() }, this.limits);
  }
}
