import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import picomatch from "picomatch";
import { cut } from "../../model/text.ts";
import type { Folder } from "../../project/folder.ts";
import { dependsOn } from "../../project/node-package.ts";
import { commandName } from "../../project/scripts/commands.ts";
import { unsupportedRunner } from "../../project/scripts/known-commands.ts";
import type { PackageScript } from "../../project/scripts/statements.ts";
import { programsIn, readCall, variablesSetFor } from "../../project/scripts/statements.ts";
import { digest } from "../../system/cache.ts";
import type { ScriptStep } from "../job.ts";
import { Confidence, type Detection } from "../runner.ts";
import { type FindRunner, findInvocation, findInvocations, type Invocation } from "./scripts/test-script.ts";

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

export const detectBy = (signs: Signs, folder: Folder): Detection => ({
  confidence: confidenceBy(signs, folder),
  steps: (called) => stepsBy(signs.findRunner, folder, called),
});

export function confidenceBy(signs: Signs, folder: Folder): Confidence {
  const { findRunner, packageName, configFile, sharedConfig, manifestKey } = signs;
  if (folder.isNodePackage && findInvocation(folder, findRunner)) return Confidence.scripted;
  const isShared = (name: string): boolean =>
    Boolean(sharedConfig?.file.test(name) && sharedConfig.text.test(folder.text(name)));
  const hasConfig = folder.entries.some(({ name }) => configFile?.test(name) || isShared(name));
  if (hasConfig || (manifestKey && folder.manifest?.[manifestKey])) return Confidence.configured;
  const isDependency = packageName && dependsOn(folder.manifest, packageName);
  return isDependency && !unsupportedIn(folder) ? Confidence.possible : Confidence.none;
}

/** The runner that a package's test script starts, if it is one that Assay lacks. */
export const unsupportedIn = (folder: Folder): string | undefined =>
  programsIn(readCall(folder, "test")).map(unsupportedRunner).find(Boolean);

const TAKES_NO_VALUE = /^(run|--(run|test|recursive|exit|ci|coverage|runInBand|verbose|bail))$/;

/** The commands of a package's test script that start a runner. */
function stepsBy(findRunner: FindRunner, folder: Folder, called?: PackageScript): ScriptStep[] {
  return findInvocations(folder, findRunner, called?.name, called).map((invocation, index) => {
    const cwd = join(folder.path, invocation.folder);
    const pathOf = (arg: string): string => resolve(cwd, picomatch.scan(arg).base);
    const args = invocation.args.filter((arg) => !TAKES_NO_VALUE.test(arg));
    const paths = args.filter((arg) => !arg.startsWith("-")).map(pathOf);
    // A word after another flag may be its value, as in `--coverageDirectory coverage`.
    const isSure = paths.length > 0 && paths.every(existsSync) && !args.some((arg) => /^-[^=]*$/.test(arg));
    const limits = isSure ? paths : undefined;
    const isPlain = args.length === 0 && variablesOf(invocation).length === 0;
    const signature = digest(
      JSON.stringify([variablesOf(invocation), invocation.wrapper, invocation.nodeFlags, invocation.args]),
    );
    return { folder: folder.path, index, called, signature, cwd, limits, isPlain, command: commandOf(invocation) };
  });
}

/** With the variables that the script sets for it, which are often all that tells two commands apart. */
function commandOf(invocation: Invocation): string {
  return cut([...variablesOf(invocation), commandName(invocation.command), ...invocation.args].join(" "), 80);
}

const variablesOf = (invocation: Invocation): string[] =>
  Object.entries(variablesSetFor(invocation)).map(([name, value]) => `${name}=${value}`);
