// Tokens and time for full runs of real projects: green, with one failure, and with hundreds of one cause.

import { checkFields, checkShown } from "../lib/check-reply.mjs";
import { withEdit } from "../lib/edit.mjs";
import { assay, patience, withServer } from "../lib/mcp.mjs";
import { atMost, ratioWithRange, seconds, table, whole } from "../lib/table.mjs";
import { paired } from "../lib/timing.mjs";
import { replyTokens, tokens } from "../lib/tokens.mjs";
import { copyProject } from "../python/copy.mjs";
import { runPytest, summaryCounts } from "../python/native.mjs";
import { callPeer, peerNotes } from "../python/peer.mjs";
import { projects } from "../python/projects.mjs";

const timeTarget = 1.05;

/** @param {import("../python/projects.mjs").Project} project */
const scenariosOf = (project) => [
  { name: "green", fault: undefined, least: 0, most: 0, tokenTarget: 55 },
  { name: "one failure", fault: project.oneFailure, least: 1, most: 1, tokenTarget: 170 },
  { name: "one cause", fault: project.manyFailures, least: 200, most: Number.POSITIVE_INFINITY, tokenTarget: 350 },
];

/**
 * @param {import("../lib/section.mjs").Bench} bench
 * @param {{ name: string, root: string, server: import("../lib/mcp.mjs").Server }} copy
 * @param {ReturnType<typeof scenariosOf>[number]} scenario
 * @param {number} [line] Where the fault is.
 */
async function measure(bench, { name, root, server }, { fault, least, most, tokenTarget, ...scenario }, line) {
  const label = `${name}, ${scenario.name}`;
  const timing = await paired(
    // pytest takes several times longer to print hundreds of tracebacks than to run the suite.
    most > 1 ? Math.ceil(bench.pairs / 3) : bench.pairs,
    () => runPytest(root),
    () => server.call("execute_tests"),
  );
  const peer = await callPeer(root, "execute_tests", { timeout: patience });
  const [native, reply] = [timing.native.value, timing.assay.value];
  bench.note(label, reply);

  const counts = summaryCounts(native.output);
  const failing = counts.failed + counts.errors;
  bench.check(failing >= least && failing <= most, `${label}: pytest itself has ${failing} failing`);
  checkFields(bench, label, reply, { ...counts, status: fault ? "failed" : "passed", exit_code: native.exitCode });
  if (fault?.raises) {
    bench.check(native.output.includes(fault.to), `${label}: pytest itself does not show the edited line`);
    checkShown(bench, label, reply, [`${fault.file}:${line}`, fault.to]);
  }
  if (peer) bench.check(peer.value.fields.exit_code === native.exitCode, `${label}: the peer did not run the tests`);

  const row = { Project: name, Failing: `${whole(failing)} of ${whole(counts.total)}` };
  return {
    size: {
      ...row,
      pytest: whole(tokens(native.output)),
      Peer: peer ? whole(replyTokens(peer.value)) : "skipped",
      Assay: whole(replyTokens(reply)),
      Target: atMost(replyTokens(reply), tokenTarget),
    },
    time: {
      ...row,
      pytest: seconds(timing.native.seconds),
      Peer: peer ? seconds(peer.seconds) : "skipped",
      Assay: seconds(timing.assay.seconds),
      "Assay ÷ pytest": ratioWithRange(timing),
      Target: atMost(timing.ratio, timeTarget),
    },
  };
}

/** @type {import("../lib/section.mjs").Section} */
export async function pytest(bench) {
  /** @type {Awaited<ReturnType<typeof measure>>[]} */
  const rows = [];
  for (const project of projects) {
    const root = copyProject(project, bench.scratch);
    // Writes the bytecode, which the first side would otherwise pay for.
    await runPytest(root, ["-q", "--collect-only"]);
    await withServer(assay(root, "--no-record", "--no-standby"), async (server) => {
      const copy = { name: `${project.name} ${project.version}`, root, server };
      for (const scenario of scenariosOf(project)) {
        /** @param {number} [line] */
        const work = (line) => measure(bench, copy, scenario, line);
        rows.push(await (scenario.fault ? withEdit(root, scenario.fault, work) : work()));
      }
    });
  }
  return ["Tokens:", table(rows.map((row) => row.size)), "Time:", table(rows.map((row) => row.time)), ...peerNotes];
}
