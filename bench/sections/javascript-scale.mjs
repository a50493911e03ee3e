// The size of a long listing, and the server's memory under very large or very loud Mocha suites.
import { generatedProject, printMegabyte } from "../javascript/generated.mjs";
import { runNative, summaryCounts } from "../javascript/native.mjs";
import { assay, patience, withServer } from "../lib/mcp.mjs";
import { peakMegabytes } from "../lib/memory.mjs";
import { atMost, seconds, table, whole } from "../lib/table.mjs";
import { timed } from "../lib/timing.mjs";
import { replyTokens, tokens } from "../lib/tokens.mjs";
import { checkFields } from "../lib/verify.mjs";

/** @typedef {import("../lib/section.mjs").Bench} Bench */

const listingTarget = 500;
const memoryTarget = 200;

const [pass, fail] = ["assert.strictEqual(1 + 1, 2)", "assert.strictEqual(1 + 1, 3)"];
const loads = [
  { name: "200 MB printed by passing tests", files: 1, tests: 200, body: printMegabyte },
  { name: "200 MB printed by failing tests", files: 1, tests: 200, body: `${printMegabyte}; ${fail}`, fails: true },
  { name: "50,000 tests, passing", files: 500, tests: 100, body: pass },
  { name: "50,000 tests, all failing", files: 500, tests: 100, body: fail, fails: true },
];

/** @param {Bench} bench */
async function listing(bench) {
  const shape = { files: 100, tests: 20, body: pass };
  const root = generatedProject(shape, bench.scratch);
  const { output } = await runNative("mocha", root, ["--dry-run", "--reporter=spec"]);
  const { total } = summaryCounts("mocha", output);
  const reply = await withServer(assay(root), (server) => server.call("discover_tests"));
  bench.note("listing", reply);
  checkFields(bench, "listing", reply, { status: "ok", total });
  return {
    Tests: whole(total),
    Files: whole(shape.files),
    Mocha: whole(tokens(output)),
    Assay: whole(replyTokens(reply)),
    Target: atMost(replyTokens(reply), listingTarget),
  };
}

/**
 * @param {Bench} bench
 * @param {(typeof loads)[number]} load
 */
function memory(bench, load) {
  return withServer(assay(generatedProject(load, bench.scratch)), async (server) => {
    const run = await timed(() => server.call("execute_tests", { timeout: patience }));
    const peak = peakMegabytes(server.pid);
    const outcome = load.fails ? "failed" : "passed";
    const total = load.files * load.tests;
    bench.note(load.name, run.value);
    checkFields(bench, load.name, run.value, { status: outcome, [outcome]: total, total });
    return {
      Run: load.name,
      Time: seconds(run.seconds),
      Tokens: whole(replyTokens(run.value)),
      "Peak MB": peak === undefined ? "skipped: needs Linux" : whole(peak),
      Target: peak === undefined ? "" : atMost(peak, memoryTarget),
    };
  });
}

/** @type {import("../lib/section.mjs").Section} */
export async function javascriptScale(bench) {
  const listed = await listing(bench);
  const peaks = [];
  for (const load of loads) peaks.push(await memory(bench, load));
  return ["Tokens to list the tests:", table([listed]), "The server's memory:", table(peaks)];
}
