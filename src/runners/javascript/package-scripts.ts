// The test scripts of a folder's packages: those that call one another, and what a run has left out of them.
import { groupBy } from "../../model/group-by.ts";
import { cut, some } from "../../model/text.ts";
import { managerName, readManifest, workspacePackages } from "../../project/node-package.ts";
import type { Workspace } from "../../project/workspace.ts";
import { isInside } from "../../system/files.ts";
import type { PackageScript, Suite } from "../runner.ts";
import { acts, isCheckingScript, purposeOf, startsSuite, testsCalledBy } from "./known-commands.ts";
import { type Call, programsIn, readCall, type Statement } from "./script-statements.ts";
import { inPlaceOfScript, passedOverScripts, testScriptOf } from "./test-script.ts";

const MOST_NAMED = 4;

const ownScript = (folder: string): PackageScript => ({ folder, name: testScriptOf(readManifest(folder)) });

const callOf = ({ folder, name, ...given }: PackageScript): Call => readCall(readManifest(folder), name, given);

/** The folder, its workspaces, and the packages in it that have one of these suites. */
function packagesIn(folder: string, suites: readonly Pick<Suite, "home" | "step">[]): string[] {
  const found = suites.map(({ home, step }) => step?.folder ?? home).filter((each) => isInside(each, folder));
  return [...new Set([folder, ...workspacePackages(folder), ...found])];
}

/** The scripts that the test scripts in a folder call in other packages, directly or not. */
export function calledScripts(folder: string, suites: readonly Pick<Suite, "home" | "step">[]): PackageScript[] {
  const calledFrom = (script: PackageScript): PackageScript[] =>
    programsIn(callOf(script))
      .flatMap((command) => testsCalledBy(command, script.folder))
      .flatMap((called) => [called, ...calledFrom(called)]);
  const called: PackageScript[] = [];
  for (const each of packagesIn(folder, suites)) {
    if (!called.some((script) => script.folder === each)) called.push(...calledFrom(ownScript(each)));
  }
  return called;
}

/**
 * Names what the test scripts in a folder would run, where no suite in `ran` has that script around it.
 * `isOuterRun`: the folder's own script ran around them all.
 */
export function notRunIn(
  folder: string,
  ran: readonly Suite[],
  isOuterRun: boolean,
  workspace: Workspace,
): string | undefined {
  const called = calledScripts(folder, ran);
  const uncalled = packagesIn(folder, ran).filter((each) => !called.some((script) => script.folder === each));
  const scripts = [...uncalled.filter((each) => each !== folder || !isOuterRun).map(ownScript), ...called];
  const leftOut = [
    ...scripts
      .filter((script) => !ran.some((suite) => runsWithin(suite, script)))
      .flatMap((script) =>
        workIn(callOf(script), script.folder)
          .filter((statement) => !ran.some((suite) => isStartedBy(suite, statement, script.folder)))
          .map(({ text }) => ({ text, folder: script.folder })),
      ),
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
  if (step) return step.folder === folder && (step.called ?? ownScript(folder)).name === name;
  return runner.language === "javascript" && home === folder && Boolean(inPlaceOfScript(folder));
}

/** For runners that Assay finds by their config, as with `"test": "uv run pytest"`. */
const isStartedBy = ({ runner, home }: Suite, { commands }: Statement, folder: string): boolean =>
  isInside(home, folder) && commands.some(({ words }) => words.includes(runner.name));

const doesAnything = (script: PackageScript): boolean =>
  !isCheckingScript(script.name) &&
  (programsIn(callOf(script)).some(startsSuite) || workIn(callOf(script), script.folder).length > 0);

/** The statements that are neither a suite nor a check. */
function workIn({ name, scripts }: Call, folder: string): Statement[] {
  if (isCheckingScript(name)) return [];
  return scripts
    .flatMap(({ statements }) => statements)
    .flatMap((statement) => {
      const { commands } = statement;
      const calls = commands.flatMap((command) => command.calls);
      if (calls.length > 0) return calls.flatMap((call) => workIn(call, folder));
      const isWork = ["other tests", "unknown"].includes(purposeOf(statement, folder));
      return isWork && acts(commands) && commands[0]?.words[0] !== "exit" ? statement : [];
    });
}
