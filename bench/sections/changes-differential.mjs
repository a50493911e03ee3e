// Seeded edits to real projects: changed_only, through a standby, must show every failure that a cold full run does.
import { readFileSync, rmSync } from "node:fs";
import { parseXml, XmlElement } from "@rgrove/parse-xml";
import { newerPython } from "../../scripts/newer-python.mjs";
import { assay, withServer } from "../lib/mcp.mjs";
import { table, whole } from "../lib/table.mjs";
import { median } from "../lib/timing.mjs";
import { copyProject } from "../python/copy.mjs";
import { runPytest } from "../python/native.mjs";
import { click, flask, jinja } from "../python/projects.mjs";
import { seededEdits, withSeededEdit } from "../python/seeded-edits.mjs";

const KINDS = ["raise", "comparison", "raise", "return", "constant"];
/** What one test leaks, pytest blames on whichever is running when the collector finds it. */
const STRAY = /PytestUnraisableExceptionWarning|multiple unraisable exception warnings/;
/** Fewer where a full run takes longer. */
const PLAN = [
  { project: flask, count: 100 },
  { project: jinja, count: 70 },
  { project: click, count: 30 },
];

/**
 * Each test's outcome in a JUnit file, which is then removed. None if pytest did not get so far.
 * @param {string} file
 */
function takeOutcomes(file) {
  /** @type {(parent?: XmlElement | null) => XmlElement[]} */
  const children = (parent) => parent?.children.filter((child) => child instanceof XmlElement) ?? [];
  /** @type {Map<string, string>} */
  const outcomes = new Map();
  try {
    for (const test of children(parseXml(readFileSync(file, "utf8")).root).flatMap(children)) {
      const id = `${test.attributes.classname}::${test.attributes.name}`;
      const problem = children(test).find(({ name }) => /^(failure|error|skipped)$/.test(name));
      const isStray = STRAY.test(problem?.attributes.message ?? "");
      outcomes.set(id, isStray ? "stray" : (problem?.name ?? outcomes.get(id) ?? "passed"));
    }
    rmSync(file);
  } catch (error) {
    if (Reflect.get(Object(error), "code") !== "ENOENT") throw error;
  }
  return outcomes;
}

/** @param {Map<string, string>} outcomes */
const failing = (outcomes) => [...outcomes].flatMap(([id, outcome]) => (/^(failure|error)$/.test(outcome) ? id : []));

/**
 * @param {import("../lib/section.mjs").Bench} bench
 * @param {(typeof PLAN)[number]} plan
 */
async function compare(bench, { project, count }) {
  const root = copyProject(
    { ...project, requirements: [...project.requirements, "pytest-timeout==2.4.0"] },
    bench.scratch,
    newerPython(),
  );
  /** @param {string} side */
  const flags = (side) => [
    "--tb=no",
    "--timeout=5",
    "-p",
    "no:cacheprovider",
    `--junitxml=${root}-${side}.xml`,
    `--basetemp=${root}-${side}`,
  ];
  const edits = await seededEdits(root, "src", KINDS, count);
  return withServer(assay(root), async (server) => {
    /** @param {Record<string, unknown>} args */
    async function both(args) {
      const [reply, { exitCode }] = await Promise.all([
        server.call("execute_tests", { ...args, args: flags("assay") }),
        runPytest(root, ["-q", ...flags("cold")]),
      ]);
      return { reply, exitCode, ours: takeOutcomes(`${root}-assay.xml`), cold: takeOutcomes(`${root}-cold.xml`) };
    }
    await both({});
    const { ours, cold } = await both({});
    const differing =
      [...cold].filter(([id, outcome]) => ours.get(id) !== outcome).length + Math.abs(ours.size - cold.size);
    bench.check(
      cold.size > 0 && differing === 0,
      `${project.name}: ${differing} outcomes differ between a standby and a cold run`,
    );

    const results = [];
    for (const edit of edits) {
      const run = await withSeededEdit(root, edit, () => both({ changed_only: true }));
      // Undoing the edit is an edit too.
      await server.call("execute_tests", { changed_only: true, args: flags("assay") });
      takeOutcomes(`${root}-assay.xml`);
      const label = `${project.name}, ${edit.kind} at ${edit.file}:${edit.line}`;
      bench.note(label, run.reply);
      const missed = failing(run.cold).filter((id) => !/^(failure|error|stray)$/.test(run.ours.get(id) ?? ""));
      bench.check(missed.length === 0, `${label}: missed ${missed.length}, such as ${missed[0]}`);
      bench.check(run.exitCode === 0 || run.reply.fields.status !== "passed", `${label}: falsely green`);
      results.push({
        breaks: run.exitCode !== 0,
        failures: failing(run.cold).length,
        missed: missed.length,
        stray: [...run.cold.values()].filter((outcome) => outcome === "stray").length,
        ran: run.ours.size,
      });
    }
    return {
      Project: `${project.name} ${project.version}`,
      Edits: whole(results.length),
      "That break tests": whole(results.filter(({ breaks }) => breaks).length),
      "Failures, cold": whole(results.reduce((sum, { failures }) => sum + failures, 0)),
      Missed: whole(results.reduce((sum, { missed }) => sum + missed, 0)),
      "Leak warnings, not compared": whole(results.reduce((sum, { stray }) => sum + stray, 0)),
      "Median tests run": `${whole(median(results.map(({ ran }) => ran)))} of ${whole(cold.size)}`,
      "Standby differs": whole(differing),
    };
  });
}

/** @type {import("../lib/section.mjs").Section} */
export async function changesDifferential(bench) {
  const rows = [];
  for (const plan of PLAN) rows.push(await compare(bench, plan));
  return [table(rows)];
}
