import { isWithin, joinId } from "../model/ids.ts";
import { Refusal } from "../model/refusal.ts";
import { hasResults } from "../model/status.ts";
import type { Project } from "../project/project.ts";
import type { ScriptStep } from "../runners/job.ts";
import type { RunOptions } from "../runners/options.ts";
import type { CacheEntry } from "../system/cache.ts";
import { writeProblem } from "../system/writing.ts";
import type { Suite, SuiteRun } from "./suite.ts";

const NARROWING = ["keywords", "changed_only", "testNamePattern", "filter", "shard", "project"] as const;

export interface FailedSuite {
  framework: string;
  folder: string;
  step?: ScriptStep;
  /** The options without which these tests might not exist or be selected. */
  options: RunOptions;
  /** Repeats the shuffle of the last run that failed. */
  seedFlag?: string;
  ids: string[];
}

/** Which command of which script a suite is. It outlasts an edit to the script. */
function commandOf(cwd: string, step: ScriptStep | undefined): string {
  const { folder = cwd, index = 0, called } = step ?? {};
  return JSON.stringify([cwd, folder, index, called?.name ?? "test", called?.args ?? [], called?.env ?? {}]);
}

/** The tests of a root that failed when they last ran. Running other tests in between forgets none of them. */
export class FailedTests {
  private readonly entry: CacheEntry<FailedSuite[]>;

  constructor(private readonly project: Project) {
    this.entry = project.cache.entry("last-failed", project.root);
  }

  /** Nothing if no run is on record. */
  read(): FailedSuite[] | undefined {
    const stored = this.entry.get();
    return Array.isArray(stored) ? stored : undefined;
  }

  /** A cache that cannot be written may hold the failures of an older run than the last. */
  refuseIfOutdated(): void {
    const problem = writeProblem(this.project.cache.folder("last-failed"));
    if (problem)
      throw new Refusal(`last_failed has no memory, because the cache cannot be written (${problem}). Give node_ids.`);
  }

  update(suite: Suite, options: RunOptions, outcome: SuiteRun): void {
    const { markers, interpreter, args, config, browser } = options;
    const repeated = { markers, interpreter, args, config, browser };
    const isSameSuite = (each: FailedSuite): boolean =>
      each.framework === suite.runner.name &&
      commandOf(each.folder, each.step) === commandOf(suite.folder.path, suite.step);
    const hasSameOptions = (each: FailedSuite): boolean =>
      isSameSuite(each) && JSON.stringify(each.options) === JSON.stringify(repeated);
    const isSettled = this.settledBy(suite, options, outcome);
    const failing = [...outcome.run.failures.map(({ id }) => id), ...outcome.interrupted];
    const seedFlag = failing.length > 0 ? outcome.run.suites[0]?.seed?.flag : undefined;

    const earlier = this.read() ?? [];
    const { runner, folder, step } = suite;
    const added = { framework: runner.name, folder: folder.path, step, options: repeated, ids: [] };
    const suites = earlier.some(hasSameOptions) ? earlier : [...earlier, added];
    const updated = suites.map((each: FailedSuite) => {
      if (!isSameSuite(each)) return each;
      const kept = each.ids.filter((id) => !isSettled(id, hasSameOptions(each)));
      if (!hasSameOptions(each)) return { ...each, ids: kept };
      return { ...each, seedFlag: seedFlag ?? each.seedFlag, ids: [...new Set([...kept, ...failing])] };
    });
    this.entry.set(updated.filter(({ ids }) => ids.length > 0));
  }

  /**
   * Whether a run settles an earlier failure: the test ran, or is known to be gone. A test that a skip,
   * an `.only` or a filter left out is neither. One from a run with other options may exist only under those.
   */
  private settledBy(suite: Suite, options: RunOptions, { run, missing }: SuiteRun) {
    const idsOf = (skipped: boolean): string[] =>
      run.tests.flatMap(({ id, outcome }) => ((outcome === "skipped") === skipped ? id : []));
    const [ran, skipped] = [idsOf(false), idsOf(true)];
    const exact = new Set(ran);
    const asked = suite.targets.flatMap(({ path, names }) =>
      (names ?? [undefined]).map((name) => joinId(this.project.relative(path), name)),
    );
    const [first] = run.suites[0]?.attempts ?? [];
    const unfiltered = hasResults(run.status) && first?.unrun === 0 && !NARROWING.some((name) => options[name]);

    return (id: string, hasSameOptions: boolean): boolean => {
      if (exact.has(id) || (hasSameOptions && missing.includes(id))) return true;
      if (!unfiltered || (asked.length > 0 && !asked.some((outer) => isWithin(id, outer)))) return false;
      const isLeftOut = run.counts.deselected > 0;
      // The id of a file or suite that failed to load or set up is never a test's, so it goes when tests in it have run.
      if (ran.some((each) => isWithin(each, id))) return hasSameOptions || !isLeftOut;
      const isSkipped = skipped.some((each) => isWithin(each, id) || isWithin(id, each));
      return hasSameOptions && !isLeftOut && !isSkipped;
    };
  }
}
