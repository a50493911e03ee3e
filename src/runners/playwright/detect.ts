import { join, resolve } from "node:path";
import { readManifest } from "../../project/node-package.ts";
import { entriesOf, isInside, readText } from "../../system/files.ts";
import { claimBy, type Signs } from "../javascript/detect.ts";
import { commandName } from "../javascript/script-commands.ts";
import { importsOf, sampleTests, type TestSource } from "../javascript/test-files.ts";
import { type FindRunner, findInvocation } from "../javascript/test-script.ts";
import { Claim } from "../runner.ts";

/** Only scripts whose names promise a plain run: others update snapshots or aim at a live site. */
export const SCRIPTS = ["test", "test:e2e", "e2e", "test-e2e", "e2e:test", "test:playwright", "playwright"];

const CONFIG_FILE = /^playwright\.config\.[cm]?[jt]s$/;
const ITS_MODULE = /^(@playwright\/test|playwright\/test)$/;
const OTHER_RUNNER = /^(vitest|@jest\/globals|node:test|mocha)$/;
const IMPORTS_TEST = /\{[^{}]*\btest\b[^{}]*\}\s*(from|=\s*require)\b/;

export const findRunner: FindRunner = (words) =>
  words.findIndex((word, index) => commandName(word) === "playwright" && words[index + 1] === "test");

const SIGNS: Signs = { findRunner, packageName: "@playwright/test", configFile: CONFIG_FILE };

export function claim(folder: string): Claim {
  const claimed = claimBy(SIGNS, folder);
  if (claimed >= Claim.configured) return claimed;
  const manifest = readManifest(folder);
  return SCRIPTS.some((script) => findInvocation(manifest, findRunner, script)) ? Claim.configured : claimed;
}

export function owns(path: string, home: string): boolean {
  const testFolders = testFoldersOf(home);
  const isSpec = ({ file, text }: TestSource): boolean => {
    const imports = importsOf(text);
    if (imports.some((name) => OTHER_RUNNER.test(name))) return false;
    if (imports.some((name) => ITS_MODULE.test(name))) return true;
    // A spec may take `test` from the project's own fixtures.
    return IMPORTS_TEST.test(text) && testFolders.some((folder) => isInside(file, folder));
  };
  const sample = sampleTests(path);
  return sample.length > 0 && sample.every(isSpec);
}

/** The config is read, never run, so only a literal `testDir` is seen. */
function testFoldersOf(home: string): string[] {
  return entriesOf(home)
    .filter(({ name }) => CONFIG_FILE.test(name))
    .flatMap(({ name }) => [...(readText(join(home, name)) ?? "").matchAll(/\btestDir\s*:[^"'`\n]*["'`]([^"'`\n]+)/g)])
    .map(([, folder = ""]) => resolve(home, folder));
}
