import { constants, copyFileSync, existsSync, lstatSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import { parse } from "ini";
import { messageOf, Refusal } from "../model/refusal.ts";
import { Project } from "../project/project.ts";
import type { Limits } from "../system/capture.ts";
import type { Env } from "../system/environment.ts";
import {
  attempt,
  isFile,
  isFolder,
  isInside,
  moved,
  readText,
  realPath,
  realPathSoFar,
  upwards,
} from "../system/files.ts";
import { Git } from "../system/git.ts";
import { withoutRepository } from "../system/repository.ts";
import { makeScratch, needingRoom, removeScratch } from "../system/scratch.ts";
import { BorrowedFiles, type BorrowRequest } from "./borrowed-files.ts";
import { link } from "./links.ts";
import { ReadWatch } from "./read-watch.ts";
import { Tree } from "./tree.ts";

export interface Overlay {
  /** The files that are to be as the work tree has them, or lacks them. */
  changed?: readonly string[];
  /** Laid over those, by their paths in the work tree. `null` removes a file. */
  edits?: ReadonlyMap<string, string | Uint8Array | null>;
}

export interface CopyRequest extends Overlay, Pick<BorrowRequest, "mayHoldChange" | "madeBefore"> {
  /** The top of the repository. */
  top: string;
  commit: string;
  /** The paths of the work tree that git ignores. */
  ignored: readonly string[];
  /** Called while the copy holds the commit alone. `inCopy` gives the place there of a path in the work tree. */
  onCheckOut?(inCopy: (path: string) => string): void;
}

export interface Copy {
  tree: Tree;
  /** It lacks some ignored files. */
  isPartial: boolean;
  /** On the ignored files that may hold the change. */
  suspects: ReadWatch;
  remove(): Promise<void>;
}

/** A temporary copy of a commit, with edits laid over it if there are any. */
export async function copyCommit(project: Project, request: CopyRequest, limits: Limits): Promise<Copy> {
  const { top, ignored, mayHoldChange, madeBefore, changed = [], edits = new Map() } = request;
  const scratch = makeScratch();
  const copy = join(scratch, basename(top) || "top");
  const env = withoutRepository(project.env);
  const borrowed = new BorrowedFiles({ top, copy, mayHoldChange, madeBefore }, limits.signal);
  try {
    await needingRoom(scratch, async () => {
      const git = project.git(top, limits);
      await checkOut(request.commit, git, new Git(copy, env, limits));
      request.onCheckOut?.((path) => moved(path, top, copy));
      takeOver(changed, top, copy);
      for (const path of await git.untracked()) if (!borrowed.addInstalled(path)) borrowed.addIfEmpty(path);
      for (const name of submodulesOf(copy)) await borrowed.add(join(top, name), { isCommitted: true });
      // Git lists a folder that ignores itself, and then its entries too.
      const listed = new Set(ignored);
      const outermost = ignored.filter((path) => !upwards(dirname(path), top).some((each) => listed.has(each)));
      for (const path of outermost) await borrowed.add(path);
      for (const [path, content] of edits) layOver(copy, moved(path, top, copy), content);
    });
    const root = moved(project.root, top, copy);
    const inCopy = new Project({
      root: isInside(root, copy) && isFolder(root) ? root : copy,
      env: leadingTo(copy, top, env),
    });
    const tree = new Tree(inCopy, { project, top, copy });
    const suspects = new ReadWatch(borrowed.suspects, join(scratch, ".probe"));
    return { tree, suspects, isPartial: borrowed.isPartial, remove: () => removeScratch(scratch) };
  } catch (error) {
    await removeScratch(scratch);
    throw error;
  }
}

/** Variables that name the work tree's files name the copy's. Those that say where the user's own folders are stay. */
function leadingTo(copy: string, top: string, env: Env): Env {
  const inCopy = (path: string): string => {
    const target = isAbsolute(path) ? moved(path, top, copy) : path;
    return existsSync(target) && isInside(realPath(target), copy) ? target : path;
  };
  const entries = Object.entries(env).map(([name, value]) =>
    /^(HOME|USERPROFILE|XDG_\w+|TE?MP(DIR)?)$/.test(name) || !value?.includes(top)
      ? [name, value]
      : [name, value.split(delimiter).map(inCopy).join(delimiter)],
  );
  return Object.fromEntries(entries);
}

/** Their paths from the top of the repository. */
export const submodulesOf = (top: string): string[] =>
  Object.values(parse(readText(join(top, ".gitmodules")) ?? "")).flatMap(function pathsIn(section): string[] {
    // A dot in a submodule's name nests its section.
    return typeof section === "object" ? [section.path ?? [], Object.values(section).flatMap(pathsIn)].flat() : [];
  });

/**
 * Checks a commit out into a repository of its own, which reads the user's objects.
 * `git archive` would leave out what is marked export-ignore, as tests often are.
 */
async function checkOut(commit: string, from: Git, to: Git): Promise<void> {
  const own = (name: string): string => join(to.folder, ".git", name);
  mkdirSync(to.folder);
  const store = resolve(from.folder, (await from.run(["rev-parse", "--git-common-dir"])).trim());
  await to.run(["init", "--quiet", "--template=", ...(commit.length > 40 ? ["--object-format=sha256"] : [])]);
  writeFileSync(own("objects/info/alternates"), `${join(store, "objects")}\n`);
  writeFileSync(own("HEAD"), `${commit}\n`);
  // For `git describe`, from which some projects take their version.
  writeFileSync(own("packed-refs"), await from.run(["for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"]));
  if (isFile(join(store, "shallow"))) copyFileSync(join(store, "shallow"), own("shallow"));
  // The files come through the user's repository, so that its filters, line ends and sparse patterns apply.
  const settings = [
    `core.hooksPath=${own("no-hooks")}`,
    ...["core.fsmonitor", "core.splitIndex", "index.sparse"].map((name) => `${name}=false`),
  ];
  const readTree = ["read-tree", "--reset", "-u", "--no-recurse-submodules", commit];
  const GIT_DIR = (await from.run(["rev-parse", "--absolute-git-dir"])).trim();
  const variables = { GIT_DIR, GIT_WORK_TREE: to.folder, GIT_INDEX_FILE: own("index") };
  // Git goes on without a filter that fails, and leaves the file as it is stored.
  await to.run([...settings.flatMap((each) => ["-c", each]), ...readTree], variables, { isStrict: true });
}

/** Removals come first, since a folder may have become a file, or a link a folder. */
function takeOver(paths: readonly string[], top: string, copy: string): void {
  const isInCopy = (path: string): boolean => isInside(realPathSoFar(dirname(moved(path, top, copy))), copy);
  for (const path of paths.filter(isInCopy)) attempt(() => rmSync(moved(path, top, copy), { recursive: true }));
  for (const path of paths) {
    const stats = attempt(() => lstatSync(path));
    if (!stats || stats.isDirectory() || !isInCopy(path)) continue;
    const target = moved(path, top, copy);
    try {
      mkdirSync(dirname(target), { recursive: true });
      if (stats.isSymbolicLink()) link(moved(realPath(path), top, copy), target, path);
      else copyFileSync(path, target, constants.COPYFILE_FICLONE);
    } catch (error) {
      throw new Refusal(`${basename(path)} could not be copied: ${messageOf(error)}`);
    }
  }
}

function layOver(copy: string, path: string, content: string | Uint8Array | null): void {
  // Installed packages are links to the user's own.
  if (!isInside(realPathSoFar(path), copy)) throw new Refusal(`${basename(path)} is not a file of the repository`);
  mkdirSync(dirname(path), { recursive: true });
  if (content === null) rmSync(path, { force: true });
  else writeFileSync(path, content);
}
