import { basename, join } from "node:path";
import { entriesOf, isFolder, readText } from "../../system/files.ts";
import { JAVASCRIPT } from "./detect.ts";

/** Detection reads no more than this, however large the project. */
const MOST_READ = 30;
const DEEPEST = 5;
const NOT_SOURCE = /^(\..*|node_modules|v?env|build|dist|target|vendor|coverage|fixtures?)$/;
const HELPER = /^(?!.*[._-](test|spec)\.)/;

export interface TestSource {
  file: string;
  text: string;
}

/** A file itself, or some of the test files in a folder, leaving out helpers and inner packages. */
export function sampleTests(path: string): TestSource[] {
  if (!isFolder(path)) return [{ file: path, text: readText(path) ?? "" }];
  const sample: TestSource[] = [];
  let read = 0;
  for (const file of testFilesIn(path, DEEPEST)) {
    const text = readText(file) ?? "";
    if (!HELPER.test(basename(file)) || /^\s*(await )?(test|it|describe)\(/m.test(text)) sample.push({ file, text });
    if (++read === MOST_READ) break;
  }
  return sample;
}

function* testFilesIn(folder: string, depth: number): Generator<string> {
  for (const entry of entriesOf(folder)) {
    const path = join(folder, entry.name);
    if (!entry.isDirectory()) {
      if (JAVASCRIPT.testFile.test(`${basename(folder)}/${entry.name}`)) yield path;
    } else if (depth > 0 && !NOT_SOURCE.test(entry.name) && !readText(join(path, "package.json"))?.includes('"name"')) {
      yield* testFilesIn(path, depth - 1);
    }
  }
}

export const importsOf = (text: string): string[] =>
  [...text.matchAll(/\b(?:from|require\(|import\(?)\s*["']([^"'\n]+)["']/g)].map(([, name = ""]) => name);
