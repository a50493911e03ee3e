// The most that a standby could gain for each JavaScript runner.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { addPackages } from "../javascript/copy.mjs";
import { runNative, runners } from "../javascript/native.mjs";
import { projects } from "../javascript/projects.mjs";
import { checkFields } from "../lib/check-reply.mjs";
import { environment } from "../lib/command.mjs";
import { assay, withServer } from "../lib/mcp.mjs";
import { writeFiles } from "../lib/scratch.mjs";
import { ratioWithRange, seconds, table } from "../lib/table.mjs";
import { median, timed } from "../lib/timing.mjs";

/** @typedef {import("../lib/section.mjs").Bench} Bench */
/** @typedef {import("../javascript/projects.mjs").Project} Project */

/** An agent thinks between two runs, and a standby gets ready meanwhile. */
const THINKING_MS = 1000;
const preloaded = fileURLToPath(new URL("../javascript/preloaded.mjs", import.meta.url));

/** @param {string} root */
const listOf = (root) => `${root}-modules.json`;

/**
 * @param {number[]} before
 * @param {number[]} after
 */
function gain(before, after) {
  const ratios = before.map((time, index) => time / (after[index] ?? Number.NaN));
  return ratioWithRange({ ratio: median(ratios), ratios });
}

/**
 * Times a run from the moment that its process has the runner's modules.
 * @param {Project["framework"]} framework
 * @param {string} root
 */
async function runPreloaded(framework, root) {
  const args = [preloaded, listOf(root), ...runners[framework].command];
  const child = spawn(process.execPath, args, { cwd: root, env: environment, stdio: ["pipe", "pipe", "ignore"] });
  const closed = once(child, "close");
  await Promise.race([once(child.stdout, "data"), closed]);
  child.stdin.end();
  return timed(async () => (await closed)[0]);
}

/**
 * @param {Bench} bench
 * @param {Project} project
 * @param {boolean} [untilConfig] Preloads only what Jest loads before it reads its config.
 */
async function ceiling(bench, { framework, packages }, untilConfig) {
  const root = mkdtempSync(join(bench.scratch, "small-"));
  const imports = framework === "vitest" ? 'import { it } from "vitest";\n' : "";
  writeFiles(root, {
    "package.json": JSON.stringify({ scripts: { test: framework } }),
    "test/small.test.js": `${imports}it("passes", () => {});\n`,
    ...(framework === "jest" && { "jest.config.js": "module.exports = {};\n" }),
  });
  addPackages(root, packages);
  // The first run fills the runner's caches, and would load more than later ones.
  await runNative(framework, root);
  await runPreloaded(framework, root);
  /** @type {string[]} */
  const loaded = JSON.parse(readFileSync(listOf(root), "utf8"));
  const early = untilConfig ? loaded.slice(0, loaded.indexOf(join(root, "jest.config.js"))) : loaded;
  writeFileSync(listOf(root), JSON.stringify(early.filter((path) => /node_modules(?!.*[\\/]bin[\\/])/.test(path))));
  /** @type {Record<"cold" | "warm" | "served", number[]>} */
  const { cold, warm, served } = { cold: [], warm: [], served: [] };
  await withServer(assay(root), async (server) => {
    await server.call("execute_tests");
    while (cold.length < bench.pairs) {
      await sleep(THINKING_MS);
      const [native, ready] = [await timed(() => runNative(framework, root)), await runPreloaded(framework, root)];
      const ours = await timed(() => server.call("execute_tests"));
      bench.check(native.value.exitCode === 0 && ready.value === 0, `${framework}: the small file did not pass`);
      checkFields(bench, framework, ours.value, { status: "passed", passed: 1 });
      cold.push(native.seconds);
      warm.push(ready.seconds);
      served.push(ours.seconds);
    }
  });
  return {
    Runner: untilConfig ? `${framework}, up to its config` : framework,
    Cold: seconds(median(cold)),
    Preloaded: seconds(median(warm)),
    Ceiling: gain(cold, warm),
    Assay: seconds(median(served)),
    Gain: gain(cold, served),
  };
}

/** @type {import("../lib/section.mjs").Section} */
export async function changesJavascript(bench) {
  const ceilings = [];
  for (const project of projects) {
    ceilings.push(await ceiling(bench, project));
    if (project.framework === "jest") ceilings.push(await ceiling(bench, project, true));
  }
  return [table(ceilings)];
}
