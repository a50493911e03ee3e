// Tokens and time for real Vitest, Jest and Mocha projects: green, with one failure, and with hundreds of one cause.
import { copyProject } from "../javascript/copy.mjs";
import { runNative, summaryCounts } from "../javascript/native.mjs";
import { callPeer } from "../javascript/peer.mjs";
import { projects } from "../javascript/projects.mjs";
import { checkFields, checkShown } from "../lib/check-reply.mjs";
import { withEdit } from "../lib/edit.mjs";
import { assay, withServer } from "../lib/mcp.mjs";
import { atMost, ratioWithRange, seconds, table, whole } from "../lib/table.mjs";
import { paired } from "../lib/timing.mjs";
import { replyTokens, tokens } from "../lib/tokens.mjs";

/** @typedef {import("../javascript/projects.mjs").Project} Project */

const timeTarget = 1.05;

/** @param {Project} project */
const scenariosOf = (project) => [
  { name: "green", fault: undefined, least: 0, most: 0, tokenTarget: 55 },
  { name: "one failure", fault: project.oneFailure, least: 1, most: 1, tokenTarget: 170 },
  { name: "one cause", fault: project.manyFailures, least: 200, most: Number.POSITIVE_INFINITY, tokenTarget: 350 },
];

/**
 * @param {import("../lib/section.mjs").Bench} bench
 * @param {{ project: Project, root: string, server: import("../lib/mcp.mjs").Server }} copy
 * @param {ReturnType<typeof scenariosOf>[number]} scenario
 * @param {number} [line] Where the fault is.
 */
async function measure(bench, { project, root, server }, { fault, least, most, tokenTarget, ...scenario }, line) {
  const { framework } = project;
  const name = `${project.name} ${project.version}`;
  const label = `${name}, ${scenario.name}`;
  // Jest keeps compiled files on disk, and the first side would otherwise pay for them after each edit.
  if (framework === "jest") await runNative(framework, root);
  const timing = await paired(
    bench.pairs,
    () => runNative(framework, root),
    () => server.call("execute_tests"),
  );
  const peer = framework === "vitest" ? await callPeer(root) : undefined;
  const [native, reply] = [timing.native.value, timing.assay.value];
  bench.note(label, reply);

  const counts = summaryCounts(framework, native.output);
  bench.check(counts.failed >= least && counts.failed <= most, `${label}: the runner has ${counts.failed} failing`);
  const status = fault ? "failed" : "passed";
  checkFields(bench, label, reply, { ...counts, errors: 0, status, framework, exit_code: native.exitCode });
  if (fault?.raises) {
    const place = `${fault.file}:${line}`;
    bench.check(native.output.includes(place), `${label}: the runner itself does not point at the edited line`);
    checkShown(bench, label, reply, [place, fault.to]);
  }
  if (peer) {
    bench.check(peer.value.text.includes(`"totalTests": ${counts.total}`), `${label}: the peer did not run the tests`);
  }

  const row = { Project: name, Runner: framework, Failing: `${whole(counts.failed)} of ${whole(counts.total)}` };
  return {
    size: {
      ...row,
      Native: whole(tokens(native.output)),
      Peer: peer ? whole(replyTokens(peer.value)) : "",
      Assay: whole(replyTokens(reply)),
      Target: atMost(replyTokens(reply), tokenTarget),
    },
    time: {
      ...row,
      Native: seconds(timing.native.seconds),
      Peer: peer ? seconds(peer.seconds) : "",
      Assay: seconds(timing.assay.seconds),
      "Assay ÷ native": ratioWithRange(timing),
      Target: atMost(timing.ratio, timeTarget),
    },
  };
}

/** @type {import("../lib/section.mjs").Section} */
export async function javascript(bench) {
  /** @type {Awaited<ReturnType<typeof measure>>[]} */
  const rows = [];
  for (const project of projects) {
    const root = copyProject(project, bench.scratch);
    await withServer(assay(root, "--no-record"), async (server) => {
      for (const scenario of scenariosOf(project)) {
        /** @param {number} [line] */
        const work = (line) => measure(bench, { project, root, server }, scenario, line);
        rows.push(await (scenario.fault ? withEdit(root, scenario.fault, work) : work()));
      }
    });
  }
  return ["Tokens:", table(rows.map((row) => row.size)), "Time:", table(rows.map((row) => row.time))];
}
