import { relative, resolve } from "node:path";
import { isWithin, splitId } from "../model/ids.ts";
import { Refusal } from "../model/refusal.ts";
import { workspacePackages } from "../project/node-package.ts";
import { refuseUnknown, settingsIn } from "../project/settings.ts";
import type { Workspace } from "../project/workspace.ts";
import { isFolder, isInside, upwards } from "../system/files.ts";
import { type Home, HomeFinder, holdsTests, type ScriptedStep } from "./homes.ts";
import { calledScripts } from "./javascript/package-scripts.ts";
import { RUNNERS } from "./registry.ts";
import type { Runner, ScriptStep, Suite, Target } from "./runner.ts";
import { whyNoRunner } from "./unsupported.ts";

type Found = Omit<Suite, "targets">;

/** Which runners, started in which folders, cover the targets. */
export function findSuites(targets: readonly Target[], framework: string | undefined, workspace: Workspace): Suite[] {
  const chosenIn = (folder: string): Runner[] => (framework ? [] : runnersSetIn(folder, workspace));
  const finderOf = (runners: readonly Runner[]): HomeFinder => new HomeFinder(runners, workspace, chosenIn);
  const usual = finderOf(RUNNERS.filter(({ name }) => !framework || name === framework));
  const suites = new Map<string, Suite>();
  for (const target of targets) {
    const chosen = chosenIn(target.path);
    const finder = chosen.length > 0 ? finderOf(chosen) : usual;
    const discovered = finder
      .homesOf(target.path, Boolean(framework))
      .flatMap((found) =>
        commandsFor(finder.stepsAt(found), found, target.path).map(
          ({ runner, step }): Found => ({ runner, step, home: step?.home ?? found.home, inner: found.inner }),
        ),
      );
    const all = isFolder(target.path) ? withCalledScripts(discovered, target.path, finder) : discovered;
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
      const key = JSON.stringify([runner.name, home, step?.index, step?.signature]);
      const suite = suites.get(key) ?? { ...found, targets: [] };
      if (step?.shared) suite.step = step;
      suite.targets.push(isInside(home, target.path) ? { path: home } : target);
      suites.set(key, suite);
    }
  }
  return [...suites.values()].map((suite) => ({ ...suite, targets: withoutOverlap(suite.targets, suite.home) }));
}

/** A package that a test script calls runs as it is called, whatever Assay would have made of it. */
function withCalledScripts(discovered: Found[], folder: string, finder: HomeFinder): Found[] {
  const steps = calledScripts(folder, discovered).flatMap((script) => finder.stepsOf(script));
  const called = steps.map(({ runner, step }): Found => {
    // The runner's name is enough for its only command.
    const isAlone = steps.filter((each) => each.runner === runner && each.step.home === step.home).length === 1;
    return { runner, home: step.home, step: isAlone ? { ...step, command: undefined } : step };
  });
  if (called.length === 0) return discovered;
  const isCalled = (path: string): boolean => steps.some(({ step }) => step.folder === path);
  const isNeeded = ({ runner, home, step }: Found): boolean => {
    if (!runner.steps) return true;
    if (step || home !== folder) return !isCalled(step?.folder ?? home);
    // A config at the top is often only there for the packages to share.
    return [home, ...workspacePackages(home)].some((each) => !isCalled(each) && holdsTests(runner, each));
  };
  return [...discovered.filter(isNeeded), ...called];
}

function runnersSetIn(folder: string, workspace: Workspace): Runner[] {
  const names = RUNNERS.map(({ name }) => name);
  return settingsIn(folder, workspace).flatMap((set) => {
    if (set.framework) refuseUnknown(set.framework, names, "framework", set);
    return RUNNERS.filter(({ name }) => name === set.framework);
  });
}

/** A test script may start several runners, or one several times. A path goes to every command that may run it. */
function commandsFor(
  steps: ScriptedStep[],
  { runner, home }: Home,
  path: string,
): { runner: Runner; step?: ScriptStep }[] {
  if (!steps.some((each) => each.runner === runner)) return [{ runner }];
  if (isInside(home, path) || steps.length === 1) return steps;
  const overlaps = (other: string): boolean => isInside(path, other) || isInside(other, path);
  const mayRun = ({ step: { home, limits } }: ScriptedStep): boolean =>
    limits ? limits.some((each) => overlaps(each) || path.includes(relative(home, each))) : overlaps(home);
  const chosen = steps.some(mayRun) ? steps.filter(mayRun) : steps;
  return chosen.map((each) => ({ ...each, step: { ...each.step, shared: chosen.length > 1 } }));
}

/**
 * Whether an outer suite with the same runner has run an inner package's tests. Where the package's script starts that
 * runner several times, a command with arguments or variables of its own never counts as run.
 */
export function isCovered(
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
