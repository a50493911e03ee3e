import { join } from "node:path";
import { isWithin, joinId, splitId } from "../model/ids.ts";
import type { Workspace } from "../project/workspace.ts";
import { cacheFolder, digest } from "../system/cache.ts";
import { attempt, readText } from "../system/files.ts";
import { writeAtomically } from "../system/writing.ts";
import type { SuiteRun } from "./driver.ts";
import type { RunOptions, ScriptStep, Suite } from "./runner.ts";

const NARROWING = ["keywords", "changed_only", "testNamePattern", "filter", "shard", "project"] as const;

export interface FailedSuite {
  framework: string;
  home: string;
  step?: ScriptStep;
  /** The options without which these tests might not exist or be selected. */
  way: RunOptions;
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

  /** Forgets the tests that ran, however they ran, and those that a whole run in the same way found to be gone. */
  update(suite: Suite, options: RunOptions, { run, interrupted, complete }: SuiteRun): void {
    const { markers, interpreter, args, config, browser } = options;
    const way = { markers, interpreter, args, config, browser };
    const isSameSuite = (each: FailedSuite): boolean =>
      each.framework === suite.runner.name &&
      each.home === suite.home &&
      (each.step?.index ?? 0) === (suite.step?.index ?? 0);
    const isSameWay = (each: FailedSuite): boolean =>
      isSameSuite(each) && JSON.stringify(each.way) === JSON.stringify(way);
    // A skip says nothing of whether a failure is mended.
    const idsOf = (skipped: boolean): Set<string> =>
      new Set(run.tests.flatMap(({ id, outcome }) => ((outcome === "skipped") === skipped ? id : [])));
    const [ran, skipped] = [idsOf(false), idsOf(true)];
    const wholePaths = suite.targets.filter(({ names }) => !names).map(({ path }) => this.workspace.relative(path));
    const isWhole = (id: string): boolean =>
      suite.targets.length === 0 || wholePaths.some((path) => isWithin(id, path));
    const unfiltered = complete && !NARROWING.some((name) => options[name]);
    // The id of a file or suite that failed to load or set up is never a test's, so it goes when tests in it have run.
    const groups = new Set(unfiltered && run.counts.deselected === 0 ? [...ran].map((id) => splitId(id).file) : []);

    const failing = [...run.failures.map(({ id }) => id), ...interrupted];
    const earlier = this.read() ?? [];
    const suites = earlier.some(isSameWay)
      ? earlier
      : [...earlier, { framework: suite.runner.name, home: suite.home, step: suite.step, way, ids: [] }];
    const named = new Set(
      suite.targets.flatMap(({ path, names = [] }) => names.map((name) => joinId(this.workspace.relative(path), name))),
    );
    const updated = suites.map((each) => {
      if (!isSameSuite(each)) return each;
      const isCovered = (id: string): boolean =>
        isSameWay(each)
          ? unfiltered && (isWhole(id) || (named.has(id) && !skipped.has(id)))
          : isWhole(id) && groups.has(id);
      const kept = each.ids.filter((id) => !ran.has(id) && !isCovered(id));
      return { ...each, ids: [...new Set(isSameWay(each) ? [...kept, ...failing] : kept)] };
    });
    attempt(() => writeAtomically(this.path, [JSON.stringify(updated.filter(({ ids }) => ids.length > 0))]));
  }
}
