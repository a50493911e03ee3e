// What a full run costs while it records, against the native one.
import { mkdtempSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { newerPython } from "../../scripts/newer-python.mjs";
import { copyProject as copyPackage } from "../javascript/copy.mjs";
import { runNative } from "../javascript/native.mjs";
import { cardValidator, zod } from "../javascript/projects.mjs";
import { checkFields } from "../lib/check-reply.mjs";
import { assay, withServer } from "../lib/mcp.mjs";
import { writeFiles } from "../lib/scratch.mjs";
import { atMost, ratioWithRange, seconds, table, whole } from "../lib/table.mjs";
import { paired } from "../lib/timing.mjs";
import { addEnvironment, copyProject } from "../python/copy.mjs";
import { callingSuite } from "../python/generated.mjs";
import { runPytest } from "../python/native.mjs";
import { click, flask, latestPytest } from "../python/projects.mjs";

/** A pytest plugin that notes its process's peak memory, on Linux. */
const PEAK = `import atexit, pathlib
atexit.register(lambda: pathlib.Path(__file__).parent.with_name("peak").write_text(pathlib.Path("/proc/self/status").read_text()))
`;

/**
 * @param {import("../lib/section.mjs").Bench} bench
 * @param {string} name
 * @param {string} root
 * @param {import("../javascript/native.mjs").Framework} [framework] Unless it is pytest.
 */
function measure(bench, name, root, framework) {
  const weighs = !framework && process.platform === "linux";
  if (weighs) writeFiles(root, { "peak_memory.py": PEAK });
  const args = weighs ? ["-p", "peak_memory"] : [];
  /** @template T @param {Promise<T>} run */
  const weighed = async (run) => ({
    result: await run,
    megabytes: weighs ? Number(/VmHWM:\s+(\d+)/.exec(readFileSync(join(root, "../peak"), "utf8"))?.[1]) / 1000 : 0,
  });
  return withServer(assay(root), async (server) => {
    const theirs = () => weighed(framework ? runNative(framework, root) : runPytest(root, ["-q", ...args]));
    const ours = () => weighed(server.call("execute_tests", { args }));
    await theirs();
    await ours();
    const timing = await paired(bench.pairs, theirs, ours);
    const { result, megabytes } = timing.assay.value;
    checkFields(bench, name, result, { status: "passed" });
    const memory = megabytes / timing.native.value.megabytes;
    const records = `${root}-cache/assay/v1/records`;
    return {
      Project: name,
      Tests: whole(Number(result.fields.total)),
      Native: seconds(timing.native.seconds),
      Assay: seconds(timing.assay.seconds),
      Time: `${ratioWithRange(timing)}, ${atMost(timing.ratio, 1.15)}`,
      "The runner's memory": weighs
        ? `${memory.toFixed(2)} of ${whole(timing.native.value.megabytes)} MB, ${atMost(memory, 1.5)}`
        : "",
      Record: `${whole(statSync(join(records, readdirSync(records)[0] ?? "")).size / 1000)} kB`,
    };
  });
}

/** @type {import("../lib/section.mjs").Section} */
export async function recording(bench) {
  const rows = [];
  for (const project of [click, flask])
    rows.push(await measure(bench, project.name, copyProject(project, bench.scratch, newerPython())));
  for (const files of [10, 100]) {
    const root = mkdtempSync(join(bench.scratch, "generated-"));
    writeFiles(root, callingSuite(files));
    addEnvironment(root, [latestPytest], newerPython());
    rows.push(await measure(bench, "generated", root));
  }
  for (const project of [zod, cardValidator])
    rows.push(await measure(bench, project.name, copyPackage(project, bench.scratch), project.framework));
  return [table(rows)];
}
