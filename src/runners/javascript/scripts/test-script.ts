import type { Folder } from "../../../project/folder.ts";
import { commandName, isWrapper } from "../../../project/scripts/commands.ts";
import { startsSuite, startsTests, testsCalledBy } from "../../../project/scripts/known-commands.ts";
import {
  type Call,
  type Given,
  parseCall,
  programsIn,
  readCall,
  type ScriptCommand,
} from "../../../project/scripts/statements.ts";

/** How a package's script starts a runner. */
export interface Invocation {
  env: Record<string, string>;
  /** A command that the runner is started through, such as `c8` or `dotenv -e .env --`. */
  wrapper: string[];
  nodeFlags: string[];
  /** The word that starts the runner, and what follows it. Globs are not expanded. */
  command?: string;
  args: string[];
  /** Where a `cd` has led, from the package. */
  folder: string;
  place?: ScriptPlace;
}

/** Where in a script a runner is started. */
export interface ScriptPlace {
  call: Call;
  runner: ScriptCommand;
  findRunner: FindRunner;
  /** The test script, if it starts the runner in a way that Assay cannot follow. */
  unfollowed?: string;
}

/** Where a runner's name stands in a command, or -1. */
export type FindRunner = (words: readonly string[]) => number;

export const DIRECT: Invocation = { env: {}, wrapper: [], nodeFlags: [], args: [], folder: "." };

/** Finds a command by the name of its executable or entry script. */
export const named =
  (pattern: RegExp): FindRunner =>
  (words) =>
    words.findIndex(
      (word, index) => pattern.test(commandName(word)) && !/^-(-config|-c|c|-project)$/.test(words[index - 1] ?? ""),
    );

/** The same tests, run in another way. */
const SIDE_SCRIPT = /:(watch|dev|ui|debug|cov(erage)?|update|bench|ci)(:|$)/;

const partialScripts = (folder: Folder): string[] =>
  Object.keys(folder.manifest?.scripts ?? {}).filter((name) => name.startsWith("test:") && !SIDE_SCRIPT.test(name));

/**
 * In a package that has no `test` script, the one script such as `test:unit` that starts a runner stands for it.
 * Beside such scripts, a `test:ci` that starts a runner is taken to run them all.
 */
export function testScriptOf(folder: Folder): string {
  if (folder.manifest?.scripts?.test !== undefined) return "test";
  const startsRunner = (name: string): boolean => programsIn(readCall(folder, name)).some(startsSuite);
  const [first, ...more] = partialScripts(folder).filter(startsRunner);
  if (first && startsRunner("test:ci")) return "test:ci";
  return first && more.length === 0 ? first : "test";
}

/** In a package that has no `test` script, the others that might have stood for it. */
export function passedOverScripts(folder: Folder): string[] {
  const chosen = testScriptOf(folder);
  if (folder.manifest?.scripts?.test !== undefined || chosen === "test:ci") return [];
  return partialScripts(folder).filter((name) => name !== chosen);
}

/** The commands of a script, and of those that it calls, which start the runner. */
export function findInvocations(
  folder: Folder,
  findRunner: FindRunner,
  script = testScriptOf(folder),
  given: Given = {},
): Invocation[] {
  const call = readCall(folder, script, given);
  return programsIn(call).flatMap((runner) => {
    const parts = partsOf(runner, findRunner);
    return parts ? { ...parts, env: runner.env, folder: runner.folder, place: { call, runner, findRunner } } : [];
  });
}

/** For a test script with no tests that Assay knows: the runner takes its place, between `pretest` and `posttest`. */
export function inPlaceOfScript(folder: Folder): Invocation | undefined {
  const unfollowed = folder.manifest?.scripts?.test;
  if (typeof unfollowed !== "string" || /no test specified/.test(unfollowed)) return undefined;
  const programs = programsIn(readCall(folder, "test"));
  if (programs.some((each) => startsTests(each) || testsCalledBy(each).length > 0)) return undefined;
  const call = parseCall(folder, "test", {}, { ...folder.manifest?.scripts, test: "assay-runner" });
  const runner = programsIn(call).find(({ words }) => words[0] === "assay-runner");
  return runner && { ...DIRECT, place: { call, runner, findRunner: () => -1, unfollowed } };
}

export const findInvocation = (...args: Parameters<typeof findInvocations>): Invocation | undefined =>
  findInvocations(...args)[0];

/** Nothing if the words do not start the runner. */
export function partsOf(
  { words, outerWrapper }: Pick<ScriptCommand, "words" | "outerWrapper">,
  findRunner: FindRunner,
): Omit<Invocation, "env" | "folder"> | undefined {
  const at = findRunner(words);
  if (at < 0 || (at > 0 && !isWrapper(words[0]))) return undefined;
  const lead = words.slice(0, at);
  const node = lead.findIndex((word) => commandName(word) === "node");
  const [wrapper, nodeFlags] = node < 0 ? [lead, []] : [lead.slice(0, node), lead.slice(node + 1)];
  return { wrapper: [...outerWrapper, ...wrapper], nodeFlags, command: words[at], args: words.slice(at + 1) };
}
