// The test scripts of a folder's packages: those that call one another, and what a run has left out of them.
import { join } from "node:path";
import { groupBy } from "../../model/group-by.ts";
import { cut, some } from "../../model/text.ts";
import { isNodePackage, managerName, readManifest, workspacePackages } from "../../project/node-package.ts";
import type { Workspace } from "../../project/workspace.ts";
import { isInside, upwards } from "../../system/files.ts";
import type { PackageScript, Suite } from "../runner.ts";
import { callsTestsOutside } from "./delegation.ts";
import { acts, isCheckingScript, purposeOf, startsSuite, testsCalledBy } from "./known-commands.ts";
import { commandName } from "./script-commands.ts";
import {
  type Call,
  programsIn,
  readCall,
  type ScriptCommand,
  type Statement,
  statementsIn,
} from "./script-statements.ts";
import { plainPytestIn } from "./scripted-pytest.ts";
import { inPlaceOfScript, passedOverScripts, testScriptOf } from "./test-script.ts";

const MOST_NAMED = 4;

export const ownScript = (folder: string): PackageScript => ({ folder, name: testScriptOf(readManifest(folder)) });

export const callOf = ({ folder, name, ...given }: PackageScript): Call => readCall(readManifest(folder), name, given);

/** The folder, its workspaces, and the packages in it that hold one of these suites, the outermost first. */
function packagesIn(folder: string, suites: readonly Pick<Suite, "home" | "step">[]): string[] {
  const homes = suites.map(({ home, step }) => step?.folder ?? home).filter((each) => isInside(each, folder));
  const inner = [...workspacePackages(folder), ...homes].flatMap((each) => upwards(each, folder).reverse());
  return [...new Set([folder, ...inner])].filter(isNodePackage);
}

/**
 * The packages whose test scripts may lead to a path, the outermost first. If `scope`, the tool's `path` argument, is
 * a package, those above it are left out.
 */
export function callersOf(path: string, scope: string | undefined, workspace: Workspace): string[] {
  const start = scope && isInside(path, scope) && isNodePackage(scope) ? scope : (workspace.areaOf(path) ?? path);
  return upwards(path, start).filter(isNodePackage).reverse();
}

/** The scripts in a folder that are called from `callers`, or from the packages in it. */
export const calledScripts = (
  folder: string,
  suites: readonly Pick<Suite, "home" | "step">[],
  callers: readonly string[] = [],
): PackageScript[] =>
  scriptsCalledFrom([...new Set([...callers, ...packagesIn(folder, suites)])]).filter((script) =>
    isInside(script.folder, folder),
  );

/** The scripts that the test scripts of these packages call in others, directly or not. */
export function scriptsCalledFrom(packages: readonly string[]): PackageScript[] {
  const calledFrom = (script: PackageScript): PackageScript[] =>
    programsIn(callOf(script))
      .flatMap((command) => testsCalledBy(command, script.folder))
      .flatMap((called) => [called, ...calledFrom(called)]);
  const called: PackageScript[] = [];
  for (const caller of packages) {
    if (called.some(({ folder }) => folder === caller)) continue;
    called.push(...calledFrom(ownScript(caller)).map((script) => ({ ...script, caller })));
  }
  return called;
}

/** Names what the test scripts in a folder would run, where no suite in `ran` had that script around it. */
export function notRunIn(folder: string, ran: readonly Suite[], workspace: Workspace): string | undefined {
  const called = calledScripts(folder, ran, callersOf(folder, folder, workspace));
  const uncalled = packagesIn(folder, ran).filter((each) => !called.some((script) => script.folder === each));
  const leftOut = [
    ...[...uncalled.map(ownScript), ...called].flatMap((script) => {
      const hasRun = ran.some((suite) => runsWithin(suite, script));
      return (hasRun ? plainPytestIn : workIn)(callOf(script), script.folder)
        .map(({ text, commands }) => ({ text, commands, folder: join(script.folder, commands[0]?.folder ?? ".") }))
        .filter((statement) => !ran.some((suite) => isStartedBy(suite, statement)));
    }),
    ...uncalled.flatMap((each) =>
      passedOverScripts(readManifest(each))
        .filter((name) => doesAnything({ folder: each, name }))
        .map((name) => ({ text: `${managerName(each)} run ${name}`, folder: each })),
    ),
  ];
  const parts = [...groupBy(leftOut, ({ text }) => cut(text, 60))].map(([text, alike]) => {
    const paths = [...new Set(alike.map((each) => workspace.relative(each.folder)))];
    return paths.join() === "." ? text : `${text} (in ${some(paths, 2)})`;
  });
  return parts.length > 0 ? `Not run from the test scripts: ${some(parts, MOST_NAMED)}` : undefined;
}

function runsWithin({ runner, home, step }: Suite, { folder, name }: PackageScript): boolean {
  if (step?.called?.caller === folder) return true;
  if (step) return step.folder === folder && (step.called ?? ownScript(folder)).name === name;
  return runner.language === "javascript" && home === folder && Boolean(inPlaceOfScript(folder));
}

/** For runners that Assay finds by their config, as with `"test": "uv run pytest"`. */
const isStartedBy = (
  { runner, home }: Suite,
  { commands, folder }: { commands: ScriptCommand[]; folder: string },
): boolean =>
  isInside(home, folder) && commands.some(({ words }) => words.map((word) => commandName(word)).includes(runner.name));

const doesAnything = (script: PackageScript): boolean =>
  !isCheckingScript(script.name) &&
  (programsIn(callOf(script)).some(startsSuite) || workIn(callOf(script), script.folder).length > 0);

/** The statements that are neither a suite nor a check. */
function workIn(call: Call, folder: string): Statement[] {
  return statementsIn(call, isCheckingScript).filter((statement) => {
    const { commands } = statement;
    // That script is run, or named, as part of its own package.
    if (commands.some((command) => callsTestsOutside(command, folder))) return false;
    const isWork = ["other tests", "unknown"].includes(purposeOf(statement, folder));
    return isWork && acts(commands) && commands[0]?.words[0] !== "exit";
  });
}
