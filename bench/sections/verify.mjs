// verify: what it says of an edit among old problems, how fast it says it, and whether a server stays the same size.
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { newerPython } from "../../scripts/newer-python.mjs";
import { programIn } from "../../scripts/toolchains.mjs";
import { checkFields, checkShown } from "../lib/check-reply.mjs";
import { runCommand } from "../lib/command.mjs";
import { withEdit } from "../lib/edit.mjs";
import { assay, withServer } from "../lib/mcp.mjs";
import { residentMegabytes } from "../lib/memory.mjs";
import { commit } from "../lib/repository.mjs";
import { pickEdits, withSeededEdit } from "../lib/seeded-edits.mjs";
import { atLeast, atMost, ratioWithRange, seconds, table, whole } from "../lib/table.mjs";
import { median, timed } from "../lib/timing.mjs";
import { replyTokens } from "../lib/tokens.mjs";
import { checkerRequirements } from "../python/checkers.mjs";
import { addEnvironment, copyProject } from "../python/copy.mjs";
import { pythonEdits } from "../python/edits.mjs";
import { runPytest } from "../python/native.mjs";
import { click, flask, latestPytest } from "../python/projects.mjs";

/** @typedef {import("../lib/section.mjs").Bench} Bench */

const FUNCTION_EDITS = 11;
const CALLS = 1000;

/**
 * A copy that configures one type checker.
 * @param {Bench} bench
 * @param {import("../python/projects.mjs").Project} project
 * @param {"ty" | "mypy"} checker
 */
function copyFor(bench, project, checker) {
  const requirements = [...project.requirements, ...checkerRequirements, "mypy==1.19.1"];
  const root = copyProject({ ...project, requirements }, bench.scratch, newerPython());
  const path = join(root, "pyproject.toml");
  writeFileSync(path, `${readFileSync(path, "utf8")}\n[tool.assay]\ncheckers = ["ruff", "${checker}"]\n`);
  return root;
}

/** @param {Bench} bench */
async function amongOldProblems(bench) {
  const root = copyFor(bench, flask, "ty");
  const oldFault = { file: "src/flask/json/tag.py", from: "return value.hex", to: "return value.hexx" };
  const wrongResult = { ...flask.oneFailure, to: "get_template(template_name).module, __name__)" };
  const typeError = {
    file: "src/flask/logging.py",
    from: "    logger = logging.getLogger(app.name)\n",
    to: "    name: int = app.name\n    logger = logging.getLogger(str(name))\n",
  };
  return withEdit(root, oldFault, () => {
    commit(root);
    const call = () => withServer(assay(root), (server) => server.call("verify"));
    return withEdit(root, wrongResult, () =>
      withEdit(root, typeError, async () => {
        const reply = await call();
        bench.note("among old problems", reply);
        checkFields(bench, "flask", reply, { status: "failed", new: 2 });
        checkShown(bench, "flask", reply, ["test_macros", "invalid-assignment"]);
        const { tests, old } = /** @type {{ tests: { failed: number }, old: number }} */ (reply.fields);
        return {
          Project: `flask ${flask.version}, ruff and ty`,
          "Old failures": whole(tests.failed - 1),
          "Old findings": whole(old - tests.failed + 1),
          "Reported as new": String(reply.fields.new),
          Tokens: whole(replyTokens(reply)),
          Target: atMost(replyTokens(reply), 400),
        };
      }),
    );
  });
}

/**
 * @param {Bench} bench
 * @param {"ty" | "mypy"} checker
 */
async function afterAnEdit(bench, checker) {
  const root = copyFor(bench, click, checker);
  commit(root);
  /** @param {string} program @param {string[]} args */
  const run = (program, ...args) => runCommand(programIn(join(root, ".venv"), program), args, root);
  async function inTurn() {
    await runPytest(root);
    await run("ruff", "check", "--no-fix");
    await run("ruff", "format", "--check");
    await run(checker, ...(checker === "ty" ? ["check"] : []));
  }
  const [first, ...edits] = pickEdits(await pythonEdits(root, "src"), ["changed body"], FUNCTION_EDITS);
  /** @type {{ theirs: number[], ours: number[] }} */
  const { theirs, ours } = { theirs: [], ours: [] };
  await withServer(assay(root), async (server) => {
    if (!first) throw new Error("click has no function to edit.");
    // The first call fills the record, and checks the base.
    await withSeededEdit(root, first, () => Promise.all([server.call("verify"), inTurn()]));
    for (const edit of [first, ...edits]) {
      // Undoing the last edit is an edit too.
      await server.call("verify");
      await sleep(1000);
      await withSeededEdit(root, edit, async () => {
        const reply = await timed(() => server.call("verify"));
        bench.note(`${checker}, ${edit.file}:${edit.line}`, reply.value);
        // The edit leaves a variable unused, which ruff lets pass for its leading underscore.
        checkFields(bench, `${edit.file}:${edit.line}`, reply.value, { new: 0 });
        bench.check(reply.value.fields.status !== "error", `${checker}: ${reply.value.text}`);
        ours.push(reply.seconds);
        await sleep(1000);
        theirs.push((await timed(inTurn)).seconds);
      });
    }
  });
  const ratio = median(theirs) / median(ours);
  return {
    "One-function edit of click": `pytest, ruff and ${checker}`,
    "In turn": seconds(median(theirs)),
    verify: seconds(median(ours)),
    Ratio: ratioWithRange({ ratio, ratios: theirs.map((time, index) => time / (ours[index] ?? Number.NaN)) }),
    Target: atLeast(ratio, 5),
  };
}

/** @param {Bench} bench */
function manyCalls(bench) {
  const root = mkdtempSync(join(bench.scratch, "calls-"));
  writeFileSync(join(root, "ruff.toml"), "");
  writeFileSync(join(root, "test_sum.py"), "import os\n\n\ndef test_sum():\n    assert 1 + 1 == 3\n");
  addEnvironment(root, [latestPytest, ...checkerRequirements]);
  commit(root);
  writeFileSync(join(root, "added.py"), "import sys\n");
  return withServer(assay(root, "--max-wait", "60"), async (server) => {
    const tools = ["verify", "details", "execute_tests", "ruff_check"];
    /** @type {number[]} */
    const sizes = [];
    for (let call = 0; call < CALLS; call++) {
      const tool = tools[call % tools.length] ?? "";
      checkFields(bench, `call ${call}`, await server.call(tool), { status: tool === "details" ? "ok" : "failed" });
      sizes.push(residentMegabytes(server.pid) ?? Number.NaN);
    }
    const fifths = [0, 1, 2, 3, 4].map((n) => median(sizes.slice((n * CALLS) / 5, ((n + 1) * CALLS) / 5)));
    const growth = (fifths[4] ?? Number.NaN) / (fifths[1] ?? Number.NaN);
    return {
      "Calls in a row": whole(CALLS),
      "Resident MB, by fifths": fifths.map(whole).join(", "),
      "Last ÷ second": growth.toFixed(2),
      Target: atMost(growth, 1.1),
    };
  });
}

/** @type {import("../lib/section.mjs").Section} */
export async function verify(bench) {
  return [table([await afterAnEdit(bench, "ty"), await afterAnEdit(bench, "mypy")]), table([await manyCalls(bench)])];
}

/** @type {import("../lib/section.mjs").Section} */
export const verifyReply = async (bench) => [table([await amongOldProblems(bench)])];
