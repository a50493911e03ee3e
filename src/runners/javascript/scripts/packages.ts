// The test scripts of a folder's packages: those that call one another, and what a run has left out of them.

import { join } from "node:path";
import { groupBy } from "../../../model/group-by.ts";
import { cut, some } from "../../../model/text.ts";
import type { Folder } from "../../../project/folder.ts";
import { managerName } from "../../../project/node-package.ts";
import type { Project } from "../../../project/project.ts";
import { commandName } from "../../../project/scripts/commands.ts";
import { callsTestsOutside } from "../../../project/scripts/delegation.ts";
import {
  acts,
  isCheckingScript,
  purposeOf,
  startsSuite,
  testsCalledBy,
} from "../../../project/scripts/known-commands.ts";
import type { PackageScript } from "../../../project/scripts/statements.ts";
import {
  type Call,
  programsIn,
  readCall,
  type ScriptCommand,
  type Statement,
  statementsIn,
} from "../../../project/scripts/statements.ts";
import { nodeWorkspaces } from "../../../project/workspaces.ts";
import { isInside } from "../../../system/files.ts";
import type { SuiteScope } from "../../job.ts";
import type { Runner } from "../../runner.ts";
import { plainPytestIn } from "./pytest.ts";
import { inPlaceOfScript, passedOverScripts, testScriptOf } from "./test-script.ts";

const MOST_NAMED = 4;

export const ownScript = (folder: Folder): PackageScript => ({ folder: folder.path, name: testScriptOf(folder) });

export const callOf = ({ folder, name, ...given }: PackageScript, project: Project): Call =>
  readCall(project.folder(folder), name, given);

type Located = Pick<SuiteScope, "folder" | "step">;

/** The folder, its workspaces, and the packages in it that hold one of these suites, the outermost first. */
function packagesIn(top: Folder, suites: readonly Located[]): Folder[] {
  const owners = suites.map(({ folder, step }) => folder.at(step?.folder ?? "."));
  const inner = [...nodeWorkspaces(top), ...owners.filter(({ path }) => isInside(path, top.path))];
  const all = new Set([top, ...inner.flatMap((each) => each.upwards(top.path).reverse())]);
  return [...all].filter((each) => each.isNodePackage);
}

/**
 * The packages whose test scripts may lead to a path, the outermost first. If `scope`, the tool's `path` argument, is
 * a package, those above it are left out.
 */
export function callersOf(path: string, scope: string | undefined, project: Project): Folder[] {
  const isStart = scope && isInside(path, scope) && project.folder(scope).isNodePackage;
  const above = project.folder(path).upwards(isStart ? scope : (project.areaOf(path) ?? path));
  return above.filter((each) => each.isNodePackage).reverse();
}

/** The scripts in a folder that are called from `callers`, or from the packages in it. */
export const calledScripts = (
  top: Folder,
  suites: readonly Located[],
  callers: readonly Folder[] = [],
): PackageScript[] =>
  scriptsCalledFrom([...new Set([...callers, ...packagesIn(top, suites)])]).filter(({ folder }) =>
    isInside(folder, top.path),
  );

/** The scripts that the test scripts of these packages call in others, directly or not. */
export function scriptsCalledFrom(packages: readonly Folder[]): PackageScript[] {
  const called: PackageScript[] = [];
  for (const caller of packages) {
    const calledFrom = (script: PackageScript): PackageScript[] =>
      programsIn(callOf(script, caller.project))
        .flatMap(testsCalledBy)
        .flatMap((each) => [{ ...each, caller: caller.path }, ...calledFrom(each)]);
    if (!called.some(({ folder }) => folder === caller.path))
      called.push(...caller.memo(scriptsCalledFrom, () => calledFrom(ownScript(caller))));
  }
  return called;
}

type Ran = Located & { runner: Pick<Runner, "name" | "language"> };

/** Names what the test scripts in a folder would run, where no suite in `ran` had that script around it. */
export function notRunIn(top: Folder, ran: readonly Ran[]): string | undefined {
  const { project } = top;
  const called = calledScripts(top, ran, callersOf(top.path, top.path, project));
  const uncalled = packagesIn(top, ran).filter(({ path }) => !called.some(({ folder }) => folder === path));
  const leftOut = [
    ...[...uncalled.map(ownScript), ...called].flatMap((script) => {
      const hasRun = ran.some((suite) => runsWithin(suite, script));
      return (hasRun ? plainPytestIn : workIn)(callOf(script, project))
        .map(({ text, commands }) => ({ text, commands, folder: join(script.folder, commands[0]?.folder ?? ".") }))
        .filter((statement) => !ran.some((suite) => isStartedBy(suite, statement)));
    }),
    ...uncalled.flatMap((each) =>
      passedOverScripts(each)
        .filter((name) => !isCheckingScript(name) && doesAnything(readCall(each, name)))
        .map((name) => ({ text: `${managerName(each)} run ${name}`, folder: each.path })),
    ),
  ];
  const parts = [...groupBy(leftOut, ({ text }) => cut(text, 60))].map(([text, alike]) => {
    const paths = [...new Set(alike.map((each) => project.relative(each.folder)))];
    return paths.join() === "." ? text : `${text} (in ${some(paths, 2)})`;
  });
  return parts.length > 0 ? `Not run from the test scripts: ${some(parts, MOST_NAMED)}` : undefined;
}

function runsWithin({ runner, folder, step }: Ran, script: PackageScript): boolean {
  if (runner.language.name !== "javascript") return false;
  if (step?.called?.caller === script.folder) return true;
  if (step)
    return step.folder === script.folder && (step.called ?? ownScript(folder.at(step.folder))).name === script.name;
  return folder.path === script.folder && Boolean(inPlaceOfScript(folder));
}

/** For runners that Assay finds by their config, as with `"test": "uv run pytest"`. */
const isStartedBy = (suite: Ran, { commands, folder }: { commands: ScriptCommand[]; folder: string }): boolean =>
  isInside(suite.folder.path, folder) &&
  commands.some(({ words }) => words.some((word) => commandName(word) === suite.runner.name));

const doesAnything = (call: Call): boolean => programsIn(call).some(startsSuite) || workIn(call).length > 0;

/** The statements that are neither a suite nor a check. */
function workIn(call: Call): Statement[] {
  return statementsIn(call, isCheckingScript).filter((statement) => {
    const { commands } = statement;
    // That script is run, or named, as part of its own package.
    if (commands.some(callsTestsOutside)) return false;
    const isWork = ["other tests", "unknown"].includes(purposeOf(statement));
    return isWork && acts(commands) && commands[0]?.words[0] !== "exit";
  });
}
