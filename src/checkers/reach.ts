// Which files one of the project's commands checks.

import { lstatSync } from "node:fs";
import { basename, dirname, relative, resolve, sep } from "node:path";
import picomatch from "picomatch";
import { isDynamicPattern } from "tinyglobby";
import type { Folder } from "../project/folder.ts";
import { isEnvironment } from "../project/ignore.ts";
import type { Limits } from "../system/capture.ts";
import { attempt, isFolder, isInside, statOf } from "../system/files.ts";
import type { CheckCommand, Checker } from "./checker.ts";
import { without } from "./flags.ts";

export const reads = ({ files, mayRead }: Checker, file: string): boolean =>
  files.test(file) || Boolean(mayRead?.test(file));

/** Its paths, sorted into real ones, which are absolute, and patterns. With none, it checks its whole folder. */
export function targetsOf({ paths, folder, checker }: CheckCommand): { plain: string[]; globs: string[] } {
  if (paths.length === 0 || checker.takes === "config") return { plain: [folder.path], globs: [] };
  const isGlob = (path: string): boolean => isDynamicPattern(path) && !statOf(resolve(folder.path, path));
  return {
    plain: paths.filter((path) => !isGlob(path)).map((path) => resolve(folder.path, path)),
    globs: paths.filter(isGlob),
  };
}

/** Whether it checks a file, or anything in a folder, as far as its paths tell. */
export function reaches(command: CheckCommand, path: string): boolean {
  const { folder, hook, paths } = command;
  if (isInside(folder.path, path)) return true;
  const { plain, globs } = targetsOf(command);
  const inPaths =
    !(hook?.passes && paths.length === 0) && plain.some((each) => isInside(path, each) || isInside(each, path));
  if (!isFolder(path)) return isPassed(command, path) || matches(globs, relative(folder.path, path), inPaths);
  if (inPaths || (!hook?.passes && globs.length === 0)) return inPaths;
  for (const file of folder.at(path).walk()) if (reaches(command, file)) return true;
  return false;
}

function matches(globs: readonly string[], path: string, isIncluded: boolean): boolean {
  const name = path.replaceAll(sep, "/");
  const isMatch = (glob: string): boolean => picomatch.isMatch(name, [glob, `${glob}/**`], { dot: true });
  if (globs.some((glob) => glob.startsWith("!") && isMatch(glob.slice(1)))) return false;
  return isIncluded || globs.some((glob) => !glob.startsWith("!") && isMatch(glob));
}

/** A hook that names no types would pass every file, and is then mostly guarded in some other way. */
export const isPassed = ({ hook, checker }: CheckCommand, file: string): boolean =>
  Boolean(hook?.passes?.(file)) && (reads(checker, file) || !/\.\w+$/.test(file));

/** What `pre-commit run --all-files` would pass to it, once the new files are added. */
export async function filesOfHook(command: CheckCommand, limits: Limits): Promise<string[]> {
  const { folder } = command;
  const all = await folder.memo(filesOfHook, () =>
    folder.project
      .git(folder.path, limits)
      .paths(["ls-files", "-z", "--cached", "--others", "--exclude-standard"])
      .catch(() => [...folder.walk()].filter((file) => !folder.gitIgnore.ignores(file))),
  );
  const isRegular = (file: string): boolean => attempt(() => lstatSync(file).isFile()) ?? false;
  return [...new Set(all)].filter((file) => isPassed(command, file) && isRegular(file) && !isInstalled(file, folder));
}

/** An environment that git does not ignore is still no part of the project. */
const isInstalled = (file: string, folder: Folder): boolean =>
  folder
    .at(dirname(file))
    .upwards(folder.path)
    .some((each) => isEnvironment(each.entries) || basename(each.path) === "node_modules");

/** These change neither what is found in a file that is checked, nor whether that fails the check. */
const NO_MATTER =
  /^--(force-exclude|filter-files|safe|fast|show-[\w-]+|no-incremental|scripts-are-modules|no-errors?-on-unmatched[\w-]*|files-ignore-unknown|ext|unsafe-fixes)$/;

export const rulesOf = ({ flags }: CheckCommand): string =>
  without(flags, NO_MATTER)
    .map((flag) => flag.join("="))
    .sort()
    .join("\0");

/** Whether one command finds all that another would. */
export function covers(outer: CheckCommand, inner: CheckCommand): boolean {
  const { checker } = inner;
  const isWider = outer.subcommand === inner.subcommand || /^(check|ci)$/.test(outer.subcommand ?? "");
  if (outer.tool !== inner.tool || !isWider || rulesOf(outer) !== rulesOf(inner) || outer.folder !== inner.folder)
    return false;
  if (outer.hook?.passes === inner.hook?.passes && outer.paths.join("\0") === inner.paths.join("\0")) return true;
  if (checker.takes === "config") return false;
  // A type checker's config may name other files than its folder.
  if (checker.kind === "types" && outer.paths.length === 0 && !outer.hook?.passes) return false;
  const { folder } = inner;
  const files = folder.memo(covers, () => [
    ...folder.walk(Infinity, ({ path }) => folder.gitIgnore.ignores(path, true)),
  ]);
  return files.every((file) => !reads(checker, file) || !reaches(inner, file) || reaches(outer, file));
}
