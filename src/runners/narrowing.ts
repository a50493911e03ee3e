import { isFolder } from "../system/files.ts";
import { holdsTests } from "./homes.ts";
import type { RunOptions, Suite } from "./runner.ts";

/**
 * Whether a run is spared the project's coverage floor, because it leaves tests out. A folder with all the tests in it
 * leaves none out. A shard keeps the floor, or merging the shards would pass what the whole run fails.
 */
export function liftsFloor({ runner, home, targets, except }: Suite, options: RunOptions): boolean {
  const { keywords, markers, testNamePattern, filter, shard, coverage } = options;
  if (shard || coverage) return false;
  if (keywords || markers || testNamePattern || filter || except) return true;
  const paths = targets.map(({ path }) => path);
  const testFile = { test: (path: string) => runner.testFile.test(path) && !runner.supportFile?.test(path) };
  return paths.length > 0 && (!paths.every(isFolder) || holdsTests({ testFile }, home, paths));
}
