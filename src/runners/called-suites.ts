// The suites of the packages whose test scripts another package calls.
import { innerPackages } from "../project/folders.ts";
import { isNodePackage, workspacePackages } from "../project/node-package.ts";
import { isInside } from "../system/files.ts";
import { type HomeFinder, holdsTests } from "./homes.ts";
import type { PackageScript, Suite } from "./runner.ts";

export type Found = Omit<Suite, "targets">;

/** A package in `folder` that a test script calls runs as it is called, whatever Assay would have made of it. */
export function withCalledScripts(
  discovered: Found[],
  folder: string,
  scripts: readonly PackageScript[],
  finder: HomeFinder,
): Found[] {
  const steps = finder.stepsOf(scripts);
  const called = [...new Set(steps.map(({ step }) => step.folder))];
  const whatIsLeft = (found: Found): Found[] => {
    const { runner, home, step } = found;
    if (!runner.steps) return [found];
    if (called.includes(step?.folder ?? home)) return [];
    const except = called.filter((each) => isInside(each, home));
    if (step || except.length === 0) return [found];
    // A config above the packages is often only there for them to share.
    const top = isInside(home, folder) ? home : folder;
    const packages = [top, ...workspacePackages(top), ...innerPackages(top, isNodePackage)];
    return packages.some((each) => !except.includes(each) && holdsTests(runner, each)) ? [{ ...found, except }] : [];
  };
  return [...discovered.flatMap(whatIsLeft), ...steps.map(({ runner, step }) => ({ runner, home: step.home, step }))];
}
