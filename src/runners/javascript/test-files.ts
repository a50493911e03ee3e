import { basename } from "node:path";
import type { Folder } from "../../project/folder.ts";
import { isNamedAs } from "../../project/ignore.ts";
import type { Project } from "../../project/project.ts";
import { isFolder, readText } from "../../system/files.ts";
import { looksLikeTest } from "../runner.ts";
import { JAVASCRIPT } from "./language.ts";

/** Detection reads no more than this, however large the project. */
const MOST_READ = 30;
const DEEPEST = 5;
const HELPER = /^(?!.*[._-](test|spec)\.)/;

export interface TestSource {
  file: string;
  text: string;
}

/** A file itself, or some of the test files in a folder, leaving out helpers and inner packages. */
export function sampleTests(path: string, project: Project): TestSource[] {
  if (!isFolder(path)) return [{ file: path, text: readText(path) ?? "" }];
  const sample: TestSource[] = [];
  let read = 0;
  const isApart = (each: Folder): boolean =>
    Boolean(each.manifest?.name) || isNamedAs(basename(each.path), "side", "reports");
  for (const file of project.folder(path).walk(DEEPEST, isApart)) {
    if (!looksLikeTest(JAVASCRIPT, file)) continue;
    const text = readText(file) ?? "";
    if (!HELPER.test(basename(file)) || /^\s*(await )?(test|it|describe)\(/m.test(text)) sample.push({ file, text });
    if (++read === MOST_READ) break;
  }
  return sample;
}

export const importsOf = (text: string): string[] =>
  [...text.matchAll(/\b(?:from|require\(|import\(?)\s*["']([^"'\n]+)["']/g)].map(([, name = ""]) => name);

export const areAll = (sample: readonly TestSource[], fits: (source: TestSource) => boolean): boolean =>
  sample.length > 0 && sample.every(fits);
