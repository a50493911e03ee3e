// Coverage of a real Python and a real TypeScript project: every file's uncovered lines, tokens and time.
import { copyProject as copyRelease } from "../javascript/copy.mjs";
import { coveragePackages, readIstanbulReport, runVitestCoverage } from "../javascript/coverage.mjs";
import { summaryCounts as vitestCounts } from "../javascript/native.mjs";
import { zod } from "../javascript/projects.mjs";
import { checkFields } from "../lib/check-reply.mjs";
import { wholeResult } from "../lib/cli.mjs";
import { assay, withServer } from "../lib/mcp.mjs";
import { differences } from "../lib/snapshot.mjs";
import { atMost, ratioWithRange, seconds, table, whole } from "../lib/table.mjs";
import { paired } from "../lib/timing.mjs";
import { replyTokens, tokens } from "../lib/tokens.mjs";
import { copyProject } from "../python/copy.mjs";
import { coverageRequirements, readTermMissing, runPytestCov } from "../python/coverage.mjs";
import { summaryCounts as pytestCounts } from "../python/native.mjs";
import { flask } from "../python/projects.mjs";

/** @typedef {import("../lib/section.mjs").Bench} Bench */

/**
 * @template Result
 * @typedef {object} Subject
 * @property {string} name
 * @property {string} root
 * @property {{ source: string[], exclude?: string[] }} scope What both sides measure.
 * @property {() => Promise<Result>} run The native coverage run.
 * @property {(result: Result) => { uncovered: Map<string, string>, executable: number, counts: Record<string, number> }} read
 */

const tokenTarget = 500;
const timeTarget = 1.1;

/**
 * @template {{ output: string, exitCode: number | null }} Result
 * @param {Bench} bench
 * @param {Subject<Result>} subject
 */
async function measure(bench, { name, root, scope, run, read }) {
  const flags = Object.entries(scope).flatMap(([flag, globs]) => globs.map((glob) => `--${flag}=${glob}`));
  // Going first, this also fills the caches that the first timed side would otherwise pay for.
  /** @type {{ files?: { file: string, uncovered?: string }[] }} */
  const { files = [] } = wholeResult(root, ["coverage", ...flags]);
  const timing = await withServer(assay(root), (server) =>
    paired(bench.pairs, run, () => server.call("coverage", scope)),
  );
  const [native, reply] = [timing.native.value, timing.assay.value];
  bench.note(name, reply);

  const { uncovered, executable, counts } = read(native);
  checkFields(bench, name, reply, { ...counts, status: "passed", exit_code: native.exitCode });
  const lines = String(reply.fields.lines);
  bench.check(lines.endsWith(`/${executable}`), `${name}: lines is ${lines}, not out of ${executable}`);
  const ours = new Map(files.map((entry) => [entry.file, entry.uncovered ?? ""]));
  const unequal = differences(uncovered, ours);
  for (const file of unequal) {
    const [actual, expected] = [ours, uncovered].map((side) => (side.has(file) ? `"${side.get(file)}"` : "absent"));
    bench.check(false, `${name}: ${file} is ${actual}, not ${expected}`);
  }

  const all = new Set([...uncovered.keys(), ...ours.keys()]).size;
  return {
    size: {
      Project: name,
      "Executable lines": whole(executable),
      "Files equal": `${all - unequal.length} of ${all}`,
      "Native tokens": whole(tokens(native.output)),
      "Assay tokens": whole(replyTokens(reply)),
      Target: atMost(replyTokens(reply), tokenTarget),
    },
    time: {
      Project: name,
      Native: seconds(timing.native.seconds),
      Assay: seconds(timing.assay.seconds),
      "Assay ÷ native": ratioWithRange(timing),
      Target: atMost(timing.ratio, timeTarget),
    },
  };
}

/** @param {Bench} bench */
function python(bench) {
  const root = copyProject({ ...flask, requirements: [...flask.requirements, ...coverageRequirements] }, bench.scratch);
  const source = "src/flask";
  return measure(bench, {
    name: `${flask.name} ${flask.version}`,
    root,
    scope: { source: [source] },
    run: () => runPytestCov(root, source),
    read: ({ output }) => ({ ...readTermMissing(output), counts: pytestCounts(output) }),
  });
}

/** @param {Bench} bench */
function typescript(bench) {
  const root = copyRelease({ ...zod, packages: [...zod.packages, ...coveragePackages] }, bench.scratch);
  const scope = { source: ["src/v3/**/*.ts"], exclude: ["src/v3/tests/**", "src/v3/benchmarks/**"] };
  return measure(bench, {
    name: `${zod.name} ${zod.version}`,
    root,
    scope,
    run: () => runVitestCoverage(root, scope),
    read: ({ output, report }) => ({ ...readIstanbulReport(root, report), counts: vitestCounts("vitest", output) }),
  });
}

/** @type {import("../lib/section.mjs").Section} */
export async function coverage(bench) {
  const rows = [await python(bench), await typescript(bench)];
  return ["Lines and tokens:", table(rows.map((row) => row.size)), "Time:", table(rows.map((row) => row.time))];
}
