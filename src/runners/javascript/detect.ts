import { dependsOn, readManifest } from "../../project/node-package.ts";
import { entriesOf } from "../../system/files.ts";
import { Claim, type Runner } from "../runner.ts";
import { type FindRunner, findInvocation } from "./test-script.ts";

/** The traces that a runner leaves in a package that uses it. */
export interface Signs {
  findRunner: FindRunner;
  packageName?: string;
  configFile?: RegExp;
  /** Its settings in package.json. */
  manifestKey?: string;
}

export function claimBy({ findRunner, packageName, configFile, manifestKey }: Signs, folder: string): Claim {
  const manifest = readManifest(folder);
  if (findInvocation(manifest, findRunner)) return Claim.scripted;
  const hasConfig = configFile && entriesOf(folder).some(({ name }) => configFile.test(name));
  if (hasConfig || (manifestKey && manifest?.[manifestKey])) return Claim.configured;
  return packageName && dependsOn(manifest, packageName) ? Claim.possible : Claim.none;
}

/** What every JavaScript runner has in common. */
export const JAVASCRIPT = {
  language: "javascript",
  reads: (file) => /\.([cm]?[jt]sx?)$/.test(file),
  testFile: /(^(tests?|specs?|__tests__)\/[^/]*|[._-](test|spec)|\/test)\.[cm]?[jt]sx?$/,
  signFile: /^package\.json$|\.(config|workspace|projects)\.|^\.\w+rc\./,
  needsPackage: true,
} satisfies Partial<Runner>;
