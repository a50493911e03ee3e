// A change as a list of hunks, any of which can be undone in a copy.

import {
  lstatSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  rmdirSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, extname, isAbsolute } from "node:path";
import type { Patch } from "../model/finding-ages.ts";
import { groupBy } from "../model/group-by.ts";
import {
  hunksBetween,
  isBinary,
  type LineHunk,
  likeliestOrigin,
  spanOf,
  splitLines,
  withUndone,
} from "../model/hunks.ts";
import { Refusal } from "../model/refusal.ts";
import { attempt, isInside, realPathSoFar, upwards } from "../system/files.ts";
import type { Tree } from "./tree.ts";

/** A file's bytes as Latin-1 text, or where a link leads. */
export interface FileContent {
  content: string;
  isLink: boolean;
  isExecutable: boolean;
}

/** Paths are the work tree's. A deleted file has only its former one. */
interface ChangedFile {
  path: string;
  formerPath: string;
  before?: FileContent;
  after?: FileContent;
}

export interface FileHunk {
  file: ChangedFile;
  kind: "lines" | "new file" | "deleted file" | "binary file" | "link" | "renamed" | "file mode";
  line: number;
  end?: number;
  /** Of a text file. */
  lines?: LineHunk;
}

/** Comparing each new file with each deleted one takes time. */
const MOST_RENAME_PAIRS = 2500;

export function contentOf(path: string): FileContent | undefined {
  const stats = attempt(() => lstatSync(path));
  if (stats?.isSymbolicLink()) return { content: readlinkSync(path), isLink: true, isExecutable: false };
  if (!stats?.isFile()) return undefined;
  return { content: readFileSync(path, "latin1"), isLink: false, isExecutable: Boolean(stats.mode & 0o100) };
}

/** `originals` has each changed path, with what the base has there. */
export function hunksOf(
  originals: ReadonlyMap<string, FileContent | undefined>,
  todays: (path: string) => FileContent | undefined,
  patches: ReadonlyMap<string, Patch>,
): FileHunk[] {
  const files = [...originals].map(([path, before]) => ({ path, formerPath: path, before, after: todays(path) }));
  return withRenames(files, patches).flatMap((file) => hunksIn(file, patches.get(file.path)));
}

function withRenames(files: ChangedFile[], patches: ReadonlyMap<string, Patch>): ChangedFile[] {
  const deleted = new Set(files.filter(({ before, after }) => before && !after));
  const added = files.filter(({ before, after }) => after && !before);
  const mayCompare = deleted.size * added.length <= MOST_RENAME_PAIRS;
  const moved = new Set<ChangedFile>();
  for (const file of added) {
    const alike = [...deleted].filter(({ path }) => mayCompare && extname(path) === extname(file.path));
    // Git sees no rename in a file that has not been added.
    const origin =
      [...deleted].find(({ path }) => path === patches.get(file.path)?.renamedFrom) ??
      likeliestOrigin(file.after?.content, alike, ({ before }) => before?.content);
    if (!origin) continue;
    Object.assign(file, { formerPath: origin.path, before: origin.before });
    deleted.delete(origin);
    moved.add(origin);
  }
  return files.filter((file) => !moved.has(file));
}

function hunksIn(file: ChangedFile, patch: Patch | undefined): FileHunk[] {
  const { before, after } = file;
  const isText = [before, after].every((each) => !each || (!each.isLink && !isBinary(each.content)));
  const [removed = [], added = []] = [before, after].map((each) => (each && isText ? splitLines(each.content) : []));
  if (!before || !after) {
    const lines = { at: 0, removed, added };
    const kind = after ? "new file" : "deleted file";
    return before || after ? [{ file, kind, lines, ...spanOf(lines, added.length) }] : [];
  }
  const isLink = before.isLink || after.isLink;
  const kinds = [
    file.formerPath !== file.path && "renamed",
    !isLink && before.isExecutable !== after.isExecutable && "file mode",
    !isText &&
      (before.content !== after.content || before.isLink !== after.isLink) &&
      (isLink ? "link" : "binary file"),
  ] as const;
  const edits = isText ? hunksBetween(before.content, after.content, patch?.hunks) : [];
  return [
    ...kinds.flatMap((kind) => (kind ? { file, kind, line: 1 } : [])),
    ...edits.map((lines) => ({ file, kind: "lines" as const, lines, ...spanOf(lines, added.length) })),
  ];
}

/** Where a file is, and what it holds, with these of its hunks undone. */
function stateOf(file: ChangedFile, undone: readonly FileHunk[]): [string, FileContent | undefined] {
  const has = (...kinds: FileHunk["kind"][]): boolean => undone.some(({ kind }) => kinds.includes(kind));
  const path = has("renamed") ? file.formerPath : file.path;
  const { before, after } = file;
  if (has("new file", "deleted file", "link")) return [path, before];
  if (!before || !after) return [path, after];
  const edits = undone.flatMap(({ lines }) => lines ?? []);
  const content = has("binary file") ? before.content : withUndone(after.content, edits);
  return [path, { ...after, content, isExecutable: (has("file mode") ? before : after).isExecutable }];
}

/** Keeps a copy of the work tree at the change less some of its hunks. */
export class UndoableChange {
  private undone = new Map<ChangedFile, FileHunk[]>();

  constructor(
    private readonly tree: Tree,
    private readonly top: string,
  ) {}

  /** Any other hunk is put back. `hunks` are in the order of `hunksOf`. */
  undo(hunks: readonly FileHunk[]): void {
    const wanted = groupBy(hunks, ({ file }) => file);
    const isAsWanted = (file: ChangedFile): boolean => {
      const [now = [], next = []] = [this.undone.get(file), wanted.get(file)];
      return now.length === next.length && now.every((hunk, at) => hunk === next[at]);
    };
    const files = [...new Set([...this.undone.keys(), ...wanted.keys()])].filter((file) => !isAsWanted(file));
    // Removals come first, since a folder may have become a file.
    for (const { path, formerPath } of files) for (const each of new Set([path, formerPath])) this.remove(each);
    const states = files.map((file) => stateOf(file, wanted.get(file) ?? []));
    for (const [path, content] of states) if (content) this.write(path, content);
    for (const { path, formerPath } of files) for (const each of [path, formerPath]) this.removeEmptyAbove(each);
    this.undone = wanted;
  }

  private inCopy(path: string): string {
    const target = this.tree.fromWorkTree(path);
    // Installed packages are links to the user's own.
    if (isInside(realPathSoFar(dirname(target)), this.tree.fromWorkTree(this.top))) return target;
    throw new Refusal(`${basename(path)} is not a file of the repository`);
  }

  private remove(path: string): void {
    const target = this.inCopy(path);
    attempt(() => rmSync(target));
  }

  /** Python takes an empty folder for a package. */
  private removeEmptyAbove(path: string): void {
    const folders = upwards(dirname(path), this.top).slice(0, -1);
    for (const folder of folders) attempt(() => rmdirSync(this.inCopy(folder)));
  }

  /** It does nothing if a file stands where a folder has to, or the other way round: that takes both hunks. */
  private write(path: string, { content, isLink, isExecutable }: FileContent): void {
    const target = this.inCopy(path);
    try {
      mkdirSync(dirname(target), { recursive: true });
      if (isLink) symlinkSync(isAbsolute(content) ? this.tree.fromWorkTree(content) : content, target);
      else writeFileSync(target, content, { encoding: "latin1", flag: "wx", mode: isExecutable ? 0o755 : 0o644 });
    } catch (error) {
      if (!/^(EEXIST|ENOTDIR|EISDIR)$/.test(Object(error).code)) throw error;
    }
  }
}
