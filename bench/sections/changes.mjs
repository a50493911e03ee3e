// How fast an edit is answered: through a standby, and with changed_only.
import { setTimeout as sleep } from "node:timers/promises";
import { newerPython } from "../../scripts/newer-python.mjs";
import { checkFields } from "../lib/check-reply.mjs";
import { assay, withServer } from "../lib/mcp.mjs";
import { pickEdits, withSeededEdit } from "../lib/seeded-edits.mjs";
import { atLeast, ratioWithRange, seconds, table } from "../lib/table.mjs";
import { median, timed } from "../lib/timing.mjs";
import { copyProject } from "../python/copy.mjs";
import { pythonEdits } from "../python/edits.mjs";
import { runPytest } from "../python/native.mjs";
import { click, seaborn } from "../python/projects.mjs";

/** @typedef {import("../lib/section.mjs").Bench} Bench */

const FUNCTION_EDITS = 11;
const TESTMON = ["-q", "--testmon", "--testmon-forceselect"];

/**
 * @param {string} work
 * @param {string} against
 * @param {{ theirs: number[], ours: number[] }} times
 * @param {number} target
 */
function speedRow(work, against, { theirs, ours }, target) {
  const ratios = theirs.map((time, index) => time / (ours[index] ?? Number.NaN));
  const ratio = median(theirs) / median(ours);
  const times = { Native: seconds(median(theirs)), Assay: seconds(median(ours)) };
  return {
    Work: work,
    Against: against,
    ...times,
    Ratio: ratioWithRange({ ratio, ratios }),
    Target: atLeast(ratio, target),
  };
}

/**
 * @param {Bench} bench
 * @param {{ name: string, root: string, source: string, id: string, target: number }} project
 */
async function oneTest(bench, { name, root, source, id, target }) {
  const edits = pickEdits(await pythonEdits(root, source), ["changed body"], bench.pairs + 3);
  /** @type {{ theirs: number[], ours: number[] }} */
  const times = { theirs: [], ours: [] };
  await withServer(assay(root), async (server) => {
    let thinking = 0;
    for (const [index, edit] of edits.entries()) {
      // An agent thinks between two runs, and the standby gets ready meanwhile.
      await sleep(thinking * 1500);
      const ours = await withSeededEdit(root, edit, () =>
        timed(() => server.call("execute_tests", { node_ids: [id] })),
      );
      await sleep(Math.max(thinking, ours.seconds) * 1500);
      const theirs = await withSeededEdit(root, edit, () => timed(() => runPytest(root, ["-q", id])));
      checkFields(bench, name, ours.value, { status: "passed", passed: 1 });
      thinking = theirs.seconds;
      if (index < 3) continue; // bytecode and the record are first made
      times.ours.push(ours.seconds);
      times.theirs.push(theirs.seconds);
    }
  });
  return speedRow(`One test after an edit, ${name}`, "cold pytest", times, target);
}

/**
 * @param {Bench} bench
 * @param {string} root
 * @param {string} testmonRoot
 */
function functionEdits(bench, root, testmonRoot) {
  return withServer(assay(root), async (server) => {
    await Promise.all([server.call("execute_tests"), runPytest(testmonRoot, TESTMON)]);
    /** @type {number[]} */
    const full = [];
    while (full.length < bench.pairs) full.push((await timed(() => runPytest(root))).seconds);
    /** @type {{ theirs: number[], ours: number[] }} */
    const times = { theirs: [], ours: [] };
    const changed = () => server.call("execute_tests", { changed_only: true });
    for (const edit of pickEdits(await pythonEdits(root, "src"), ["changed body"], FUNCTION_EDITS)) {
      await sleep(1000);
      const ours = await withSeededEdit(root, edit, () => timed(changed));
      bench.note(`${edit.file}:${edit.line}`, ours.value);
      checkFields(bench, edit.file, ours.value, { status: "passed" });
      await sleep(1000);
      const theirs = await withSeededEdit(testmonRoot, edit, () => timed(() => runPytest(testmonRoot, TESTMON)));
      bench.check([0, 5].includes(Number(theirs.value.exitCode)), `testmon failed: ${theirs.value.output.slice(-300)}`);
      times.ours.push(ours.seconds);
      times.theirs.push(theirs.seconds);
      // Undoing the edit is an edit too.
      await Promise.all([changed(), runPytest(testmonRoot, TESTMON)]);
    }
    const work = "Median one-function edit, click";
    return [
      speedRow(work, "the full native run", { ...times, theirs: times.ours.map(() => median(full)) }, 8),
      speedRow(work, "pytest-testmon", times, 2),
    ];
  });
}

/** @type {import("../lib/section.mjs").Section} */
export async function changes(bench) {
  /** @param {Parameters<typeof copyProject>[0]} project */
  const copy = (project) => copyProject(project, bench.scratch, newerPython());
  const root = copy(click);
  const testmonRoot = copy({ ...click, requirements: [...click.requirements, "pytest-testmon==2.2.0"] });
  const rows = [
    await oneTest(bench, {
      name: "seaborn",
      root: copy(seaborn),
      source: "seaborn",
      id: "tests/test_utils.py::test_ci_to_errsize",
      target: 10,
    }),
    await oneTest(bench, {
      name: "click",
      root,
      source: "src",
      id: "tests/test_basic.py::test_basic_functionality",
      target: 3,
    }),
    ...(await functionEdits(bench, root, testmonRoot)),
  ];
  return [table(rows)];
}
