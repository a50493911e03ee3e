import { extname, join } from "node:path";
import { seenOn } from "../engine/seen-on-commit.ts";
import type { Patch } from "../model/finding-ages.ts";
import { Refusal } from "../model/refusal.ts";
import type { Seen } from "../model/seen.ts";
import type { Folder } from "../project/folder.ts";
import { packageFolders } from "../project/installed-python.ts";
import type { Project } from "../project/project.ts";
import { findEnvironment } from "../project/python.ts";
import type { CacheEntry } from "../system/cache.ts";
import type { Limits } from "../system/capture.ts";
import { isFile, readText, statOf, upwards } from "../system/files.ts";
import { GitFailure, isLinkedWorkTree, repositoryOf } from "../system/git.ts";
import { WorkTreeChanges } from "../trees/changes.ts";
import { type Copy, copyCommit, submodulesOf } from "../trees/copy.ts";
import { ChangeTimes } from "./change-times.ts";

/** Raised when the meaning of a stored comparison changes. */
const VERSION = 2;

/** The commit that a change is compared with. What cannot be learned of it is refused, with the reason. */
export class Base {
  /** From before this call's own run. */
  readonly seen?: Seen;
  private readonly calledAt = Date.now();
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
    this.copying ??= this.makeCopy();
    return this.copying;
  }

  /** Lends `work` the copy, alone, and says if the ignored files that it had cast doubt on what it saw. */
  inCopy<T>(work: (copy: Copy) => Promise<T>): Promise<{ result: T; doubt?: string }> {
    const outcome = this.turn.then(async () => {
      const copy = await this.copy();
      copy.suspects.start();
      const result = await work(copy);
      const [read] = copy.suspects.end().map((file) => this.project.relative(copy.tree.toWorkTree(file)));
      const lacks = copy.isPartial
        ? "the copy lacks some of the files that git ignores, which are too many"
        : undefined;
      return {
        result,
        doubt: read ? `it uses ${read}, which git ignores and which the copy may not have as the base had it` : lacks,
      };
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
    // Git sees no rename in a file that has not been added. Like git, this takes one that has kept half its lines.
    const linesOf = (file: string): Set<string> => new Set(readText(file)?.split(/\r?\n/).filter(Boolean));
    const lines = linesOf(path);
    const likeness = (file: string): number => {
      const before = linesOf(file);
      return [...before].filter((line) => lines.has(line)).length / Math.max(before.size, lines.size);
    };
    const removed = this.changed.filter((each) => extname(each) === extname(path) && !isFile(each)).map(inCopy);
    const [best] = removed.map((file) => ({ file, share: likeness(file) })).sort((a, b) => b.share - a.share);
    return best && best.share >= 0.5 ? best.file : undefined;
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
    const paths = folders.flatMap((folder) => upwards(folder.path, this.top).map((each) => join(each, "node_modules")));
    for (const folder of folders) {
      const python = await findEnvironment(folder, this.limits);
      paths.push(...(python ? packageFolders(python.path) : []));
    }
    const installed = [...new Set(paths)].map((path) => [path, statOf(path)?.mtimeMs]);
    return [VERSION, this.project.root, this.top, this.commit, installed];
  }

  private async makeCopy(): Promise<Copy> {
    const { top, changed, project, commit = "" } = this;
    const submodules = submodulesOf(top).map((name) => join(top, name));
    const submodule = changed.find((path) => submodules.includes(path) && repositoryOf(path) === path);
    if (submodule) throw new Refusal(`the submodule ${project.relative(submodule)} has changed`);
    const mayHoldChange = (await this.times()).suspicion();
    const request = { top, commit, mayHoldChange, ignored: await this.ignored(), madeBefore: this.calledAt };
    return copyCommit(project, request, this.limits);
  }
}
