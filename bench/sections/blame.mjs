// Seeded changes with one faulty hunk among harmless ones: blame must name that hunk, and no other.
import { execFileSync } from "node:child_process";
import { cardValidator, zod } from "../javascript/projects.mjs";
import { assay, withServer } from "../lib/mcp.mjs";
import { brokenIn, runNatively } from "../lib/native-truth.mjs";
import { commit, restore } from "../lib/repository.mjs";
import { HarmlessEdits, placeAmong, whileChanged } from "../lib/seeded-changes.mjs";
import { describeEdit, pickEdits } from "../lib/seeded-edits.mjs";
import { pythonSubject, typeScriptSubject } from "../lib/subjects.mjs";
import { atLeast, atMost, seconds, table, whole } from "../lib/table.mjs";
import { median, timed } from "../lib/timing.mjs";
import { flask, jinja } from "../python/projects.mjs";

/** @typedef {import("../lib/subjects.mjs").Subject} Subject */
/** @typedef {Record<"hunks" | "reached" | "alone" | "wrong" | "seconds" | "tests" | "native", number>} Result */

const FAULTS = ["body", "body", "constant", "body", "signature"];
const LEAST_LIMIT = 5;

/**
 * The runner's arguments for one test of its report, with its output shown.
 * @param {string} id
 */
function argumentsFor(id) {
  const [place = "", name = ""] = id.split(/::(.*)/s);
  // The file comes last, or Jest would take it for another reporter.
  if (place.endsWith(".ts")) return ["-t", name.replaceAll(" > ", " ").replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), place];
  const [, module = "", suite] = /^(.*?)(?:\.([A-Z].*))?$/.exec(place || name) ?? [];
  return ["-s", "--tb=no", [`${module.replaceAll(".", "/")}.py`, suite, place && name].filter(Boolean).join("::")];
}

/** @param {string} root */
function countHunks(root) {
  /** @param {string[]} args */
  const git = (...args) => execFileSync("git", args, { cwd: root, encoding: "utf8" });
  const newFiles = git("ls-files", "--others", "--exclude-standard").match(/\n/g) ?? [];
  return (git("diff", "--unified=0").match(/^@@ /gm) ?? []).length + newFiles.length;
}

/**
 * @param {import("../lib/section.mjs").Bench} bench
 * @param {Subject} subject
 * @param {number} count
 * @returns {Promise<[string, Result[]]>}
 */
