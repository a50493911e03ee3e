import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import picomatch from "picomatch";
import { cut } from "../../model/text.ts";
import { dependsOn, readManifest } from "../../project/node-package.ts";
import { digest } from "../../system/cache.ts";
import { entriesOf, readText } from "../../system/files.ts";
import { Claim, type PackageScript, type Runner, type ScriptStep } from "../runner.ts";
import { unsupportedRunner } from "./known-commands.ts";
import { commandName } from "./script-commands.ts";
import { programsIn, readCall, variablesSetFor } from "./script-statements.ts";
import { type FindRunner, findInvocation, findInvocations, type Invocation } from "./test-script.ts";

/** The traces that a runner leaves in a package that uses it. */
export interface Signs {
  findRunner: FindRunner;
  packageName?: string;
  configFile?: RegExp;
  /** Another tool's config, which is the runner's too if it has this text. */
  sharedConfig?: { file: RegExp; text: RegExp };
  /** Its settings in package.json. */
  manifestKey?: string;
}

export function claimBy(signs: Signs, folder: string): Claim {
  const { findRunner, packageName, configFile, sharedConfig, manifestKey } = signs;
  const manifest = readManifest(folder);
  if (findInvocation(manifest, findRunner)) return Claim.scripted;
  const isShared = (name: string): boolean =>
    Boolean(sharedConfig?.file.test(name) && sharedConfig.text.test(readText(join(folder, name)) ?? ""));
  const hasConfig = entriesOf(folder).some(({ name }) => configFile?.test(name) || isShared(name));
  if (hasConfig || (manifestKey && manifest?.[manifestKey])) return Claim.configured;
  return packageName && dependsOn(manifest, packageName) && !unsupportedIn(folder) ? Claim.possible : Claim.none;
}

/** The runner that a package's test script starts, if it is one that Assay lacks. */
export function unsupportedIn(folder: string): string | undefined {
  return programsIn(readCall(readManifest(folder), "test"))
    .map(unsupportedRunner)
    .find(Boolean);
}

const TAKES_NO_VALUE = /^(run|--(run|test|recursive|exit|ci|coverage|runInBand|verbose|bail))$/;

/** The commands of a package's test script that start a runner. */
export function stepsBy(findRunner: FindRunner, folder: string, called?: PackageScript): ScriptStep[] {
  return findInvocations(readManifest(folder), findRunner, called?.name, called).map((invocation, index) => {
    const home = join(folder, invocation.folder);
    const pathOf = (arg: string): string => resolve(home, picomatch.scan(arg).base);
    const args = invocation.args.filter((arg) => !TAKES_NO_VALUE.test(arg));
    const paths = args.filter((arg) => !arg.startsWith("-")).map(pathOf);
    // A word after another flag may be its value, as in `--coverageDirectory coverage`.
    const isSure = paths.length > 0 && paths.every(existsSync) && !args.some((arg) => /^-[^=]*$/.test(arg));
    const limits = isSure ? paths : undefined;
    const isPlain = args.length === 0 && variablesOf(invocation).length === 0;
    const signature = digest(
      JSON.stringify([variablesOf(invocation), invocation.wrapper, invocation.nodeFlags, invocation.args]),
    );
    return { folder, index, called, signature, home, limits, isPlain, command: commandOf(invocation) };
  });
}

/** With the variables that the script sets for it, which are often all that tells two commands apart. */
function commandOf(invocation: Invocation): string {
  return cut([...variablesOf(invocation), commandName(invocation.command), ...invocation.args].join(" "), 80);
}

const variablesOf = (invocation: Invocation): string[] =>
  Object.entries(variablesSetFor(invocation)).map(([name, value]) => `${name}=${value}`);

/** What every JavaScript runner has in common. */
export const JAVASCRIPT = {
  language: "javascript",
  reads: (file) => /\.([cm]?[jt]sx?)$/.test(file),
  testFile: /(^(tests?|specs?|__tests__)\/[^/]*|[._-](test|spec)|\/test)\.[cm]?[jt]sx?$/,
  signFile: /^package\.json$|\.(config|workspace|projects)\.|^\.\w+rc\./,
  needsPackage: true,
} satisfies Partial<Runner>;
