// Tokens and time for full runs of real projects: green, with one failure, and with hundreds of one cause.

import { barChart } from "../lib/chart.mjs";
import { checkFields, checkShown } from "../lib/check-reply.mjs";
import { assay, patience, withServer } from "../lib/mcp.mjs";
import { measureScenarios, scenarioTables, tokensOf } from "../lib/scenarios.mjs";
import { whole } from "../lib/table.mjs";
import { paired } from "../lib/timing.mjs";
import { copyProject } from "../python/copy.mjs";
import { runPytest, summaryCounts } from "../python/native.mjs";
import { callPeer, peerNotes } from "../python/peer.mjs";
import { projects } from "../python/projects.mjs";

/**
 * @param {import("../lib/section.mjs").Bench} bench
 * @param {{ name: string, root: string, server: import("../lib/mcp.mjs").Server }} copy
 * @param {import("../lib/scenarios.mjs").Scenario} scenario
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

  const cells = { Project: name, Failing: `${whole(failing)} of ${whole(counts.total)}` };
  return { cells, tokenTarget, timing, peer };
}

/** @type {import("../lib/section.mjs").Section} */
export async function pytest(bench) {
  /** @type {import("../lib/scenarios.mjs").Measurement[]} */
  const rows = [];
  for (const project of projects) {
    const root = copyProject(project, bench.scratch);
    // Writes the bytecode, which the first side would otherwise pay for.
    await runPytest(root, ["-q", "--collect-only"]);
    await withServer(assay(root, "--no-record", "--no-standby"), async (server) => {
      const copy = { name: `${project.name} ${project.version}`, root, server };
      rows.push(...(await measureScenarios(project, root, (scenario, line) => measure(bench, copy, scenario, line))));
    });
  }
  const groups = rows.map((row) => {
    const { peer, native, assay } = tokensOf(row);
    return { label: `${row.cells.Project?.split(" ")[0]}, ${row.cells.Failing} fail`, values: [peer, native, assay] };
  });
  const series = ["mcp-pytest-runner", "pytest -q --tb=short", "Assay"];
  bench.draw("tokens.svg", barChart("Tokens for a full run (logarithmic)", series, groups));
  return [...scenarioTables(rows), ...peerNotes];
}
