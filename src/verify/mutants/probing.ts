// Runs the tests once with probes on the changed lines, to see that they pass and which of them reach what.

import { resolve } from "node:path";
import { type ProbeLine, TYPES_SKIPPED } from "../../../protocol/mutants.ts";
import { splitId } from "../../model/ids.ts";
import { ANY_PROBE, type Hits, hitsIn, type Probed, probedFiles, Reach } from "../../model/mutants/reach.ts";
import type { TestRun } from "../../model/results.ts";
import { hasResults } from "../../model/status.ts";
import { RUNNERS } from "../../runners/registry.ts";
import { isFile } from "../../system/files.ts";
import { failingAtBase } from "./at-base.ts";
import { isMarker, isTypeScript, markerOf, probedText, UNMUTATED, withoutOutcome } from "./versions.ts";
import type { Workspace } from "./workspace.ts";

const PROBED = "probed";

export interface Probing {
  files: Probed;
  /** Tests that fail at the base too and do not run the change, or that fail whenever the source's text changes. */
  setAside: string[];
  /** The source files that were loaded. */
  loaded: string[];
  /** What the run took apart from its tests. */
  startSeconds: number;
  frameworks: string[];
  /** The tests pass without their compiler checking types. */
  skipsTypes: boolean;
  /** The test script ran commands before the runner. */
  hasBuilt: boolean;
}

/** The tests do not pass without a mutant. */
export class TestsFail extends Error {
  constructor(readonly run: TestRun) {
    super("the tests fail without a mutant");
  }
}

const passedIn = (run: TestRun): TestRun["tests"] => {
  const failed = new Set(run.failures.map(({ id }) => id));
  return run.tests.filter(({ id, outcome }) => outcome !== "skipped" && !failed.has(id));
};

const isFine = ({ status }: TestRun): boolean => status === "passed" || status === "no_tests";

/** `ids` are of files or folders. */
export async function probe(workspace: Workspace, ids: readonly string[]): Promise<Probing> {
  const { sources } = workspace.setting.change;
  const shared = new Set(sources.flatMap((each) => each.shared));
  const hitsOf = (log: ProbeLine[]): Hits =>
    hitsIn(
      log,
      (test) => workspace.idOf(test),
      (each) => shared.has(withoutOutcome(each)),
    );
  workspace.rewrite((source) => probedText(source, PROBED, workspace.log));
  const started = performance.now();
  const { run } = await workspace.run(ids);
  const inTests = run.tests.reduce((sum, each) => sum + each.seconds, 0);
  const startSeconds = Math.max(0.2, (performance.now() - started) / 1000 - inTests);
  const log = workspace.takeLog();
  const hasSkippedTypes = log.some((line) => line[2] === TYPES_SKIPPED);
  // Without the types of other files, a compiler cannot emit a `const enum` or a decorator's metadata.
  if (hasSkippedTypes && !isFine(run)) {
    workspace.skipsTypes = false;
    return probe(workspace, ids);
  }
  const hits = hitsOf(log);
  const passed = passedIn(run);
  const setAside: string[] = [];
  if (!isFine(run)) {
    const unprobed = await withoutProbes(workspace, ids, run, hits);
    const passedWithProbes = new Set(passed.map(({ id }) => id));
    for (const test of unprobed.passed.filter(({ id }) => !passedWithProbes.has(id))) {
      hits.byTest.set(test.id, new Set([ANY_PROBE, ...(hits.byTest.get(test.id) ?? [])]));
      passed.push(test);
    }
    setAside.push(...unprobed.setAside);
    log.push(...workspace.takeLog());
  }
  const fired = new Set(log.map((line) => line[2]));
  const loaded = sources.filter((source) => [PROBED, UNMUTATED].some((each) => fired.has(markerOf(source, each))));
  const frameworks = run.suites.map(({ framework }) => framework);
  const isolatesFiles = RUNNERS.every((runner) => runner.isolatesFiles || !frameworks.includes(runner.name));
  const files = probedFiles(passed, hits, isolatesFiles);
  const isChecked = hasSkippedTypes || !workspace.skipsTypes || workspace.copy.tree.hasBuilt;
  if (isChecked && isFine(run) && sources.some(isTypeScript)) await requireTypes(workspace, files);
  return {
    files,
    skipsTypes: workspace.skipsTypes,
    hasBuilt: workspace.copy.tree.hasBuilt,
    setAside,
    loaded: loaded.map(({ file }) => file),
    startSeconds,
    frameworks,
  };
}

/** With probes or a mutant, types are not checked. The change's own type errors fail the tests all the same. */
async function requireTypes(workspace: Workspace, files: Probed): Promise<void> {
  const { sources, tests } = workspace.setting.change;
  const reach = new Reach(files);
  const loading = sources.flatMap((source) => [...reach.of(markerOf(source, PROBED))].slice(0, 1));
  const changed = Object.keys(tests.stamps).filter((file) => file in files);
  const wanted = [...new Set([...changed, ...loading.map((id) => splitId(id).file)])];
  if (wanted.length === 0) return;
  workspace.rewrite(() => undefined);
  const { run } = await workspace.run(wanted, { skipsTypes: false });
  if (!isFine(run) && (run.counts.total === 0 || run.failures.some(({ phase }) => phase === "load")))
    throw new TestsFail(run);
}

/** Tells the tests that fail anyway from those that the probes made fail. */
async function withoutProbes(
  workspace: Workspace,
  ids: readonly string[],
  probed: TestRun,
  hits: Hits,
): Promise<{ passed: TestRun["tests"]; setAside: string[] }> {
  const { base, change } = workspace.setting;
  const files = [...new Set(probed.failures.map(({ file }) => file))];
  const isComplete = probed.suites.every(({ attempts }) => attempts?.[0]?.complete) && hasResults(probed.status);
  const areInTestFiles =
    isComplete && files.length > 0 && files.every((file) => isFile(resolve(base.project.root, file)));
  const toRerun = areInTestFiles ? files : ids;
  workspace.rewrite(() => undefined);
  const { run } = await workspace.run(toRerun);
  const failing = [...new Set(run.failures.map(({ id }) => id))];
  const mayConcernChange = (id: string): boolean =>
    [...(hits.byTest.get(id) ?? [])].some((each) => !isMarker(each)) ||
    (!splitId(id).name && splitId(id).file in change.tests.stamps);
  if (!isFine(run)) {
    const mayBeOld = areInTestFiles && run.status === "failed" && failing.length > 0 && !failing.some(mayConcernChange);
    const old = mayBeOld ? await failingAtBase(workspace, failing) : undefined;
    if (!old || failing.some((id) => !old.has(id))) throw new TestsFail(run);
  }
  const passedWithProbes = new Set(passedIn(probed).map(({ id }) => id));
  const fragile = passedIn(run).filter(({ id }) => !passedWithProbes.has(id));
  if (fragile.length === 0) return { passed: [], setAside: failing };
  workspace.put();
  const { run: marked } = await workspace.run(toRerun);
  const passed = passedIn(marked);
  const passing = new Set(passed.map(({ id }) => id));
  return { passed, setAside: [...failing, ...fragile.flatMap(({ id }) => (passing.has(id) ? [] : id))] };
}
