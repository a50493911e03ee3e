// The projects that seeded edits are made to, behind one interface for both languages.
import { readFileSync, rmSync } from "node:fs";
import { relative, sep } from "node:path";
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
 * @property {() => Promise<import("./seeded-edits.mjs").SeededEdit[]>} findEdits Those of the files as they are now.
 * @property {(args?: string[], limit?: number) => Promise<{ exitCode: number | null, output: string }>} runNative
 * @property {(side: string) => string[]} reportFlags Make the runner write each outcome to a file of that side's.
 * @property {(side: string) => Map<string, string>} takeOutcomes Empty if the runner did not get so far.
 * @property {(side: string) => NativeTest[]} takeTests The same report, with messages.
 * @property {(id: string) => string} nativeId The id in `takeTests` of a test that Assay names.
 */

/**
 * @typedef {object} NativeTest
 * @property {string} id
 * @property {string} outcome
 * @property {string} message Without what differs from run to run.
 * @property {boolean} isFile It stands for a file that did not load.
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

/**
 * @param {string | undefined} xml
 * @returns {NativeTest[]}
 */
function junitTests(xml) {
  /** @type {(parent?: XmlElement | null) => XmlElement[]} */
  const children = (parent) => parent?.children.filter((child) => child instanceof XmlElement) ?? [];
  /** @type {Map<string, NativeTest>} */
  const tests = new Map();
  for (const test of xml ? children(parseXml(xml).root).flatMap(children) : []) {
    const id = `${test.attributes.classname}::${test.attributes.name}`;
    const problem = children(test).find(({ name }) => /^(failure|error|skipped)$/.test(name));
    if (!problem && tests.has(id)) continue;
    const message = problem?.attributes.message?.replace(/0x[\da-f]+/g, "0x") ?? "";
    const outcome = !problem ? "passed" : problem.name === "skipped" ? "skipped" : "failed";
    tests.set(id, {
      id,
      outcome: STRAY.test(message) ? "stray" : outcome,
      message,
      isFile: !test.attributes.classname,
    });
  }
  return [...tests.values()];
}

/** @param {string | undefined} xml */
const junitOutcomes = (xml) => new Map(junitTests(xml).map(({ id, outcome }) => [id, outcome]));

/**
 * As pytest's JUnit report spells a node id.
 * @param {string} id
 */
function junitId(id) {
  const [address = "", parameters = ""] = id.split(/(\[.*)/s);
  const [file = "", ...names] = address.split("::");
  const parts = [file.replace(/\.py$/, "").replaceAll("/", "."), ...names];
  return `${parts.slice(0, -1).join(".")}::${parts.at(-1)}${parameters}`;
}

/**
 * With ids in Assay's form.
 * @param {string | undefined} json
 * @param {string} root
 * @returns {NativeTest[]}
 */
function jestTests(json, root) {
  /** @typedef {{ ancestorTitles: string[], title: string, status: string, failureMessages?: string[] }} Result */
  /** @type {{ name: string, status: string, message: string, assertionResults: Result[] }[]} */
  const files = json ? JSON.parse(json).testResults : [];
  return files.flatMap(({ name, status, message, assertionResults: tests }) => {
    const file = relative(root, name).replaceAll(sep, "/");
    /** @type {NativeTest[]} */
    const ran = tests.map((test) => ({
      id: `${file}::${[...test.ancestorTitles, test.title].join(" > ")}`,
      outcome: test.status,
      // An edit moves the lines of a stack.
      message: test.failureMessages?.[0]?.split(/\n\s+at /)[0] ?? "",
      isFile: false,
    }));
    return ran.length > 0 ? ran : [{ id: file, outcome: status, message, isFile: true }];
  });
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
  const findEdits = () => pythonEdits(root, project.source ?? "src");
  return {
    ...{ name: `${project.name} ${project.version}`, root, edits: await findEdits(), findEdits },
    runNative: (args = [], limit = undefined) => runPytest(root, ["-q", ...args], limit),
    reportFlags: (side) => [
      ...["--tb=no", "--timeout=3", "--session-timeout=40", "-p", "no:cacheprovider"],
      ...[`--junitxml=${root}-${side}.xml`, `--basetemp=${root}-${side}`],
    ],
    takeOutcomes: (side) => junitOutcomes(take(`${root}-${side}.xml`)),
    takeTests: (side) => junitTests(take(`${root}-${side}.xml`)),
    nativeId: junitId,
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
    findEdits: async () => typeScriptEdits(root, globs),
    runNative: (args, limit) => runNative(framework, root, args, limit),
    reportFlags: (side) => [
      ...(framework === "jest" ? ["--json", `--cacheDirectory=${root}-${side}`] : ["--reporter=json"]),
      `--outputFile=${root}-${side}.json`,
    ],
    takeOutcomes: (side) => jestOutcomes(take(`${root}-${side}.json`)),
    takeTests: (side) => jestTests(take(`${root}-${side}.json`), root),
    nativeId: (id) => id,
  };
}
