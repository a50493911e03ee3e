// mutate on a newly written function, beside mutmut and Stryker limited to that function.
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { cardValidator, zod } from "../javascript/projects.mjs";
import { runCommand } from "../lib/command.mjs";
import { assay, executable, withServer } from "../lib/mcp.mjs";
import { MUTMUT, mutmut, stryker, strykerPackages } from "../lib/mutation-peers.mjs";
import { commit } from "../lib/repository.mjs";
import { pythonSubject, typeScriptSubject } from "../lib/subjects.mjs";
import { atLeast, ratioWithRange, seconds, table } from "../lib/table.mjs";
import { median, timed } from "../lib/timing.mjs";
import { jinja, tomlkit } from "../python/projects.mjs";

/** @typedef {import("../lib/section.mjs").Bench} Bench */
/** @typedef {import("../lib/mutation-peers.mjs").Body} Body */
/** @typedef {import("../lib/mutation-peers.mjs").Peer} Peer */
/** @typedef {{ seconds: number, value: number }} Timed The value is a count of mutants. */

/**
 * @typedef {object} Story
 * @property {[file: string, name: string][]} functions The one that is written first, and the next.
 * @property {[file: string, text: string]} test It is added after the second, and calls it.
 */

const TARGET = 5;
const STARTS = ["Cold", "Warm, another function", "Warm, a new test"];

/** @type {Record<string, Story>} */
const STORIES = {
  tomlkit: {
    functions: [
      ["tomlkit/api.py", "key"],
      ["tomlkit/api.py", "value"],
    ],
    test: ["tests/test_api.py", '\n\ndef test_one():\n    assert tomlkit.value("1") == 1\n'],
  },
  jinja2: {
    functions: [
      ["src/jinja2/filters.py", "do_indent"],
      ["src/jinja2/filters.py", "do_filesizeformat"],
    ],
    test: [
      "tests/test_filters.py",
      `\n\ndef test_edge(env):\n    assert env.call_filter("filesizeformat", 1) == "1 Byte"\n`,
    ],
  },
  zod: {
    functions: [
      ["src/v3/types.ts", "floatSafeRemainder"],
      ["src/v3/types.ts", "isValidJWT"],
    ],
    test: [
      "src/v3/tests/string.test.ts",
      '\ntest("no jwt", () => expect(z.string().jwt().safeParse("a.b.c").success).toBe(false));\n',
    ],
  },
  "card-validator": {
    functions: [
      ["src/expiration-month.ts", "expirationMonth"],
      ["src/cardholder-name.ts", "cardholderName"],
    ],
    test: [
      "src/__tests__/cardholder-name.ts",
      '\nit("takes a letter", () => expect(cardholderName("a").isValid).toBe(true));\n',
    ],
  },
};

/**
 * Of a function at the top level of a formatted file.
 * @param {string} root
 * @param {[file: string, name: string]} place
 * @returns {Body}
 */
