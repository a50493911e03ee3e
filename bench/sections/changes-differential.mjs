// Seeded edits to real projects: changed_only, through a standby, must show every failure that a cold full run does.
import { cardValidator, zod } from "../javascript/projects.mjs";
import { assay, withServer } from "../lib/mcp.mjs";
import { BREAKING, describeEdit, pickEdits, withSeededEdit } from "../lib/seeded-edits.mjs";
import { pythonSubject, typeScriptSubject } from "../lib/subjects.mjs";
import { table, whole } from "../lib/table.mjs";
import { median } from "../lib/timing.mjs";
import { click, flask, itsdangerous, jinja, tomlkit } from "../python/projects.mjs";

/** @param {Map<string, string>} outcomes */
const failing = (outcomes) => [...outcomes].flatMap(([id, outcome]) => (outcome === "failed" ? id : []));

/**
 * @param {import("../lib/section.mjs").Bench} bench
 * @param {import("../lib/subjects.mjs").Subject} subject
 * @param {number} count
 */
function compare(bench, subject, count) {
  const { name, root } = subject;
  return withServer(assay(root), async (server) => {
    /** @param {Record<string, unknown>} args */
    async function both(args) {
      const [reply, { exitCode, output }] = await Promise.all([
        server.call("execute_tests", { ...args, args: subject.reportFlags("assay") }),
        subject.runNative(subject.reportFlags("cold")),
      ]);
      return {
        reply,
        exitCode,
        isCutOff: /session-timeout/.test(output + reply.text),
        ours: subject.takeOutcomes("assay"),
        cold: subject.takeOutcomes("cold"),
      };
    }
    await both({});
    const { ours, cold } = await both({});
    const differing =
      [...cold].filter(([id, outcome]) => ours.get(id) !== outcome).length + Math.abs(ours.size - cold.size);
    bench.check(
      cold.size > 0 && differing === 0,
      `${name}: ${differing} outcomes differ between a standby and a cold run`,
    );

    /** @type {Record<"breaks" | "failures" | "missed" | "stray" | "ran" | "wrong" | "everything", number>[]} */
    const results = [];
    // Each call sees the last edit undone and the next one made.
    for (const edit of pickEdits(subject.edits, BREAKING, count)) {
      const run = await withSeededEdit(root, edit, () => both({ changed_only: true }));
      const label = `${name}, ${describeEdit(edit)}`;
      // An edit that makes tests loop ends both runs early, each at another test.
      const compared = failing(run.cold).filter((id) => !run.isCutOff || run.ours.has(id));
      const missed = compared.filter((id) => !/^(failed|stray)$/.test(run.ours.get(id) ?? ""));
      const wrong = failing(run.ours).filter((id) => run.cold.get(id) === "passed");
      bench.note(`${label}: ran ${run.ours.size}, missed ${missed.length}, wrongly failed ${wrong.length}`, run.reply);
      bench.check(missed.length === 0, `${label}: missed ${missed.length}, such as ${missed[0]}`);
      bench.check(run.exitCode === 0 || run.reply.fields.status !== "passed", `${label}: falsely green`);
      results.push({
        ...{ breaks: Number(run.exitCode !== 0), failures: failing(run.cold).length, ran: run.ours.size },
        ...{
          missed: missed.length,
          wrong: wrong.length,
          everything: Number(run.reply.text.includes("Ran everything")),
        },
        stray: [...run.cold.values()].filter((outcome) => outcome === "stray").length,
      });
    }
    /** @param {keyof (typeof results)[number]} key */
    const sum = (key) => whole(results.reduce((total, each) => total + each[key], 0));
    return {
      Project: name,
      Edits: whole(results.length),
      "That break tests": sum("breaks"),
      "Failures, cold": sum("failures"),
      Missed: sum("missed"),
      "Failed only in Assay": sum("wrong"),
      "Leak warnings": sum("stray"),
      "Ran everything": sum("everything"),
      "Median tests run": `${whole(median(results.map(({ ran }) => ran)))} of ${whole(cold.size)}`,
      "Standby differs": whole(differing),
    };
  });
}

/** @type {import("../lib/section.mjs").Section} */
export async function changesDifferential(bench) {
  /** @param {Parameters<typeof pythonSubject>[0]} project */
  const python = (project) => pythonSubject(project, bench.scratch, ["pytest-timeout==2.4.0"]);
  // Fewer where a full run takes longer.
  const rows = [
    await compare(bench, await python(flask), 78),
    await compare(bench, await python(itsdangerous), 260),
    await compare(bench, await python(tomlkit), 52),
    await compare(bench, await python(jinja), 52),
    await compare(bench, await python(click), 13),
    await compare(bench, typeScriptSubject(zod, bench.scratch), 26),
    await compare(bench, typeScriptSubject(cardValidator, bench.scratch), 26),
  ];
  return [table(rows)];
}
