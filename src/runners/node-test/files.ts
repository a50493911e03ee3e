import { join, relative, resolve } from "node:path";
import { globSync, isDynamicPattern } from "tinyglobby";
import { INSTALLED_GLOBS } from "../../project/ignore.ts";
import { isAtLeast } from "../../project/node-package.ts";
import { isFolder, isInside, realPath } from "../../system/files.ts";
import type { Job } from "../job.ts";

/** What `node --test` is given to run: the targets, or else the script's patterns. */
export function fileArguments(
  { folder: { path: cwd }, targets, step, scratch, interpreter: { version: node = "" } }: Job,
  patterns: string[],
  typeScript: boolean,
): string[] {
  // From version 21, Node takes globs and no folders.
  const takesGlobs = isAtLeast(node, "21");
  const stripsTypes = isAtLeast(node, "23.6") || (node.startsWith("22.") && isAtLeast(node, "22.18"));
  const find = (globs: string[]): string[] =>
    globSync(globs, { cwd, absolute: true, expandDirectories: false, ignore: INSTALLED_GLOBS }).sort();
  const endings = typeScript || stripsTypes ? "{js,cjs,mjs,ts,cts,mts}" : "{js,cjs,mjs}";
  const usual = [`**/{test,test-*,*[._-]test}.${endings}`, `**/test/**/*.${endings}`];
  const orItself = (files: string[], path: string): string[] => (files.length > 0 ? files : [path]);

  if (targets.length === 0) {
    if (takesGlobs) return patterns;
    if (patterns.length === 0 && typeScript) return find(usual);
    // The script's shell would have expanded these.
    return patterns.flatMap((pattern) => (isDynamicPattern(pattern) ? orItself(find([pattern]), pattern) : pattern));
  }
  const scripted = patterns.map((each) => (isFolder(resolve(cwd, each)) ? `${each}/**/*.${endings}` : each));
  const choices = step?.shared && patterns.length > 0 ? [scripted] : [scripted, usual];
  const within = (path: string): string[] => {
    const matches = choices.map((globs) => find(globs).filter((file) => isInside(realPath(file), path)));
    return matches.find((files) => files.length > 0) ?? [];
  };
  const files = targets.flatMap(({ path }) => (isFolder(path) || step?.shared ? within(realPath(path)) : path));
  // With no file, Node would look for its own. This one is no target, so it is passed over.
  if (files.length === 0 && step?.shared) return [join(scratch, "events")];
  return files
    .map((file) => `./${relative(cwd, file)}`)
    .map((file) => (takesGlobs ? file.replace(/[[\]{}()*]/g, "?") : file));
}
