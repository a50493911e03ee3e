import { Refusal } from "../model/refusal.ts";
import type { Workspace } from "../project/workspace.ts";
import { isInside, upwards } from "../system/files.ts";
import { HomeFinder } from "./homes.ts";
import { RUNNERS } from "./registry.ts";
import type { Suite, Target } from "./runner.ts";

/** Which runners, started in which folders, cover the targets. */
export function findSuites(targets: readonly Target[], framework: string | undefined, workspace: Workspace): Suite[] {
  const finder = new HomeFinder(
    RUNNERS.filter(({ name }) => !framework || name === framework),
    workspace,
  );
  const suites = new Map<string, Suite>();
  for (const target of targets) {
    const homes = finder.homesOf(target.path, Boolean(framework));
    if (homes.length === 0) {
      const names = RUNNERS.map(({ name }) => name).join(", ");
      throw new Refusal(
        `No test runner was found for "${workspace.relative(target.path)}". Pass framework (${names}).`,
      );
    }
    for (const { runner, home, inner } of homes) {
      const key = `${runner.name} ${home}`;
      const suite = suites.get(key) ?? { runner, home, inner, targets: [] };
      suite.targets.push(isInside(home, target.path) ? { path: home } : target);
      suites.set(key, suite);
    }
  }
  return [...suites.values()].map((suite) => ({ ...suite, targets: withoutOverlap(suite.targets, suite.home) }));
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
