import { relative, resolve } from "node:path";
import { isWithin, splitId } from "../model/ids.ts";
import { Refusal } from "../model/refusal.ts";
import { refuseUnknown, settingsIn } from "../project/settings.ts";
import type { Workspace } from "../project/workspace.ts";
import { isFolder, isInside, realPath, upwards } from "../system/files.ts";
import { type Found, withCalledScripts } from "./called-suites.ts";
import { type Home, HomeFinder, type ScriptedStep } from "./homes.ts";
import { calledScripts, callersOf, ownScript, scriptsCalledFrom } from "./javascript/package-scripts.ts";
import { RUNNERS } from "./registry.ts";
import type { Runner, Suite, Target } from "./runner.ts";
import { whyNoRunner } from "./unsupported.ts";

/** Which runners, started in which folders, cover the targets. `scope` is the call's `path`. */
export function findSuites(
  targets: readonly Target[],
  { framework, scope }: { framework?: string; scope?: string },
  workspace: Workspace,
): Suite[] {
  const callers = [...new Set(targets.flatMap(({ path }) => callersOf(path, scope, workspace)))];
  const called = scriptsCalledFrom(callers);
  const chosenIn = (folder: string): Runner[] => (framework ? [] : runnersSetIn(folder, workspace));
  const finderOf = (runners: readonly Runner[]): HomeFinder => new HomeFinder(runners, workspace, chosenIn, called);
  const usual = finderOf(RUNNERS.filter(({ name }) => !framework || name === framework));
  const suites = new Map<string, Suite>();
  for (const target of targets) {
    const chosen = chosenIn(target.path);
    const finder = chosen.length > 0 ? finderOf(chosen) : usual;
    const discovered = finder
      .homesOf(target.path, Boolean(framework))
      .flatMap((found) => suitesAt(found, target.path, finder));
    const calledInside = isFolder(target.path) ? calledScripts(target.path, discovered, callers) : [];
    const all = withCalledScripts(discovered, target.path, calledInside, finder);
    if (all.length === 0) {
      const names = RUNNERS.map(({ name }) => name).join(", ");
      const lines = [
        `No test runner was found for "${workspace.relative(target.path)}".`,
        whyNoRunner(target.path, workspace),
        `To choose one, give framework (${names}) as an argument or a setting.`,
      ];
      throw new Refusal(lines.filter(Boolean).join(" "));
    }
    for (const found of all) {
      const { runner, home, step } = found;
      const key = JSON.stringify([runner.name, home, step?.index, step?.signature, found.isFallback]);
      const suite = suites.get(key) ?? { ...found, targets: [] };
      if (step?.shared) suite.step = step;
      suite.targets.push(isInside(home, target.path) ? { path: home } : target);
      suites.set(key, suite);
    }
  }
  return [...suites.values()]
    .map((suite) => ({ ...suite, targets: withoutOverlap(suite.targets, suite.home) }))
    .sort((a, b) => Number(a.isFallback ?? false) - Number(b.isFallback ?? false));
}

function runnersSetIn(folder: string, workspace: Workspace): Runner[] {
  const names = RUNNERS.map(({ name }) => name);
  return settingsIn(folder, workspace).flatMap((set) => {
    if (set.framework) refuseUnknown(set.framework, names, "framework", set);
    return RUNNERS.filter(({ name }) => name === set.framework);
  });
}

/** A package runs as the scripts around it call it. Its own test script takes the tests that those leave out. */
function suitesAt(found: Home, path: string, finder: HomeFinder): Found[] {
  const { runner, home, inner } = found;
  const [own, called] = [finder.stepsAt(home), finder.calledAt(home)];
  if (![...own, ...called].some((each) => each.runner === runner)) return [{ runner, home, inner }];
  const suiteOf = ({ runner, step }: ScriptedStep): Found => ({ runner, step, home: step.home, inner });
  if (called.length === 0) return commandsFor(own, home, path).map(suiteOf);
  const { name } = ownScript(home);
  if (own.length === 0 || called.some(({ step }) => step.called?.name === name))
    return commandsFor(called, home, path).map(suiteOf);
  return [
    ...called.filter((each) => mayRun(each, path)).map((each) => suiteOf(withShared(each, true))),
    ...commandsFor(own, home, path).map((each) => ({ ...suiteOf(each), isFallback: true })),
  ];
}

/** A test script may start several runners, or one several times. A path goes to every command that may run it. */
function commandsFor(steps: ScriptedStep[], home: string, path: string): ScriptedStep[] {
  if (isInside(home, path) || steps.length === 1) return steps;
  const likely = steps.filter((each) => mayRun(each, path));
  const chosen = likely.length > 0 ? likely : steps;
  return chosen.map((each) => withShared(each, chosen.length > 1));
}

const withShared = ({ runner, step }: ScriptedStep, shared: boolean): ScriptedStep => ({
  runner,
  step: { ...step, shared },
});

function mayRun({ step: { home, limits } }: ScriptedStep, path: string): boolean {
  const overlaps = (other: string): boolean => isInside(path, other) || isInside(other, path);
  return limits ? limits.some((each) => overlaps(each) || path.includes(relative(home, each))) : overlaps(home);
}

/** What is left of a suite after those that have run, which `reached` these files. */
export function stillDue(
  suite: Suite,
  reached: ReadonlyMap<Suite, readonly string[]>,
  workspace: Workspace,
): Suite | undefined {
  if (!suite.isFallback) return isCovered(suite, reached, workspace) ? undefined : suite;
  const files = [...reached].flatMap(([{ isFallback }, each]) => (isFallback ? [] : each));
  const targets = suite.targets.filter(({ path }) => {
    const wanted = workspace.relative(realPath(path));
    return !files.some((file) => isWithin(file, wanted));
  });
  return targets.length > 0 ? { ...suite, targets } : undefined;
}

/**
 * Whether an outer suite with the same runner has run an inner package's tests. Where the package's script starts that
 * runner several times, a command with arguments or variables of its own never counts as run.
 */
function isCovered(
  { inner, runner, home, step }: Suite,
  reached: ReadonlyMap<Suite, readonly string[]>,
  workspace: Workspace,
): boolean {
  if (!inner || (step?.command && !step.isPlain)) return false;
  const folder = workspace.relative(home);
  return [...reached].some(
    ([outer, files]) =>
      outer.runner === runner && !isInside(outer.home, home) && files.some((file) => isWithin(file, folder)),
  );
}

export function withoutOverlap(targets: readonly Target[], home: string): Target[] {
  const whole = new Set(targets.filter((target) => !target.names).map((target) => target.path));
  // Naming the home folder would override the runner's own idea of where its tests are.
  if (whole.has(home)) return [];
  const byPath = new Map<string, Target>();
  for (const target of targets) {
    const enclosing = upwards(target.path, home).slice(target.names ? 0 : 1);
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
