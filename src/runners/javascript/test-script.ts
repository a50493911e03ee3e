import type { Manifest } from "../../project/node-package.ts";
import { startsSuite, startsTests } from "./known-commands.ts";
import { commandName, isWrapper } from "./script-commands.ts";
import { type Call, programsIn, readCall, type ScriptCommand } from "./script-statements.ts";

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
const SIDE_SCRIPT = /:(watch|dev|ui|debug|cov(erage)?|update|ci)(:|$)/;

/** In a package that has no `test` script, the one script such as `test:unit` that starts a runner stands for it. */
export function testScriptOf(manifest: Manifest | undefined): string {
  const names = Object.keys(manifest?.scripts ?? {});
  if (names.includes("test")) return "test";
  const [only, ...more] = names.filter(
    (name) =>
      name.startsWith("test:") && !SIDE_SCRIPT.test(name) && programsIn(readCall(manifest, name)).some(startsSuite),
  );
  return only && more.length === 0 ? only : "test";
}

/** The commands of a script, and of those that it calls, which start the runner. */
export function findInvocations(
  manifest: Manifest | undefined,
  findRunner: FindRunner,
  script = testScriptOf(manifest),
): Invocation[] {
  const call = readCall(manifest, script);
  return programsIn(call).flatMap((runner) => {
    const parts = partsOf(runner, findRunner);
    return parts ? { ...parts, env: runner.env, folder: runner.folder, place: { call, runner, findRunner } } : [];
  });
}

/** For a test script with no tests that Assay knows: the runner takes its place, between `pretest` and `posttest`. */
export function inPlaceOfScript(manifest: Manifest | undefined): Invocation | undefined {
  const unfollowed = manifest?.scripts?.test;
  if (typeof unfollowed !== "string" || /no test specified/.test(unfollowed)) return undefined;
  if (programsIn(readCall(manifest, "test")).some(startsTests)) return undefined;
  const scripts = { ...manifest?.scripts, test: "assay-runner" };
  const place = findInvocation({ ...manifest, scripts }, named(/^assay-runner$/))?.place;
  return place && { ...DIRECT, place: { ...place, findRunner: () => -1, unfollowed } };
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
