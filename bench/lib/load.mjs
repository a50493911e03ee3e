import { checkFields } from "./check-reply.mjs";
import { assay, patience, withServer } from "./mcp.mjs";
import { peakMegabytes } from "./memory.mjs";
import { atMost, seconds, whole } from "./table.mjs";
import { timed } from "./timing.mjs";
import { replyTokens } from "./tokens.mjs";

const memoryTarget = 200;

/**
 * Runs the generated suite in `root` through a fresh server, for a row with that server's peak memory.
 * @param {import("./section.mjs").Bench} bench
 * @param {{ name: string, files: number, tests: number, fails?: boolean, args?: string[] }} load
 * @param {string} root
 */
export function memoryUnderLoad(bench, load, root) {
  return withServer(assay(root), async (server) => {
    const run = await timed(() => server.call("execute_tests", { args: load.args, timeout: patience }));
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
