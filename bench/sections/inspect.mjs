// inspect on a test that a seeded fault breaks: its time beside the runner's own run of that test, and its tokens.
import { cardValidator, zod } from "../javascript/projects.mjs";
import { runCommand } from "../lib/command.mjs";
import { assay, executable, withServer } from "../lib/mcp.mjs";
import { commit } from "../lib/repository.mjs";
import { applySeededEdit, describeEdit, pickEdits } from "../lib/seeded-edits.mjs";
import { pythonSubject, typeScriptSubject } from "../lib/subjects.mjs";
import { atMost, seconds, table, whole } from "../lib/table.mjs";
import { median, paired, timed } from "../lib/timing.mjs";
import { replyTokens } from "../lib/tokens.mjs";
import { flask, jinja } from "../python/projects.mjs";

/** @typedef {import("../lib/section.mjs").Bench} Bench */
/** @typedef {import("../lib/subjects.mjs").Subject} Subject */
/** @typedef {Record<"native" | "line" | "ratio" | "command" | "tree" | "lineTokens" | "treeTokens" | "shown", number>} Result */

const FAULTS = 5;
const TARGET = { ratio: 1.5, line: 300, tree: 800 };

/** @param {string} id */
function nativeArguments(id) {
  const [file = "", name = ""] = id.split(/::(.*)/s);
  const pattern = name.replaceAll(" > ", " ").replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return file.endsWith(".py") ? [id] : ["-t", `^ ?${pattern}$`, file];
}

/**
 * Nothing unless the fault, which is in place, fails a test that runs its line.
 * @param {Bench} bench
 * @param {Subject} subject
 * @param {import("../lib/mcp.mjs").Server} server
 * @param {import("../lib/seeded-edits.mjs").SeededEdit} fault
 * @returns {Promise<Result | undefined>}
 */
async function measureFault(bench, subject, server, fault) {
  const { fields } = await server.call("execute_tests", { changed_only: true, failfast: true, timeout: 60 });
  const [failure] = /** @type {{ id: string, phase?: string }[]} */ (fields.failures ?? []);
  if (fields.status !== "failed" || !failure || failure.phase || failure.id.includes("…")) return undefined;
  const [label, place] = [`${subject.name}, ${describeEdit(fault)}`, `${fault.file}:${fault.line}`];
  const atLine = () => server.call("inspect", { node_ids: [failure.id], at: [place] });
  const [stop] = /** @type {{ hits: number }[]} */ ((await atLine()).fields.stops ?? []);
  if (!stop?.hits) return undefined;

  const timing = await paired(bench.pairs, () => subject.runNative(nativeArguments(failure.id)), atLine);
  const words = [process.execPath, executable, "inspect", failure.id, "--at", place];
  const command = await timed(() =>
    runCommand("env", [`XDG_CACHE_HOME=${subject.root}-cache`, ...words], subject.root),
  );
  const tree = await timed(() => server.call("inspect", { node_ids: [failure.id] }));
  const statuses = [timing.assay.value, tree.value].map((reply) => reply.fields.status);
  const isAlike =
    /\b\d+ failed/.test(timing.native.value.output) &&
    command.value.exitCode === 1 &&
    String(statuses) === "failed,failed";
  bench.check(isAlike, `${label}: the runner exits ${timing.native.value.exitCode}, and inspect says ${statuses}`);
  bench.note(`${label}: a line in ${seconds(timing.assay.seconds)}`, timing.assay.value);
  bench.note(`${label}: a tree in ${seconds(tree.seconds)}`, tree.value);
  return {
    ...{ native: timing.native.seconds, line: timing.assay.seconds, ratio: timing.ratio, command: command.seconds },
    ...{ tree: tree.seconds, lineTokens: replyTokens(timing.assay.value), treeTokens: replyTokens(tree.value) },
    shown: Number(tree.value.text.includes(" changed]")),
  };
}

/**
 * @param {Bench} bench
 * @param {Subject} subject
 */
async function measure(bench, subject) {
  const { name, root } = subject;
  commit(root);
  // A traceback leads straight to an edit that only throws.
  const faults = subject.edits.filter(({ text }) => !/^raise |throw new/.test(text ?? ""));
  /** @type {Result[]} */
  const results = [];
  await withServer(assay(root), async (server) => {
    await server.call("execute_tests");
    for (const fault of pickEdits(faults, ["body"], faults.length)) {
      if (results.length >= (bench.edits ?? FAULTS)) break;
      const undo = applySeededEdit(root, fault);
      const result = await measureFault(bench, subject, server, fault).finally(undo);
      if (result) results.push(result);
    }
  });
  /** @param {keyof Result} key */
  const all = (key) => results.map((each) => each[key]);
  const [ratio, line, tree] = [
    Math.max(...all("ratio")),
    Math.max(...all("lineTokens")),
    Math.max(...all("treeTokens")),
  ];
  return {
    time: {
      ...{ Project: name, "Native run": seconds(median(all("native"))), "One line": seconds(median(all("line"))) },
      ...{ "Median ratio": median(all("ratio")).toFixed(2), "Worst ratio": ratio.toFixed(2) },
      Target: atMost(ratio, TARGET.ratio),
      ...{ "One line, as a command": seconds(median(all("command"))), "Call tree": seconds(median(all("tree"))) },
    },
    tokens: {
      Project: name,
      "Most tokens for one line": `${whole(line)}, ${atMost(line, TARGET.line)}`,
      "Most tokens for a call tree": `${whole(tree)}, ${atMost(tree, TARGET.tree)}`,
      "Trees that show the faulty function": `${all("shown").filter(Boolean).length} of ${results.length}`,
    },
  };
}

/** @type {import("../lib/section.mjs").Section} */
export async function inspect(bench) {
  const rows = [];
  for (const project of [flask, jinja]) rows.push(await measure(bench, await pythonSubject(project, bench.scratch)));
  for (const project of [zod, cardValidator])
    rows.push(await measure(bench, typeScriptSubject(project, bench.scratch)));
  return [table(rows.map(({ time }) => time)), table(rows.map(({ tokens }) => tokens))];
}
