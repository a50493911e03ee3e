// The size of a long listing, and the server's memory under very large or very loud Mocha suites.
import { generatedProject, printMegabyte } from "../javascript/generated.mjs";
import { runNative, summaryCounts } from "../javascript/native.mjs";
import { checkFields } from "../lib/check-reply.mjs";
import { memoryUnderLoad } from "../lib/load.mjs";
import { assay, withServer } from "../lib/mcp.mjs";
import { atMost, table, whole } from "../lib/table.mjs";
import { replyTokens, tokens } from "../lib/tokens.mjs";

/** @typedef {import("../lib/section.mjs").Bench} Bench */

const listingTarget = 500;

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

/** @type {import("../lib/section.mjs").Section} */
export async function javascriptScale(bench) {
  const listed = await listing(bench);
  const peaks = [];
  for (const load of loads) peaks.push(await memoryUnderLoad(bench, load, generatedProject(load, bench.scratch)));
  return ["Tokens to list the tests:", table([listed]), "The server's memory:", table(peaks)];
}
