// Tokens and time for real Vitest, Jest and Mocha projects: green, with one failure, and with hundreds of one cause.
import { copyProject } from "../javascript/copy.mjs";
import { runNative, summaryCounts } from "../javascript/native.mjs";
import { callPeer } from "../javascript/peer.mjs";
import { projects } from "../javascript/projects.mjs";
import { checkFields, checkShown } from "../lib/check-reply.mjs";
import { assay, withServer } from "../lib/mcp.mjs";
import { measureScenarios, scenarioTables } from "../lib/scenarios.mjs";
import { whole } from "../lib/table.mjs";
import { paired } from "../lib/timing.mjs";

/** @typedef {import("../javascript/projects.mjs").Project} Project */

/**
 * @param {import("../lib/section.mjs").Bench} bench
 * @param {{ project: Project, root: string, server: import("../lib/mcp.mjs").Server }} copy
 * @param {import("../lib/scenarios.mjs").Scenario} scenario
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

  const cells = { Project: name, Runner: framework, Failing: `${whole(counts.failed)} of ${whole(counts.total)}` };
  return { cells, tokenTarget, timing, peer };
}

/** @type {import("../lib/section.mjs").Section} */
export async function javascript(bench) {
  /** @type {import("../lib/scenarios.mjs").Measurement[]} */
  const rows = [];
  for (const project of projects) {
    const root = copyProject(project, bench.scratch);
    await withServer(assay(root, "--no-record", "--no-standby"), async (server) => {
      rows.push(
        ...(await measureScenarios(project, root, (scenario, line) =>
          measure(bench, { project, root, server }, scenario, line),
        )),
      );
    });
  }
  return scenarioTables(rows);
}
