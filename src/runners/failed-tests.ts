import { dirname, join } from "node:path";
import { isWithin, joinId } from "../model/ids.ts";
import { Refusal } from "../model/refusal.ts";
import type { Workspace } from "../project/workspace.ts";
import { cacheFolder, digest } from "../system/cache.ts";
import { attempt, readText } from "../system/files.ts";
import { writeOrForget, writeProblem } from "../system/writing.ts";
import type { SuiteRun } from "./driver.ts";
import type { RunOptions, ScriptStep, Suite } from "./runner.ts";

const NARROWING = ["keywords", "changed_only", "testNamePattern", "filter", "shard", "project"] as const;

export interface FailedSuite {
  framework: string;
  home: string;
  step?: ScriptStep;
  /** The options without which these tests might not exist or be selected. */
  way: RunOptions;
  /** Repeats the shuffle of the last run that failed. */
  seedFlag?: string;
  ids: string[];
}

/** Which command of which script a suite is. It outlasts an edit to the script. */
function commandOf({ home, step }: Pick<Suite, "home" | "step">): string {
  const { folder = home, index = 0, called } = step ?? {};
  return JSON.stringify([home, folder, index, called?.name ?? "test", called?.args ?? [], called?.env ?? {}]);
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

  /** A cache that cannot be written may hold the failures of an older run than the last. */
  refuseIfOutdated(): void {
    const problem = writeProblem(dirname(this.path));
    if (problem)
      throw new Refusal(`last_failed has no memory, because the cache cannot be written (${problem}). Give node_ids.`);
  }

  update(suite: Suite, options: RunOptions, outcome: SuiteRun): void {
    const { markers, interpreter, args, config, browser } = options;
    const way = { markers, interpreter, args, config, browser };
    const isSameSuite = (each: FailedSuite): boolean =>
      each.framework === suite.runner.name && commandOf(each) === commandOf(suite);
    const isSameWay = (each: FailedSuite): boolean =>
      isSameSuite(each) && JSON.stringify(each.way) === JSON.stringify(way);
    const isSettled = this.settledBy(suite, options, outcome);
    const failing = [...outcome.run.failures.map(({ id }) => id), ...outcome.interrupted];
    const seedFlag = failing.length > 0 ? outcome.run.suites[0]?.seed?.flag : undefined;

    const earlier = this.read() ?? [];
    const suites = earlier.some(isSameWay)
      ? earlier
      : [...earlier, { framework: suite.runner.name, home: suite.home, step: suite.step, way, ids: [] }];
    const updated = suites.map((each: FailedSuite) => {
      if (!isSameSuite(each)) return each;
      const kept = each.ids.filter((id) => !isSettled(id, isSameWay(each)));
      if (!isSameWay(each)) return { ...each, ids: kept };
      return { ...each, seedFlag: seedFlag ?? each.seedFlag, ids: [...new Set([...kept, ...failing])] };
    });
    writeOrForget(this.path, [JSON.stringify(updated.filter(({ ids }) => ids.length > 0))]);
  }

  /**
   * Whether a run has the last word on an earlier failure: the test ran, or is known to be gone. A test that a skip,
   * an `.only` or a filter left out is neither. One from a run with other options may exist only under those.
   */
  private settledBy(suite: Suite, options: RunOptions, { run, missing, complete }: SuiteRun) {
    const idsOf = (skipped: boolean): string[] =>
      run.tests.flatMap(({ id, outcome }) => ((outcome === "skipped") === skipped ? id : []));
    const [ran, skipped] = [idsOf(false), idsOf(true)];
    const exact = new Set(ran);
    const asked = suite.targets.flatMap(({ path, names }) =>
      (names ?? [undefined]).map((name) => joinId(this.workspace.relative(path), name)),
    );
    const unfiltered = complete && !NARROWING.some((name) => options[name]);

    return (id: string, isSameWay: boolean): boolean => {
      if (exact.has(id) || (isSameWay && missing.includes(id))) return true;
      if (!unfiltered || (asked.length > 0 && !asked.some((outer) => isWithin(id, outer)))) return false;
      const isLeftOut = run.counts.deselected > 0;
      // The id of a file or suite that failed to load or set up is never a test's, so it goes when tests in it have run.
      if (ran.some((each) => isWithin(each, id))) return isSameWay || !isLeftOut;
      const isSkipped = skipped.some((each) => isWithin(each, id) || isWithin(id, each));
      return isSameWay && !isLeftOut && !isSkipped;
    };
  }
}
