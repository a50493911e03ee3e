import { basename, resolve } from "node:path";
import { isWithin, splitId } from "../model/ids.ts";
import type { Target } from "../runners/job.ts";
import { isFiltered, type RunOptions } from "../runners/options.ts";
import { isFolder, isInside, realPath, upwards } from "../system/files.ts";
import { holdsTests } from "./packages.ts";
import type { Reached, Suite } from "./suite.ts";

export function withoutOverlap(targets: readonly Target[], cwd: string): Target[] {
  const whole = new Set(targets.filter((target) => !target.names).map((target) => target.path));
  // Naming the package's folder would override the runner's own idea of where its tests are.
  if (whole.has(cwd)) return [];
  const byPath = new Map<string, Target>();
  for (const target of targets) {
    const enclosing = upwards(target.path, cwd).slice(target.names ? 0 : 1);
    if (enclosing.some((path) => whole.has(path))) continue;
    const known = byPath.get(target.path);
    if (known) known.names?.push(...(target.names ?? []));
    else byPath.set(target.path, { path: target.path, names: target.names && [...target.names] });
  }
  return [...byPath.values()];
}

export function targetOfId(id: string, root: string): Target {
  const { file, name } = splitId(id);
  return { path: resolve(root, file), names: name ? [name] : undefined };
}

/**
 * Whether a run leaves some of a suite's tests out. A folder with all the tests in it leaves none out.
 * A shard does not count: without the coverage floor, merging the shards would pass what the whole run fails.
 */
export function isNarrowed({ runner: { language }, folder, targets, except }: Suite, options: RunOptions): boolean {
  if (options.shard || options.coverage) return false;
  if (isFiltered(options) || except) return true;
  const paths = targets.map(({ path }) => path);
  const isTest = (file: string): boolean => !language.supportFile?.test(basename(file));
  return paths.length > 0 && (!paths.every(isFolder) || holdsTests(language, folder, paths, isTest));
}

/** What is left of a suite after those that have run, which `reached` these files. */
export function remainderOf(suite: Suite, reached: Reached): Suite | undefined {
  if (!suite.isFallback) return isCovered(suite, reached) ? undefined : suite;
  const files = [...reached].flatMap(([{ isFallback }, each]) => (isFallback ? [] : each));
  const targets = suite.targets.filter(({ path }) => {
    const wanted = suite.folder.project.relative(realPath(path));
    return !files.some((file) => isWithin(file, wanted));
  });
  return targets.length > 0 ? { ...suite, targets } : undefined;
}

/**
 * Whether an outer suite with the same runner has run an inner package's tests. Where the package's script starts that
 * runner several times, a command with arguments or variables of its own never counts as run.
 */
function isCovered({ inner, runner, folder, step }: Suite, reached: Reached): boolean {
  if (!inner || (step?.command && !step.isPlain)) return false;
  const outer = [...reached].filter(([each]) => each.runner === runner && !isInside(each.folder.path, folder.path));
  return outer.some(([, files]) => files.some((file) => isWithin(file, folder.shown)));
}
