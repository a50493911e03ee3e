import {
  accessSync,
  constants,
  type Dirent,
  readdirSync,
  readFileSync,
  realpathSync,
  type Stats,
  statSync,
} from "node:fs";
import { delimiter, dirname, isAbsolute, join, relative, sep } from "node:path";

/** Runs a file operation that may find nothing there. */
export function attempt<T>(operation: () => T): T | undefined {
  try {
    return operation();
  } catch {
    return undefined;
  }
}

export const statOf = (path: string): Stats | undefined => attempt(() => statSync(path, { throwIfNoEntry: false }));
export const isFile = (path: string): boolean => statOf(path)?.isFile() ?? false;
export const isFolder = (path: string): boolean => statOf(path)?.isDirectory() ?? false;
export const realPath = (path: string): string => attempt(() => realpathSync.native(path)) ?? path;
export const entriesOf = (folder: string): Dirent[] =>
  attempt(() => readdirSync(folder, { withFileTypes: true })) ?? [];

/** A text file without its byte order mark. */
export function readText(path: string): string | undefined {
  return attempt(() => readFileSync(path, "utf8"))?.replace(/^\uFEFF/, "");
}

export function isInside(path: string, folder: string): boolean {
  const way = relative(folder, path);
  return way !== ".." && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

/** The place in `to` of a path in `from`. Any other path stays as it is. */
export const moved = (path: string, from: string, to: string): string =>
  isInside(path, from) ? join(to, relative(from, path)) : path;

/** `folder` and its ancestors, as far as `top`. */
export function upwards(folder: string, top?: string): string[] {
  const parent = dirname(folder);
  return folder === top || parent === folder ? [folder] : [folder, ...upwards(parent, top)];
}

export function findOnPath(program: string): string | undefined {
  const endings = process.platform === "win32" ? [".exe", ".com", ""] : [""];
  const folders = (process.env.PATH ?? "").split(delimiter).filter(isAbsolute);
  return folders
    .flatMap((folder) => endings.map((ending) => join(folder, program + ending)))
    .find((path) => isFile(path) && attempt(() => accessSync(path, constants.X_OK) ?? true));
}
