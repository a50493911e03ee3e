import { relative } from "node:path";
import { Refusal } from "../model/refusal.ts";
import { asWords } from "../model/text.ts";
import type { Folder } from "../project/folder.ts";
import type { Project } from "../project/project.ts";
import { refuseUnknown, settingsIn } from "../project/settings.ts";
import { nodeWorkspaces } from "../project/workspaces.ts";
import { calledScripts, callersOf, ownScript, scriptsCalledFrom } from "../runners/javascript/scripts/packages.ts";
import type { Target } from "../runners/job.ts";
import { RUNNERS } from "../runners/registry.ts";
import { whyNoRunner } from "../runners/unsupported.ts";
import { isFolder, isInside } from "../system/files.ts";
import type { Place } from "../trees/tree.ts";
import { type Candidate, detect, holdsTests, PackageFinder, type ScriptedStep, withRunner } from "./packages.ts";
import type { AnyRunner, Suite } from "./suite.ts";
import { withoutOverlap } from "./targets.ts";

type Found = Omit<Suite, "targets"> & { only?: string[] };

export interface SuiteSearch extends Omit<Place, "folder"> {
  framework?: string;
  interpreter?: string;
  /** The call's `path`. */
  scope?: string;
}

/** Which runners, started in which folders, cover the targets. */
export async function findSuites(targets: readonly Target[], search: SuiteSearch): Promise<Suite[]> {
  const { framework, scope } = search;
  const { project } = search.tree;
  const callers = [...new Set(targets.flatMap(({ path }) => callersOf(path, scope, project)))];
  const called = scriptsCalledFrom(callers);
  const chosenIn = (folder: Folder): AnyRunner[] => (framework ? [] : runnersSetIn(folder));
  const finderOf = (runners: readonly AnyRunner[]): PackageFinder =>
    new PackageFinder(runners, project, chosenIn, called);
  const usual = finderOf(RUNNERS.filter(({ name }) => !framework || name === framework));
  const suites = new Map<string, Suite>();
  for (const target of targets) {
    const asFolder = project.folder(target.path);
    const chosen = chosenIn(asFolder);
    const finder = chosen.length > 0 ? finderOf(chosen) : usual;
    const discovered: Found[] = [];
    for (const found of finder.packagesOf(target.path, Boolean(framework))) {
      const taken = await takenOver(found, target.path, finder, search);
      discovered.push(...(taken ?? suitesAt(found, target.path, finder)));
    }
    const calledInside = isFolder(target.path) ? calledScripts(asFolder, discovered, callers) : [];
    const all = withCalledScripts(discovered, asFolder, finder.stepsOf(calledInside));
    if (all.length === 0) throw noRunnerFor(target.path, project);
    for (const { only, ...found } of all) {
      const { runner, folder, step } = found;
      const key = JSON.stringify([runner.name, folder.path, step?.index, step?.signature, found.isFallback]);
      const suite = suites.get(key) ?? { ...found, targets: [] };
      if (step?.shared) suite.step = step;
      const whole = isInside(folder.path, target.path) ? { path: folder.path } : target;
      suite.targets.push(...(only?.map((path) => ({ path, names: target.names })) ?? [whole]));
      suites.set(key, suite);
    }
  }
  return [...suites.values()]
    .map((suite) => ({ ...suite, targets: withoutOverlap(suite.targets, suite.folder.path) }))
    .sort((a, b) => Number(a.isFallback ?? false) - Number(b.isFallback ?? false));
}

function noRunnerFor(path: string, project: Project): Refusal {
  const names = RUNNERS.map(({ name }) => name).join(", ");
  const advice = `To choose one, give framework (${names}) as an argument or a setting.`;
  return new Refusal(
    asWords([`No test runner was found for "${project.relative(path)}".`, whyNoRunner(path, project), advice]),
  );
}

function runnersSetIn(folder: Folder): AnyRunner[] {
  const names = RUNNERS.map(({ name }) => name);
  return settingsIn(folder).flatMap((set) => {
    if (set.framework) refuseUnknown(set.framework, names, "framework", set);
    return RUNNERS.filter(({ name }) => name === set.framework);
  });
}

