// The size of a long listing, and the server's memory under very large or very loud suites.
import { mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { checkFields } from "../lib/check-reply.mjs";
import { memoryUnderLoad } from "../lib/load.mjs";
import { assay, withServer } from "../lib/mcp.mjs";
import { writeFiles } from "../lib/scratch.mjs";
import { atMost, table, whole } from "../lib/table.mjs";
import { replyTokens, tokens } from "../lib/tokens.mjs";
import { addEnvironment, copyProject } from "../python/copy.mjs";
import { generatedSuite, printMegabyte } from "../python/generated.mjs";
import { runPytest } from "../python/native.mjs";
import { callPeer, peerNotes } from "../python/peer.mjs";
import { click, latestPytest } from "../python/projects.mjs";

/** @typedef {import("../lib/section.mjs").Bench} Bench */

const listingTarget = 500;

const loads = [
  { name: "200 MB printed, not captured (`-s`)", files: 1, tests: 200, body: printMegabyte, args: ["-s"] },
  { name: "200 MB printed by failing tests", files: 1, tests: 200, body: `${printMegabyte}; assert 0`, fails: true },
  { name: "50,000 tests, passing", files: 500, tests: 100, body: "assert 1 + 1 == 2" },
  {
    name: "50,000 tests, all failing",
    files: 500,
    tests: 100,
    body: "assert 1 + 1 == 3",
    fails: true,
  },
];

/**
 * @param {string} root
 * @param {Parameters<typeof generatedSuite>[0]} shape
 */
function replaceTests(root, shape) {
  rmSync(join(root, "tests"), { recursive: true, force: true });
  writeFiles(root, generatedSuite(shape));
}

/**
 * @param {Bench} bench
 * @param {string} name
 * @param {string} root
 */
async function listing(bench, name, root) {
  const { output } = await runPytest(root, ["-q", "--collect-only"]);
  const ids = output.split("\n").filter((line) => line.includes("::"));
  const peer = await callPeer(root, "discover_tests", {});
  const reply = await withServer(assay(root), (server) => server.call("discover_tests"));
  bench.note(`listing ${name}`, reply);
  checkFields(bench, `listing ${name}`, reply, { status: "ok", total: ids.length });
  return {
    Project: name,
    Tests: whole(ids.length),
    Files: whole(new Set(ids.map((id) => id.split("::")[0])).size),
    pytest: whole(tokens(output)),
    Peer: peer ? whole(replyTokens(peer.value)) : "skipped",
    Assay: whole(replyTokens(reply)),
    Target: atMost(replyTokens(reply), listingTarget),
  };
}

/** @type {import("../lib/section.mjs").Section} */
export async function pytestScale(bench) {
  const root = mkdtempSync(join(bench.scratch, "generated-"));
  writeFiles(root, { "pytest.ini": "[pytest]\ntestpaths = tests\n" });
  addEnvironment(root, [latestPytest]);

  replaceTests(root, { files: 100, tests: 20, body: "pass" });
  const listings = [
    await listing(bench, `${click.name} ${click.version}`, copyProject(click, bench.scratch)),
    await listing(bench, "generated", root),
  ];
  const peaks = [];
  for (const load of loads) {
    replaceTests(root, load);
    peaks.push(await memoryUnderLoad(bench, load, root));
  }
  return ["Tokens to list the tests:", table(listings), ...peerNotes, "The server's memory:", table(peaks)];
}
