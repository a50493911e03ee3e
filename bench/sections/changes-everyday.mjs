// What changed_only gains on the edits that make up most of a day, with default settings.
import { setTimeout as sleep } from "node:timers/promises";
import { cardValidator, zod } from "../javascript/projects.mjs";
import { checkFields } from "../lib/check-reply.mjs";
import { assay, withServer } from "../lib/mcp.mjs";
import { describeEdit, EVERYDAY, pickEdits, withSeededEdit } from "../lib/seeded-edits.mjs";
import { pythonSubject, typeScriptSubject } from "../lib/subjects.mjs";
import { atLeast, atMost, seconds, table } from "../lib/table.mjs";
import { median, timed } from "../lib/timing.mjs";
import { click, flask, jinja } from "../python/projects.mjs";

/** An agent thinks between two runs, and a standby gets ready meanwhile. */
const THINKING_MS = 700;
const LONG_SUITE_SECONDS = 5;

/** @param {number[]} numbers */
const mean = (numbers) => numbers.reduce((sum, each) => sum + each, 0) / numbers.length;
/** @param {number} share */
const percent = (share) => `${(share * 100).toFixed(0)}%`;

/**
 * @param {import("../lib/section.mjs").Bench} bench
 * @param {import("../lib/subjects.mjs").Subject} subject
 */
function measure(bench, { name, root, edits, runNative }) {
  return withServer(assay(root), async (server) => {
    const changed = () => timed(() => server.call("execute_tests", { changed_only: true }));
    await runNative();
    const { status, total } = (await server.call("execute_tests")).fields;
    bench.check(status === "passed", `${name} does not pass before any edit`);
    /** @type {Record<"native" | "idle", number[]>} */
    const { native, idle } = { native: [], idle: [] };
    const runs = [];
    const kinds = [...EVERYDAY, "changed body"];
    for (const [index, edit] of pickEdits(edits, kinds, kinds.length * bench.pairs).entries()) {
      if (index % kinds.length === 0) {
        native.push((await timed(runNative)).seconds);
        await changed();
        const again = await changed();
        checkFields(bench, `${name}, no edit`, again.value, { total: 0 });
        idle.push(again.seconds);
      }
      await sleep(THINKING_MS);
      const { value, seconds } = await withSeededEdit(root, edit, changed);
      bench.note(`${name}, ${describeEdit(edit)}: ${value.fields.total} in ${seconds.toFixed(2)} s`, value);
      runs.push({ kind: edit.kind, seconds, share: Math.min(1, Number(value.fields.total) / Number(total)) });
      // Undoing the edit is an edit too.
      await changed();
    }
    return { name, runs, native: median(native), idle: median(idle) };
  });
}

/** @type {import("../lib/section.mjs").Section} */
export async function changesEveryday(bench) {
  /** @type {Awaited<ReturnType<typeof measure>>[]} */
  const all = [];
  for (const project of [click, flask, jinja])
    all.push(await measure(bench, await pythonSubject(project, bench.scratch)));
  for (const project of [zod, cardValidator]) all.push(await measure(bench, typeScriptSubject(project, bench.scratch)));

  const shares = [...EVERYDAY, "changed body"].map((kind) => {
    const cells = all.map(({ name, runs }) => [
      name,
      percent(mean(runs.flatMap((run) => (run.kind === kind ? run.share : [])))),
    ]);
    return { "Mean share of tests run": kind, ...Object.fromEntries(cells) };
  });
  const times = all.map(({ name, runs, native, idle }) => {
    const everyday = runs.filter(({ kind }) => EVERYDAY.includes(kind));
    const share = mean(everyday.map((run) => run.share));
    const taken = everyday.map((run) => run.seconds);
    const gain = native / mean(taken);
    return {
      Project: name,
      "Mean share": `${percent(share)}, ${atMost(share * 100, 15)}`,
      "Native full run": seconds(native),
      "Assay, mean": seconds(mean(taken)),
      "Assay, median": seconds(median(taken)),
      "Gain, of the mean": `${gain.toFixed(1)}${native >= LONG_SUITE_SECONDS ? `, ${atLeast(gain, 5)}` : ""}`,
      "No edit": `${seconds(idle)}, ${atMost(idle, 0.15)}`,
    };
  });
  return [table(shares), table(times)];
}
