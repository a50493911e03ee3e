import { join } from "node:path";
import { isWithin, splitId } from "../model/ids.ts";
import type { Workspace } from "../project/workspace.ts";
import { cacheFolder, digest, writeAtomically } from "../system/cache.ts";
import { attempt, readText } from "../system/files.ts";
import type { SuiteRun } from "./driver.ts";
import type { Suite } from "./runner.ts";

export interface FailedSuite {
  framework: string;
  home: string;
  ids: string[];
}

/** The tests of a root that failed when they last ran. Running other tests in between forgets none of them. */
export class FailedTests {
  private readonly path: string;

  constructor(private readonly workspace: Workspace) {
    this.path = join(cacheFolder("failed"), `${digest(workspace.root)}.json`);
  }

  /** Nothing if no run is on record. */
  read(): FailedSuite[] | undefined {
    const stored: unknown = attempt(() => JSON.parse(readText(this.path) ?? ""));
    return Array.isArray(stored) ? stored : undefined;
  }

  /** `filtered`: options may have left out some of the targets' tests. */
  update(suite: Suite, { run, interrupted, missing, complete }: SuiteRun, filtered: boolean): void {
    const isThis = (each: FailedSuite): boolean => each.framework === suite.runner.name && each.home === suite.home;
    const suites = this.read() ?? [];
    const ran = new Set([...run.tests.map((test) => test.id), ...missing]);
    const loaded = new Set(run.tests.map((test) => splitId(test.id).file));
    const wholePaths = suite.targets.filter(({ names }) => !names).map(({ path }) => this.workspace.relative(path));
    const covered = (id: string): boolean =>
      complete && !filtered && (suite.targets.length === 0 || wholePaths.some((path) => isWithin(id, path)));
    // An id that is a whole file failed to load. It stays until all of that file has run.
    const settled = (id: string): boolean => covered(id) || (ran.has(id) && !loaded.has(id));
    const kept = suites.find(isThis)?.ids.filter((id) => !settled(id)) ?? [];
    const ids = [...new Set([...kept, ...run.failures.map(({ id }) => id), ...interrupted])];
    const others = suites.filter((each) => !isThis(each));
    const updated = ids.length > 0 ? [...others, { framework: suite.runner.name, home: suite.home, ids }] : others;
    attempt(() => writeAtomically(this.path, [JSON.stringify(updated)]));
  }
}
