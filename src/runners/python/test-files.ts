// Tells from a file's name and text which runner would find tests in it. It only guides the choice of a runner.

import { basename, dirname, join } from "node:path";
import type { Folder } from "../../project/folder.ts";
import { uvMembers } from "../../project/workspaces.ts";
import { isFile, isInside, readText, upwards } from "../../system/files.ts";
import type { Job } from "../job.ts";
import { Confidence } from "../runner.ts";
import { packageConfidence } from "./detect.ts";

/** What each runner takes for a test file by default. */
export const PYTEST_NAME = /^(test_.*|.*_test)\.py$/;
export const UNITTEST_NAME = /^test.*\.py$/;

const TEST_METHOD = /^[ \t]+(async )?def test\w*\(/m;
const TEST_CASE = /^[ \t]*class \w+\([^)]*Test[^)]*\)/m;
const ANY_SUBCLASS = /^[ \t]*class \w+\((?!\s*(object\s*)?\))/m;

/** Whether a file has tests in a subclass of `TestCase`, which may go by another name. */
export function holdsTestCases(file: string): boolean {
  // A docstring may show one as an example.
  const text = readText(file)?.replace(/("""|''')[\s\S]*?\1/g, "") ?? "";
  const isSubclass =
    TEST_CASE.test(text) ||
    (ANY_SUBCLASS.test(text) && (/\b(unittest|self\.assert[A-Z])/.test(text) || importsTestCase(file, text)));
  // A class may inherit all its tests. In a file such as `testing.py`, one with none is a base for others.
  return (
    isSubclass &&
    (TEST_METHOD.test(text) || (/^tests?(_.*)?\.py$/.test(basename(file)) && /\(\w+, *[\w.]*TestCase\)/.test(text)))
  );
}

/** Whether one of a file's classes has a base that another of the project's files makes from `TestCase`. */
function importsTestCase(file: string, text: string): boolean {
  return [...text.matchAll(/^from \.*([\w.]+) import (\([^)]*\)|.*)/gm)].some(([, module = "", names = ""]) => {
    const bases = names.match(/\w+/g)?.filter((name) => new RegExp(`^class \\w+\\(.*\\b${name}\\b`, "m").test(text));
    if (!bases?.length) return false;
    const defining = upwards(dirname(file))
      .map((each) => join(each, `${module.replaceAll(".", "/")}.py`))
      .find(isFile);
    return new RegExp(`^class (${bases.join("|")})\\([^)]*TestCase`, "m").test(readText(defining ?? "") ?? "");
  });
}

/** The files with `TestCase`s that unittest's pattern matches and pytest's patterns do not, such as `tests.py`. */
export const isOnlyForUnittest = (file: string): boolean =>
  UNITTEST_NAME.test(basename(file)) && !PYTEST_NAME.test(basename(file)) && holdsTestCases(file);

/** The files of a package that either runner might take for tests, without the inner packages that are suites. */
export const testFilesOf = (folder: Folder): string[] =>
  folder.memo(testFilesOf, () => {
    const members = uvMembers(folder);
    const isSuite = (each: Folder): boolean =>
      folder.gitIgnore.isBulky(each.path) || members.includes(each) || packageConfidence(each) >= Confidence.configured;
    return [...folder.walk(Infinity, isSuite)].filter((file) =>
      [PYTEST_NAME, UNITTEST_NAME].some((name) => name.test(basename(file))),
    );
  });

/** Those of them that a job is to cover. */
export const testFilesFor = ({ folder, targets, except = [] }: Job): string[] =>
  testFilesOf(folder)
    .filter((file) => targets.length === 0 || targets.some(({ path }) => isInside(file, path) && path !== file))
    .filter((file) => !except.includes(file));
