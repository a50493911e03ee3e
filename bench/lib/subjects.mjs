// The projects that seeded edits are made to, behind one interface for both languages.
import { readFileSync, rmSync } from "node:fs";
import { parseXml, XmlElement } from "@rgrove/parse-xml";
import { newerPython } from "../../scripts/newer-python.mjs";
import { copyProject as copyPackage } from "../javascript/copy.mjs";
import { typeScriptEdits } from "../javascript/edits.mjs";
import { runNative } from "../javascript/native.mjs";
import { copyProject } from "../python/copy.mjs";
import { pythonEdits } from "../python/edits.mjs";
import { runPytest } from "../python/native.mjs";

/**
 * @typedef {object} Subject
 * @property {string} name
 * @property {string} root
 * @property {import("./seeded-edits.mjs").SeededEdit[]} edits
 * @property {(args?: string[]) => Promise<{ exitCode: number | null, output: string }>} runNative
 * @property {(side: string) => string[]} reportFlags Make the runner write each outcome to a file of that side's.
 * @property {(side: string) => Map<string, string>} takeOutcomes Empty if the runner did not get so far.
 */

/** What one test leaks, pytest blames on whichever is running when the collector finds it. */
const STRAY = /PytestUnraisableExceptionWarning|multiple unraisable exception warnings/;

/** @param {string} file */
function take(file) {
  try {
    return readFileSync(file, "utf8");
  } catch {
    return undefined;
  } finally {
    rmSync(file, { force: true });
  }
}

/** @param {string | undefined} xml */
function junitOutcomes(xml) {
  /** @type {(parent?: XmlElement | null) => XmlElement[]} */
  const children = (parent) => parent?.children.filter((child) => child instanceof XmlElement) ?? [];
  /** @type {Map<string, string>} */
  const outcomes = new Map();
  for (const test of xml ? children(parseXml(xml).root).flatMap(children) : []) {
    const id = `${test.attributes.classname}::${test.attributes.name}`;
    const problem = children(test).find(({ name }) => /^(failure|error|skipped)$/.test(name));
    const outcome = problem && (problem.name === "skipped" ? "skipped" : "failed");
    outcomes.set(
      id,
      STRAY.test(problem?.attributes.message ?? "") ? "stray" : (outcome ?? outcomes.get(id) ?? "passed"),
    );
  }
  return outcomes;
}

/** @param {string | undefined} json */
function jestOutcomes(json) {
  /** @type {{ name: string, status: string, assertionResults: { fullName: string, status: string }[] }[]} */
  const files = json ? JSON.parse(json).testResults : [];
  return new Map(
    files.flatMap(({ name, status, assertionResults: tests }) =>
      tests.length === 0
        ? [[name, status]]
        : tests.map((test, index) => [`${name} ${index} ${test.fullName}`, test.status]),
    ),
  );
}

/**
 * @param {import("../python/copy.mjs").Release & { source?: string }} project
 * @param {string} scratch
 * @param {string[]} more Packages beyond its own.
 * @returns {Promise<Subject>}
 */
export async function pythonSubject(project, scratch, more = []) {
  const root = copyProject({ ...project, requirements: [...project.requirements, ...more] }, scratch, newerPython());
  return {
    ...{ name: `${project.name} ${project.version}`, root, edits: await pythonEdits(root, project.source ?? "src") },
    runNative: (args = []) => runPytest(root, ["-q", ...args]),
    reportFlags: (side) => [
      ...["--tb=no", "--timeout=3", "--session-timeout=40", "-p", "no:cacheprovider"],
      ...[`--junitxml=${root}-${side}.xml`, `--basetemp=${root}-${side}`],
    ],
    takeOutcomes: (side) => junitOutcomes(take(`${root}-${side}.xml`)),
  };
}

/**
 * @param {import("../javascript/projects.mjs").Project} project
 * @param {string} scratch
 * @returns {Subject}
 */
export function typeScriptSubject(project, scratch) {
  const { name, version, framework, globs = { sources: [], tests: "" } } = project;
  const root = copyPackage(project, scratch);
  return {
    ...{ name: `${name} ${version}`, root, edits: typeScriptEdits(root, globs) },
    runNative: (args) => runNative(framework, root, args),
    reportFlags: (side) => [
      ...(framework === "jest" ? ["--json", `--cacheDirectory=${root}-${side}`] : ["--reporter=json"]),
      `--outputFile=${root}-${side}.json`,
    ],
    takeOutcomes: (side) => jestOutcomes(take(`${root}-${side}.json`)),
  };
}
