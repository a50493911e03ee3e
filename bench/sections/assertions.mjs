// 25 isolated assertions against two reference servers: the command beside mcp-assert, and the two pytest plugins.
import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { repository } from "../../scripts/dependencies.mjs";
import { nodeModules, programIn, pythonEnvironment } from "../../scripts/toolchains.mjs";
import { runCommand } from "../lib/command.mjs";
import { executable } from "../lib/mcp.mjs";
import { writeFiles } from "../lib/scratch.mjs";
import { atLeast, ratioWithRange, seconds, table } from "../lib/table.mjs";
import { inverse, paired } from "../lib/timing.mjs";

const COUNT = 25;
const PACKAGES = [
  "@blackwell-systems/mcp-assert@0.12.3",
  "@modelcontextprotocol/server-everything@2026.8.31",
  "@modelcontextprotocol/server-filesystem@2026.8.31",
];

/** Each server's arguments, and a call that gives back "note N". */
const SERVERS = {
  everything: { args: "[]", call: (/** @type {number} */ n) => `tool: echo, args: {message: note ${n}}` },
  filesystem: {
    args: '["{{fixture}}"]',
    call: (/** @type {number} */ n) => `tool: read_text_file, args: {path: "{{fixture}}/${n}.txt"}`,
  },
};

/**
 * A suite for each server, in a folder of its name.
 * @param {string} root
 * @param {string} programs
 */
function writeSuites(root, programs) {
  for (let n = 0; n < COUNT; n++) {
    writeFiles(root, { [`fixtures/${n}.txt`]: `note ${n}\n` });
    for (const [name, { args, call }] of Object.entries(SERVERS)) {
      const server = `server: {command: ${JSON.stringify(join(programs, `mcp-server-${name}`))}, args: ${args}}`;
      writeFiles(root, { [`${name}/${n}.yaml`]: `${server}\nassert: {${call(n)}, expect: {contains: [note ${n}]}}\n` });
    }
  }
}

/** @type {import("../lib/section.mjs").Section} */
export async function assertions(bench) {
  const programs = join(nodeModules("bench-assertions", PACKAGES), ".bin");
  const peer = join(programs, "mcp-assert");
  const root = mkdtempSync(join(bench.scratch, "assertions-"));
  writeSuites(root, programs);
  const peerPython = programIn(
    pythonEnvironment("pytest-mcp-assert", ["pytest==8.4.2", "pytest-mcp-assert==0.12.3"]),
    "python",
  );
  const ownPython = programIn(pythonEnvironment("plain-pytest", ["pytest==8.4.2", "pyyaml==6.0.3"]), "python");

  const own = [process.execPath, executable, "assert"];
  const fromCheckout = ["-o", `pythonpath=${join(repository, "python/src")}`, "-p", "pytest_assay_mcp.plugin"];
  const rows = Object.keys(SERVERS).flatMap((server) => {
    const run = ["run", "--suite", server, "--fixture", "fixtures"];
    const pytest = ["-m", "pytest", "-q", `--mcp-suite=${server}`, "--mcp-fixture=fixtures"];
    const plugins = {
      theirs: [peerPython, ...pytest, `--mcp-binary=${peer}`],
      ours: [ownPython, ...pytest, ...fromCheckout, `--mcp-binary=${executable}`],
    };
    // Both tools wait for the filesystem server's start, and for little else.
    const [one, two] = server === "filesystem" ? [1, 1] : [1.5, 3];
    return [
      { server, name: "Command", target: one, theirs: [peer, ...run], ours: [...own, ...run] },
      { server, name: "`--jobs 2`", target: two, theirs: [peer, ...run], ours: [...own, ...run, "--jobs", "2"] },
      { server, name: "pytest plugin", target: one, ...plugins },
    ];
  });

  /** @param {string[]} command */
  const start =
    ([program = "", ...args]) =>
    () =>
      runCommand(program, args, root);
  const cells = [];
  for (const { server, name, target, theirs, ours } of rows) {
    const timing = await paired(bench.pairs, start(theirs), start(ours));
    for (const { output, exitCode } of [timing.native.value, timing.assay.value]) {
      bench.check(
        exitCode === 0 && output.includes(`${COUNT} passed`),
        `${name}: not all passed: ${output.slice(-300)}`,
      );
    }
    const speed = inverse(timing);
    const times = { "mcp-assert": seconds(timing.native.seconds), Assay: seconds(timing.assay.seconds) };
    cells.push({
      Server: server,
      Run: name,
      ...times,
      "Times as fast": ratioWithRange(speed),
      Target: atLeast(speed.ratio, target),
    });
  }
  return [table(cells)];
}