/** The suites for a path, if a closer look gives its package to a runner of the language. */
async function takenOver(
  found: Candidate,
  path: string,
  finder: PackageFinder,
  search: SuiteSearch,
): Promise<Found[] | undefined> {
  const { folder, inner } = found;
  for (const runner of finder.runnersFor(found)) {
    const { takesOver } = detect(runner, folder);
    const taken = await folder.memo(takesOver, () => takesOver?.({ ...search, folder }, search.interpreter));
    if (!taken) continue;
    const { reason, except, only, steps } = taken;
    const suitesFor = (each: AnyRunner, files: string[]): Found[] => {
      const within = files.filter((file) => isInside(file, path));
      return within.length > 0 ? [{ runner: each, folder, inner, only: within }] : [];
    };
    const commands = commandsFor(withRunner(runner, steps), folder, path);
    const whole = (commands.length > 0 ? commands : [{ runner }]).map((each) => ({ ...each, folder, inner, reason }));
    if (runner === found.runner) return whole;
    if (only)
      return [...(only.includes(path) ? [] : [{ runner: found.runner, folder, inner }]), ...suitesFor(runner, only)];
    const own = except?.includes(path) ? [] : whole.map((each) => ({ ...each, except }));
    return [...own, ...suitesFor(found.runner, except ?? [])];
  }
  return undefined;
}

/** A package in `top` that a test script calls runs as it is called, whatever Assay would have made of it. */
function withCalledScripts(discovered: Found[], top: Folder, steps: readonly ScriptedStep[]): Found[] {
  const called = [...new Set(steps.map(({ step }) => step.folder))];
  const whatIsLeft = (found: Found): Found[] => {
    const { runner, folder, step } = found;
    if (!detect(runner, folder).steps) return [found];
    if (called.includes(step?.folder ?? folder.path)) return [];
    const except = called.filter((each) => isInside(each, folder.path));
    if (step || except.length === 0) return [found];
    // A config above the packages is often only there for them to share.
    const start = isInside(folder.path, top.path) ? folder : top;
    const packages = [start, ...nodeWorkspaces(start), ...start.innerPackages((each) => each.isNodePackage)];
    return packages.some((each) => holdsTests(runner.language, each, except)) ? [{ ...found, except }] : [];
  };
  return [
    ...discovered.flatMap(whatIsLeft),
    ...steps.map(({ runner, step }) => ({ runner, folder: top.at(step.cwd), step })),
  ];
}

/** A package runs as the scripts around it call it. Its own test script takes the tests that those leave out. */
function suitesAt({ runner, folder, inner }: Candidate, path: string, finder: PackageFinder): Found[] {
  const [own, called] = [finder.stepsAt(folder), finder.calledAt(folder)];
  if (![...own, ...called].some((each) => each.runner === runner)) return [{ runner, folder, inner }];
  const suiteOf = ({ runner, step }: ScriptedStep): Found => ({ runner, step, folder: folder.at(step.cwd), inner });
  if (called.length === 0) return commandsFor(own, folder, path).map(suiteOf);
  const { name } = ownScript(folder);
  if (own.length === 0 || called.some(({ step }) => step.called?.name === name))
    return commandsFor(called, folder, path).map(suiteOf);
  return [
    ...called.filter((each) => mayRun(each, path)).map((each) => suiteOf(withShared(each, true))),
    ...commandsFor(own, folder, path).map((each) => ({ ...suiteOf(each), isFallback: true })),
  ];
}

/** A test script may start several runners, or one several times. A path goes to every command that may run it. */
function commandsFor(steps: ScriptedStep[], folder: Folder, path: string): ScriptedStep[] {
  if (isInside(folder.path, path) || steps.length === 1) return steps;
  const likely = steps.filter((each) => mayRun(each, path));
  const chosen = likely.length > 0 ? likely : steps;
  return chosen.map((each) => withShared(each, chosen.length > 1));
}

const withShared = ({ runner, step }: ScriptedStep, shared: boolean): ScriptedStep => ({
  runner,
  step: { ...step, shared },
});

function mayRun({ step: { cwd, limits } }: ScriptedStep, path: string): boolean {
  const overlaps = (other: string): boolean => isInside(path, other) || isInside(other, path);
  return limits ? limits.some((each) => overlaps(each) || path.includes(relative(cwd, each))) : overlaps(cwd);
}
