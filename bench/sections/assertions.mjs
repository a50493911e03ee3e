// 25 isolated assertions against a reference server: the command beside mcp-assert, and the two pytest plugins.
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
const PACKAGES = ["@blackwell-systems/mcp-assert@0.12.3", "@modelcontextprotocol/server-filesystem@2026.8.31"];

/**
 * @param {string} root
 * @param {string} server
 */
function writeSuite(root, server) {
  const files = Array.from({ length: COUNT }, (_, n) => [
    [`fixtures/${n}.txt`, `note ${n}\n`],
    [
      `evals/${n}.yaml`,
      `name: reads note ${n}
server: {command: ${JSON.stringify(server)}, args: ["{{fixture}}"]}
assert:
  tool: read_text_file
  args: {path: "{{fixture}}/${n}.txt"}
  expect: {not_error: true, equals: note ${n}}
`,
    ],
  ]);
  writeFiles(root, Object.fromEntries(files.flat()));
}

/** @type {import("../lib/section.mjs").Section} */
export async function assertions(bench) {
  const programs = join(nodeModules("bench-assertions", PACKAGES), ".bin");
  const peer = join(programs, "mcp-assert");
  const root = mkdtempSync(join(bench.scratch, "assertions-"));
  writeSuite(root, join(programs, "mcp-server-filesystem"));
  const peerPython = programIn(
    pythonEnvironment("pytest-mcp-assert", ["pytest==8.4.2", "pytest-mcp-assert==0.12.3"]),
    "python",
  );
  const ownPython = programIn(pythonEnvironment("plain-pytest", ["pytest==8.4.2"]), "python");

  const run = ["run", "--suite", "evals", "--fixture", "fixtures"];
  const pytest = ["-m", "pytest", "-q", "--mcp-suite=evals", "--mcp-fixture=fixtures"];
  const fromCheckout = ["-o", `pythonpath=${join(repository, "python/src")}`, "-p", "pytest_assay_mcp.plugin"];
  const rows = [
    { name: "Command", target: 1.5, theirs: [peer, ...run], ours: [process.execPath, executable, "assert", ...run] },
    {
      name: "Command, `--jobs 2`",
      target: 3,
      theirs: [peer, ...run],
      ours: [process.execPath, executable, "assert", ...run, "--jobs", "2"],
    },
    {
      name: "pytest plugin",
      target: 1.5,
      theirs: [peerPython, ...pytest, `--mcp-binary=${peer}`],
      ours: [ownPython, ...pytest, ...fromCheckout, `--mcp-binary=${executable}`],
    },
  ];

  /** @param {string[]} command */
  const start =
    ([program = "", ...args]) =>
    () =>
      runCommand(program, args, root);
  const cells = [];
  for (const { name, target, theirs, ours } of rows) {
    const timing = await paired(bench.pairs, start(theirs), start(ours));
    for (const { output, exitCode } of [timing.native.value, timing.assay.value]) {
      bench.check(
        exitCode === 0 && output.includes(`${COUNT} passed`),
        `${name}: not all passed: ${output.slice(-300)}`,
      );
    }
    const speed = inverse(timing);
    const times = { "mcp-assert": seconds(timing.native.seconds), Assay: seconds(timing.assay.seconds) };
    cells.push({ Run: name, ...times, "Times as fast": ratioWithRange(speed), Target: atLeast(speed.ratio, target) });
  }
  return [table(cells)];
}
