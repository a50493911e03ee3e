// ruff and ty: totals and an untouched tree on a real project, then tokens and added time from 3 to 50,000 findings.
import { mkdtempSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { checkFields } from "../lib/check-reply.mjs";
import { withEdit } from "../lib/edit.mjs";
import { assay, withServer } from "../lib/mcp.mjs";
import { writeFiles } from "../lib/scratch.mjs";
import { differences, snapshot } from "../lib/snapshot.mjs";
import { atMost, table, whole } from "../lib/table.mjs";
import { paired } from "../lib/timing.mjs";
import { replyTokens, tokens } from "../lib/tokens.mjs";
import { checkerRequirements, readChecker, runChecker } from "../python/checkers.mjs";
import { copyProject } from "../python/copy.mjs";
import { manyLintFindings, ruffConfig, threeLintFindings, threeTypeFindings } from "../python/findings.mjs";
import { flask } from "../python/projects.mjs";

/** @typedef {import("../lib/section.mjs").Bench} Bench */
/** @typedef {import("../python/checkers.mjs").Tool} Tool */

const targets = { fewTokens: 130, manyTokens: 600, addedMilliseconds: 30 };
const [many, most] = [5_000, 50_000];

// Flask's own `fix = true` stays. The shorter lines give the formatter something to rewrite.
const everyRule = {
  file: "pyproject.toml",
  from: "[tool.ruff.lint]\nselect = [",
  to: 'line-length = 79\n\n[tool.ruff.lint]\nselect = [\n    "ALL",',
};

/** @param {number} value */
const milliseconds = (value) => `${value.toFixed(1)} ms`;

/**
 * Holds a reply to the native result, and gives the cells that compare them.
 * @param {Bench} bench
 * @param {{ subject: string, tool: Tool, tokenTarget: number }} row
 * @param {Awaited<ReturnType<typeof runChecker>>} native
 * @param {import("../lib/mcp.mjs").Reply} reply
 */
function compare(bench, { subject, tool, tokenTarget }, { output, exitCode }, reply) {
  const label = `${subject}, ${tool}`;
  bench.note(label, reply);
  const { text, total } = readChecker(tool, output);
  checkFields(bench, label, reply, { status: exitCode === 0 ? "passed" : "failed", exit_code: exitCode, total });
  return {
    Checked: subject,
    Tool: tool,
    "Native total": whole(total),
    "Assay total": whole(Number(reply.fields.total)),
    "Native tokens": whole(tokens(text)),
    "Assay tokens": whole(replyTokens(reply)),
    Target: atMost(replyTokens(reply), tokenTarget),
  };
}

/**
 * @param {Bench} bench
 * @param {string} root
 */
async function realProject(bench, root) {
  const subject = `${flask.name} ${flask.version}`;
  const before = snapshot(root);
  const sizes = [];
  for (const tool of /** @type {Tool[]} */ (["ruff_check", "ruff_format", "ty_check"])) {
    const native = await runChecker(tool, root, []);
    const reply = await withServer(assay(root), (server) => server.call(tool));
    sizes.push(compare(bench, { subject, tool, tokenTarget: targets.manyTokens }, native, reply));
  }
  const changed = differences(before, snapshot(root));
  bench.check(changed.length === 0, `${subject}: the checks changed ${changed.slice(0, 10).join(", ")}`);
  const entries = `${whole(before.size)} files and folders`;
  return { sizes, writes: `Changed, added or removed in ${subject}: ${changed.length} of ${entries}.` };
}

/**
 * @param {Bench} bench
 * @param {{ root: string, server: import("../lib/mcp.mjs").Server }} copy
 * @param {{ tool: Tool, path: string, findings: number }} scenario
 */
async function measure(bench, { root, server }, { tool, path, findings }) {
  const isOneFile = path.endsWith(".py");
  const subject = isOneFile ? "one file" : "generated";
  // A pair is cheap, and the difference is small beside the noise.
  const pairs = bench.pairs * (isOneFile ? 21 : 3);
  const timing = await paired(
    pairs,
    () => runChecker(tool, root, [path]),
    () => server.call(tool, { paths: [path] }),
  );
  checkFields(bench, `${path}, as generated`, timing.assay.value, { total: findings });
  const tokenTarget = isOneFile ? targets.fewTokens : targets.manyTokens;
  const added = (timing.assay.seconds - timing.native.seconds) * 1000;
  return {
    added,
    size: compare(bench, { subject, tool, tokenTarget }, timing.native.value, timing.assay.value),
    time: {
      Checked: subject,
      Tool: tool,
      Findings: whole(findings),
      Pairs: whole(pairs),
      Native: milliseconds(timing.native.seconds * 1000),
      Assay: milliseconds(timing.assay.seconds * 1000),
      Added: milliseconds(added),
      Target: isOneFile ? atMost(added, targets.addedMilliseconds) : "",
    },
  };
}

/**
 * @param {Bench} bench
 * @param {string} environment A virtual environment with the checkers.
 */
function generatedProject(bench, environment) {
  const root = mkdtempSync(join(bench.scratch, "findings-"));
  symlinkSync(environment, join(root, ".venv"), "junction");
  writeFiles(root, {
    "ruff.toml": ruffConfig,
    "shop/till.py": threeLintFindings,
    "shop/labels.py": threeTypeFindings,
    ...manyLintFindings("many", many),
    ...manyLintFindings("most", most),
  });
  return withServer(assay(root), async (server) => {
    const copy = { root, server };
    const lint = await measure(bench, copy, { tool: "ruff_check", path: "shop/till.py", findings: 3 });
    const types = await measure(bench, copy, { tool: "ty_check", path: "shop/labels.py", findings: 3 });
    const smaller = await measure(bench, copy, { tool: "ruff_check", path: "many", findings: many });
    const larger = await measure(bench, copy, { tool: "ruff_check", path: "most", findings: most });
    return { rows: [lint, types, smaller, larger], smaller: smaller.added, larger: larger.added };
  });
}

/**
 * A fixed cost plus a cost per finding grows by no more than the findings do.
 * @param {{ smaller: number, larger: number }} added
 */
function growth({ smaller, larger }) {
  if (smaller <= 0 || larger <= 0) return "Growth is not measured: noise hid the added time.";
  const [factor, linear] = [larger / smaller, most / many];
  return `${linear} times the findings add ${factor.toFixed(1)} times the time: ${atMost(factor, linear)}.`;
}

/** @type {import("../lib/section.mjs").Section} */
export async function checks(bench) {
  const root = copyProject({ ...flask, requirements: [...flask.requirements, ...checkerRequirements] }, bench.scratch);
  const real = await withEdit(root, everyRule, () => realProject(bench, root));
  const generated = await generatedProject(bench, join(root, ".venv"));
  return [
    "Totals and tokens:",
    table([...real.sizes, ...generated.rows.map((row) => row.size)]),
    real.writes,
    "Time:",
    table(generated.rows.map((row) => row.time)),
    growth(generated),
  ];
}
