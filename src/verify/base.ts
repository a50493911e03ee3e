import { basename, extname, join } from "node:path";
import { seenOn } from "../engine/seen-on-commit.ts";
import { type EditedFile, linesOf, textBefore } from "../model/edited-files.ts";
import type { Patch } from "../model/finding-ages.ts";
import { likeliestOrigin } from "../model/hunks.ts";
import { Refusal } from "../model/refusal.ts";
import type { Seen } from "../model/seen.ts";
import type { Folder } from "../project/folder.ts";
import { isNamedAs } from "../project/ignore.ts";
import type { Project } from "../project/project.ts";
import type { CacheEntry } from "../system/cache.ts";
import type { Limits } from "../system/capture.ts";
import { isFile, isFolder, readText, statOf, upwards } from "../system/files.ts";
import { GitFailure } from "../system/git.ts";
import { isLinkedWorkTree, repositoryOf } from "../system/repository.ts";
import { WorkTreeChanges } from "../trees/changes.ts";
import { type Copy, type CopyRequest, copyCommit, type Overlay, submodulesOf } from "../trees/copy.ts";
import { isInstallation } from "../trees/links.ts";
import { ChangeTimes } from "./change-times.ts";
import { installedFor } from "./installed.ts";

/** Raised when the meaning of a stored comparison changes. */
const VERSION = 2;
const LARGEST_SOURCE = 2_000_000;

/** Why the ignored files that a copy has, or lacks, cast doubt on its runs since `suspects.start`. */
export function doubtAboutRead({ suspects, tree, isPartial }: Copy, project: Project): string | undefined {
  const [read] = suspects.end().map((file) => project.relative(tree.toWorkTree(file)));
  if (read) return `it uses ${read}, which git ignores and which the copy may not have as the base had it`;
  return isPartial ? "the copy lacks some of the files that git ignores, which are too many" : undefined;
}

/** The commit that a change is compared with. What cannot be learned of it is refused, with the reason. */
export class Base {
  /** From before this call's own run. */
  readonly seen?: Seen;
  private readonly calledAt = Date.now();
  private readonly sources = new Map<string, string>();
  private ownFiles?: string[];
  private timing?: Promise<ChangeTimes>;
  private copying?: Promise<Copy>;
  private ignoring?: Promise<string[]>;
  private patching?: Promise<Map<string, Patch>>;
  private turn: Promise<unknown> = Promise.resolve();

  private constructor(
    readonly top: string,
    /** Or why git cannot tell them. */
    private readonly changes: WorkTreeChanges | Refusal,
    /** Absolute paths, of removed files too. */
    readonly changed: readonly string[],
    readonly project: Project,
    readonly limits: Limits,
  ) {
    this.seen = this.commit ? seenOn(project, top, this.commit).get() : undefined;
  }

  static async of(name: string | undefined, path: string, project: Project, limits: Limits): Promise<Base> {
    const top = repositoryOf(path) ?? project.topOf(path);
    if (!name && !repositoryOf(top))
      return new Base(top, new Refusal("this is not a git repository"), [], project, limits);
    try {
      const changes = await WorkTreeChanges.since(name, project.git(top, limits));
      // Git lists a work tree inside this one as a new folder.
      return new Base(
        top,
        changes,
        (await changes.paths()).filter((each) => !isLinkedWorkTree(each)),
        project,
        limits,
      );
    } catch (error) {
      // The tests and checks can run without git.
      if (error instanceof GitFailure) return new Base(top, error, [], project, limits);
      throw error;
    }
  }

  get commit(): string | undefined {
    return this.changes instanceof Refusal ? undefined : this.changes.commit;
  }

  /** Why git cannot tell what has changed, if it cannot. */
  get lack(): string | undefined {
    return this.changes instanceof Refusal ? this.changes.message : undefined;
  }

  /** The answer for every problem, where it takes no run. */
  get ageOfAll(): "new" | "base" | undefined {
    if (this.changes instanceof Refusal) throw this.changes;
    return !this.commit ? "new" : this.changed.length === 0 ? "base" : undefined;
  }

  patches(): Promise<Map<string, Patch>> {
    this.patching ??= this.changes instanceof Refusal ? Promise.resolve(new Map()) : this.changes.patches();
    return this.patching;
  }

  /** The same, with paths as replies give them. */
  async shownPatches(): Promise<Map<string, Patch>> {
    const shown = (path: string): string => this.project.relative(path);
    const entries = [...(await this.patches())];
    return new Map(
      entries.map(([file, { renamedFrom, hunks }]) => [
        shown(file),
        { hunks, renamedFrom: renamedFrom && shown(renamedFrom) },
      ]),
    );
  }

