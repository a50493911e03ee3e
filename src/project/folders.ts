import { basename, join } from "node:path";
import { entriesOf, isFile } from "../system/files.ts";

const DEEPEST_PACKAGE = 4;
const NOT_SOURCE = /^(\..*|__pycache__|node_modules|site-packages|v?env|build|dist|target|vendor|third[_-]party)$/;
/** Folders whose packages are not the project's own. They still count when a path names them. */
const SIDE_FOLDER =
  /^(__.*__|tests?|testdata|fixtures?|examples?|samples?|templates?|docs?|benchmarks?|playgrounds?|website)$/;

/** A folder that holds one of these is a Python environment. */
export const ENVIRONMENT_MARKS = ["pyvenv.cfg", "conda-meta"];

export const hasManifest = (folder: string): boolean =>
  ["pyproject.toml", "package.json"].some((name) => isFile(join(folder, name)));

/** The subfolders that may hold the project's own files. */
export function sourceFolders(folder: string): string[] {
  const entries = entriesOf(folder);
  if (entries.some(({ name }) => ENVIRONMENT_MARKS.includes(name))) return [];
  return entries
    .filter((entry) => entry.isDirectory() && !NOT_SOURCE.test(entry.name))
    .map(({ name }) => join(folder, name));
}

/** The outermost folders below `folder` that `isPackage` accepts. */
export function innerPackages(
  folder: string,
  isPackage: (folder: string) => boolean,
  depth = DEEPEST_PACKAGE,
): string[] {
  if (depth === 0) return [];
  return sourceFolders(folder)
    .filter((child) => !SIDE_FOLDER.test(basename(child)))
    .flatMap((child) => (isPackage(child) ? child : innerPackages(child, isPackage, depth - 1)));
}