async function measure(bench, subject, count) {
  const { name, root } = subject;
  commit(root);
  const harmless = new HarmlessEdits(subject);
  const clean = await runNatively(subject);
  const edited = await whileChanged(subject, harmless.all(), () => runNatively(subject));
  if (!clean || !edited) throw new Error(`${name}: the tests do not end`);
  const harmed = brokenIn(clean, edited);
  bench.check(edited.size >= clean.size && harmed.length === 0, `${name}: the harmless edits break ${harmed[0]?.id}`);
  restore(root);
  // A traceback leads straight to an edit that only throws.
  const faults = subject.edits.filter(({ text }) => !/^raise |throw new/.test(text ?? ""));

  /** @type {Result[]} */
  const results = [];
  await withServer(assay(root), async (server) => {
    await server.call("verify", { only: ["tests"] });
    for (const fault of pickEdits(faults, FAULTS, faults.length)) {
      if (results.length >= Math.min(count, bench.edits ?? count)) break;
      const { value: truth, seconds: native } = await whileChanged(subject, [fault], () =>
        timed(() => runNatively(subject)),
      );
      const [broken] = truth ? brokenIn(clean, truth) : [];
      if (!broken) continue;
      const probed = [fault, ...harmless.probes(fault)];
      const { output } = await whileChanged(subject, probed, () => subject.runNative(argumentsFor(broken.id)));
      const hits = new Set(output.match(/(?<=probe )\d+(?=;)/g)?.map(Number));
      const reached = harmless.bodies.filter((_, index) => hits.has(index));
      const { edits, reachedCount } = harmless.around(fault, reached);
      const { file, first, last } = placeAmong(root, fault, edits);
      restore(root);
      const [hunks, plain, call] = await whileChanged(subject, edits, async () => {
        /** @param {boolean} blame */
        const ask = (blame) => timed(() => server.call("verify", { only: ["tests"], blame }));
        return /** @type {const} */ ([countHunks(root), await ask(false), await ask(true)]);
      });
      const { fields } = call.value;
      const culprits = /** @type {{ file: string, line: number, end?: number }[]} */ (fields.culprits ?? []);
      const wrong = culprits.filter(
        (each) => each.file !== file || each.line > last || (each.end ?? each.line) < first,
      );
      const alone = culprits.length === 1 && wrong.length === 0;
      const label = `${name}, ${describeEdit(fault)}`;
      const outcome = `${alone ? "named" : "MISSED"} among ${hunks} (${reachedCount} run), ${fields.new} new`;
      bench.note(`${label}: ${outcome}, ${seconds(call.seconds)} against ${seconds(native)}`, call.value);
      bench.check(wrong.length === 0, `${label}: named ${wrong[0]?.file}:${wrong[0]?.line}`);
      bench.check(hunks >= 5 && hunks <= 20, `${label}: the change has ${hunks} hunks`);
      results.push({
        ...{ hunks, reached: reachedCount, alone: Number(alone), wrong: Number(wrong.length > 0) },
        ...{ seconds: call.seconds, tests: plain.seconds, native },
      });
    }
  });
  return [name, results];
}

/** @param {[string, Result[]]} measured */
function rowsOf([name, results]) {
  /** @param {keyof Result} key */
  const sum = (key) => results.reduce((total, each) => total + each[key], 0);
  /** @param {keyof Result} key */
  const middle = (key) => median(results.map((each) => each[key]));
  const share = (100 * sum("alone")) / results.length;
  /** @param {(result: Result) => number} timeOf */
  const ratioOf = (timeOf) => median(results.map((each) => timeOf(each) / Math.max(each.native, LEAST_LIMIT)));
  const ratio = ratioOf((each) => each.seconds);
  return {
    accuracy: {
      ...{ Project: name, Changes: whole(results.length), "Median hunks": whole(middle("hunks")) },
      "Harmless hunks that a failing test runs": `${whole((100 * sum("reached")) / (sum("hunks") - results.length))}%`,
      ...{ "Named alone": whole(sum("alone")), "Wrong hunk named": whole(sum("wrong")) },
      Target: `${whole(share)}%, ${atLeast(share, 90)}`,
    },
    time: {
      ...{ Project: name, "Native run": seconds(middle("native")), "First verify": seconds(middle("tests")) },
      ...{ Blame: seconds(middle("seconds")), Slowest: seconds(Math.max(...results.map((each) => each.seconds))) },
      ...{ "Blame ÷ limit": ratio.toFixed(2), Target: atMost(ratio, 1) },
      "Both calls ÷ limit": ratioOf((each) => each.tests + each.seconds).toFixed(2),
    },
  };
}

/** @type {import("../lib/section.mjs").Section} */
export async function blame(bench) {
  /** @param {Parameters<typeof pythonSubject>[0]} project */
  const python = (project) => pythonSubject(project, bench.scratch, ["pytest-timeout==2.4.0"]);
  // Fewer where a run takes longer.
  const projects = [
    await measure(bench, await python(flask), 20),
    await measure(bench, await python(jinja), 20),
    await measure(bench, typeScriptSubject(zod, bench.scratch), 10),
    await measure(bench, typeScriptSubject(cardValidator, bench.scratch), 10),
  ];
  const rows = [...projects.map(rowsOf), rowsOf(["All", projects.flatMap(([, results]) => results)])];
  return [table(rows.map(({ accuracy }) => accuracy)), table(rows.map(({ time }) => time))];
}