  /** What the change did to each of these changed files. A renamed file is one that is gone and one that is new. */
  async edited(paths: readonly string[]): Promise<EditedFile[]> {
    const patches = paths.length > 0 ? await this.patches() : new Map<string, Patch>();
    const renames = new Map([...patches].map(([path, patch]) => [patch.renamedFrom, { path, ...patch }]));
    return paths.map((file) => {
      const [after, patch, rename] = [readText(file), patches.get(file), renames.get(file)];
      if (rename) return { file, after, before: textBefore(readText(rename.path) ?? "", rename.hunks), hunks: [] };
      if (!patch) return { file, after, hunks: [{ oldFirst: 0, removed: 0, first: 1, added: linesOf(after).length }] };
      const before = patch.isNew || patch.renamedFrom ? undefined : textBefore(after ?? "", patch.hunks);
      return { file, before, after, hunks: patch.hunks };
    });
  }

  /** A changed file's text today. It is empty if the file is gone, or so large that it must have been generated. */
  sourceOf(path: string): string {
    const text = this.sources.get(path) ?? (((statOf(path)?.size ?? 0) < LARGEST_SOURCE && readText(path)) || "");
    this.sources.set(path, text);
    return text;
  }

  /** The changed files without what tools have left, where git does not ignore it. */
  get written(): readonly string[] {
    const isInstalled = (folder: string): boolean =>
      this.project
        .folder(folder)
        .memo(isInstallation, () => isInstallation(folder) || isNamedAs(basename(folder), "state", "cache"));
    this.ownFiles ??= this.changed.filter(
      (path) => !upwards(path, this.top).slice(0, -1).some(isInstalled) && !isFolder(path),
    );
    return this.ownFiles;
  }

  /** The changed files that git has been told not to look at. */
  async hiddenEdits(): Promise<string[]> {
    const hidden = new Set(this.changes instanceof Refusal ? [] : await this.changes.hidden());
    return this.changed.filter((path) => hidden.has(path));
  }

  times(): Promise<ChangeTimes> {
    const { top, changed, commit = "", seen } = this;
    const asking = this.project.git(top, this.limits);
    this.timing ??= asking.run(["log", "-1", "--no-show-signature", "--format=%ct", commit]).then(async (seconds) => {
      const tracked = await this.patches();
      return new ChangeTimes({
        top,
        changed,
        tracked,
        committedAt: (Number(seconds) + 1) * 1000,
        cleanAt: seen?.cleanAt,
      });
    });
    return this.timing;
  }

  /** The files and folders that git ignores. */
  ignored(): Promise<string[]> {
    this.ignoring ??= this.project.git(this.top, this.limits).untracked("--ignored");
    return this.ignoring;
  }

  /** A temporary copy of the commit, made when it is first needed. */
  copy(): Promise<Copy> {
    this.copying ??= this.copyWith({});
    return this.copying;
  }

  /** Lends `work` the copy, alone, and says if the ignored files that it had cast doubt on what it saw. */
  inCopy<T>(work: (copy: Copy) => Promise<T>): Promise<{ result: T; doubt?: string }> {
    const outcome = this.turn.then(async () => {
      const copy = await this.copy();
      copy.suspects.start();
      const result = await work(copy);
      return { result, doubt: doubtAboutRead(copy, this.project) };
    });
    this.turn = outcome.catch(() => {});
    return outcome;
  }

  /** A file of the work tree in the copy, under its former name if it has been renamed. Nothing if it is new. */
  async fileInCopy(path: string): Promise<string | undefined> {
    const { tree } = await this.copy();
    const inCopy = (each: string): string => tree.fromWorkTree(each);
    const former = isFile(inCopy(path)) ? path : (await this.patches()).get(path)?.renamedFrom;
    if (former) return inCopy(former);
    // Git sees no rename in a file that has not been added.
    const removed = this.changed.filter((each) => extname(each) === extname(path) && !isFile(each)).map(inCopy);
    return likeliestOrigin(readText(path), removed, readText);
  }

  async close(): Promise<void> {
    await (await this.copying?.catch(() => {}))?.remove();
  }

  /** A result for this commit, which lasts while the packages that are installed for `folders` stay the same. */
  async cached<Value>(name: unknown, folders: readonly Folder[]): Promise<CacheEntry<Value>> {
    return this.project.cache.entry("base", [name, await this.identity(folders)]);
  }

  /** The commit, and the packages that are installed for `folders`. */
  async identity(folders: readonly Folder[]): Promise<unknown> {
    return [VERSION, this.project.root, this.top, this.commit, await installedFor(folders, this.top, this.limits)];
  }

  /** Another copy, with other files laid over it. The caller removes it. */
  async copyWith(overlay: Overlay & Pick<CopyRequest, "onCheckOut">): Promise<Copy> {
    const { top, changed, project, commit = "" } = this;
    const submodules = submodulesOf(top).map((name) => join(top, name));
    const submodule = changed.find((path) => submodules.includes(path) && repositoryOf(path) === path);
    if (submodule) throw new Refusal(`the submodule ${project.relative(submodule)} has changed`);
    const mayHoldChange = (await this.times()).suspicion();
    const request = { top, commit, mayHoldChange, ignored: await this.ignored(), madeBefore: this.calledAt };
    return copyCommit(project, { ...request, ...overlay }, this.limits);
  }
}
