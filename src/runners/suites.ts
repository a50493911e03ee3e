import { relative, resolve } from "node:path";
import { isWithin, splitId } from "../model/ids.ts";
import { Refusal } from "../model/refusal.ts";
import { refuseUnknown, settingsIn } from "../project/settings.ts";
import type { Workspace } from "../project/workspace.ts";
import { isFolder, isInside, upwards } from "../system/files.ts";
import { type Found, withCalledScripts } from "./called-suites.ts";
import { type Home, HomeFinder, type ScriptedStep } from "./homes.ts";
import { calledScripts, callersOf, scriptsCalledFrom } from "./javascript/package-scripts.ts";
import { RUNNERS } from "./registry.ts";
import type { Runner, ScriptStep, Suite, Target } from "./runner.ts";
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
      .flatMap((found) =>
        commandsFor(finder.stepsAt(found), found, target.path).map(
          ({ runner, step }): Found => ({ runner, step, home: step?.home ?? found.home, inner: found.inner }),
        ),
      );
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
      const key = JSON.stringify([runner.name, home, step?.index, step?.signature]);
      const suite = suites.get(key) ?? { ...found, targets: [] };
      if (step?.shared) suite.step = step;
      suite.targets.push(isInside(home, target.path) ? { path: home } : target);
      suites.set(key, suite);
    }
  }
  return [...suites.values()].map((suite) => ({ ...suite, targets: withoutOverlap(suite.targets, suite.home) }));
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
