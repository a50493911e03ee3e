import { readManifest } from "../../project/node-package.ts";
import { claimBy } from "../javascript/detect.ts";
import { commandName } from "../javascript/script-commands.ts";
import { importsOf, sampleTests, type TestSource } from "../javascript/test-files.ts";
import type { FindRunner } from "../javascript/test-script.ts";
import { Claim } from "../runner.ts";

export const findRunner: FindRunner = (words) => {
  const at = words.findIndex((word) => /^(node|tsx)$/.test(commandName(word)));
  return words.includes("--test", at + 1) ? at : -1;
};

const usesIt = ({ text }: TestSource): boolean => importsOf(text).includes("node:test");

export function claim(folder: string): Claim {
  if (!readManifest(folder)) return Claim.none;
  return claimBy({ findRunner }, folder) || (sampleTests(folder).some(usesIt) ? Claim.possible : Claim.none);
}

export function owns(path: string): boolean {
  const sample = sampleTests(path);
  return sample.length > 0 && sample.every(usesIt);
}