function bodyOf(root, [file, name]) {
  const lines = readFileSync(join(root, file), "utf8").split("\n");
  const start = lines.findIndex((line) => new RegExp(`^(def|(export )?function) ${name}\\(`).test(line));
  if (start < 0) throw new Error(`${file} has no function ${name}.`);
  const opening = lines.findIndex((line, at) => at >= start && /[:{]$/.test(line));
  return { file, name, first: opening + 2, last: lines.findIndex((line, at) => at > opening && /^\S/.test(line)) };
}

/**
 * Commits the project without a function's body, so that the body is the change.
 * @param {string} root
 * @param {Body} body
 */
function makeChange(root, { file, first, last }) {
  const text = readFileSync(join(root, file), "utf8");
  const stub = file.endsWith(".py") ? "    pass" : "";
  writeFileSync(
    join(root, file),
    text
      .split("\n")
      .toSpliced(first - 1, last - first + 1, stub)
      .join("\n"),
  );
  commit(root);
  writeFileSync(join(root, file), text);
}

/**
 * @template T
 * @param {string} root
 * @param {Story} story
 * @param {() => Promise<T>} work
 */
async function withNewTest(root, { test: [file, added] }, work) {
  const text = readFileSync(join(root, file), "utf8");
  writeFileSync(join(root, file), text + added);
  return work().finally(() => writeFileSync(join(root, file), text));
}

/**
 * @param {Bench} bench
 * @param {string} root
 * @param {Story} story
 * @returns {Promise<Timed[]>} One for each of `STARTS`.
 */
async function timeAssay(bench, root, story) {
  const [first, next] = /** @type {[Body, Body]} */ (story.functions.map((each) => bodyOf(root, each)));
  /** @param {Record<string, unknown>} fields */
  const tried = ({ status, tried, untried, message }) => {
    bench.check(
      /passed|failed/.test(String(status)) && !untried && Number(tried) > 0,
      `${first.file}: ${status} ${message}`,
    );
    return Number(tried);
  };
  rmSync(`${root}-cache`, { recursive: true, force: true });
  makeChange(root, first);
  const words = [`XDG_CACHE_HOME=${root}-cache`, process.execPath, executable, "mutate", "--json", "--timeout=600"];
  const cold = await timed(async () => tried(JSON.parse((await runCommand("env", words, root)).output)));
  makeChange(root, next);
  return withServer(assay(root), async (server) => {
    await server.call("execute_tests");
    const mutate = async () => {
      const reply = await server.call("mutate", { timeout: 600 });
      bench.note(next.name, reply);
      return tried(reply.fields);
    };
    return [cold, await timed(mutate), await withNewTest(root, story, () => timed(mutate))];
  });
}

/**
 * @param {Peer} peer
 * @param {string} root
 * @param {Story} story
 * @returns {Promise<Timed[]>}
 */
async function timePeer(peer, root, story) {
  const [first, next] = /** @type {[Body, Body]} */ (story.functions.map((each) => bodyOf(root, each)));
  const run = (/** @type {Body} */ body) => timed(() => peer.run(body));
  peer.forget();
  return [await run(first), await run(next), await withNewTest(root, story, () => run(next))];
}

/**
 * @param {Bench} bench
 * @param {Story} story
 * @param {import("../lib/subjects.mjs").Subject} subject
 * @param {string} peerRoot
 * @param {Peer} peer
 */
async function measure(bench, story, subject, peerRoot, peer) {
  // As a project that is worked on has them, the runner's own caches are filled.
  await subject.runNative();
  /** @type {{ ours: Timed[], theirs: Timed[] }[]} */
  const pairs = [];
  while (pairs.length < bench.pairs)
    pairs.push({ ours: await timeAssay(bench, subject.root, story), theirs: await timePeer(peer, peerRoot, story) });
  return STARTS.map((start, at) => {
    /** @param {"ours" | "theirs"} side */
    const times = (side) => pairs.map((pair) => Number(pair[side][at]?.seconds));
    /** @param {"ours" | "theirs"} side */
    const cell = (side) => `${seconds(median(times(side)))} for ${pairs[0]?.[side][at]?.value}`;
    const ratios = times("theirs").map((time, pair) => time / Number(times("ours")[pair]));
    return {
      ...{ Project: subject.name, Start: start, Peer: peer.name, "Peer's time, and mutants": cell("theirs") },
      ...{ "Assay's": cell("ours"), "Times as fast": ratioWithRange({ ratio: median(ratios), ratios }) },
      Target: at > 0 ? atLeast(median(ratios), TARGET) : "",
    };
  });
}

/** @type {import("../lib/section.mjs").Section} */
export async function mutate(bench) {
  const rows = [];
  for (const project of [jinja, tomlkit]) {
    const story = /** @type {Story} */ (STORIES[project.name]);
    const { root } = await pythonSubject(project, bench.scratch, [MUTMUT]);
    const peer = mutmut(root, String(story.functions[0]?.[0]));
    rows.push(...(await measure(bench, story, await pythonSubject(project, bench.scratch), root, peer)));
  }
  for (const project of [zod, cardValidator]) {
    const story = /** @type {Story} */ (STORIES[project.name]);
    const packages = [...project.packages, ...strykerPackages(project.framework)];
    const { root } = typeScriptSubject({ ...project, packages }, bench.scratch);
    const peer = stryker(root, project.framework);
    rows.push(...(await measure(bench, story, typeScriptSubject(project, bench.scratch), root, peer)));
  }
  return [table(rows)];
}
