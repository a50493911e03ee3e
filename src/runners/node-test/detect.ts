import type { Folder } from "../../project/folder.ts";
import { commandName } from "../../project/scripts/commands.ts";
import { detectBy } from "../javascript/detect.ts";
import type { FindRunner } from "../javascript/scripts/test-script.ts";
import { areAll, importsOf, sampleTests, type TestSource } from "../javascript/test-files.ts";
import { Confidence, type Detection } from "../runner.ts";

export const findRunner: FindRunner = (words) => {
  const at = words.findIndex((word) => /^(node|tsx)$/.test(commandName(word)));
  return words.includes("--test", at + 1) ? at : -1;
};

const usesIt = ({ text }: TestSource): boolean => importsOf(text).includes("node:test");

export function detect(folder: Folder): Detection {
  const scripted = detectBy({ findRunner }, folder);
  const sample = (path: string): TestSource[] => sampleTests(path, folder.project);
  const isUsed = (): boolean => Boolean(folder.manifest) && sample(folder.path).some(usesIt);
  return {
    ...scripted,
    confidence: scripted.confidence || (isUsed() ? Confidence.possible : Confidence.none),
    owns: (path) => areAll(sample(path), usesIt),
  };
}
