// audit, fuzz and lint beside mcp-assert's on twelve planted faults, and alone on the three reference servers.
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { repository } from "../../scripts/dependencies.mjs";
import { nodeModules, programIn, pythonEnvironment } from "../../scripts/toolchains.mjs";
import { failuresIn, isNoise, shows } from "../assertions/failures.mjs";
import { PLANTED } from "../assertions/planted.mjs";
import { readReport } from "../assertions/report.mjs";
import { executable, patience } from "../lib/mcp.mjs";
import { writeFiles } from "../lib/scratch.mjs";
import { atLeast, atMost, table } from "../lib/table.mjs";

/** @typedef {import("../lib/section.mjs").Bench} Bench */
/** @typedef {import("../assertions/failures.mjs").Failure} Failure */
/** @typedef {{ server: string, command: string, failures: Failure[] }} Run */
/** @typedef {{ runs: Run[], writes: number }} Trial */

const TARGET = 11;
/** Seconds for one command on one planted server. */
const LIMIT = 180;
const ASSAY = [process.execPath, executable, "assert"];
const FUZZ = ["fuzz", "--seed", "2026"];
const COMMANDS = { audit: ["audit"], fuzz: FUZZ, lint: ["lint"] };
const REFERENCE = {
  everything: ["--server", "mcp-server-everything"],
  filesystem: ["--server", "mcp-server-filesystem {{fixture}}", "--fixture", "fixture"],
  memory: ["--server", "mcp-server-memory"],
};

/**
 * Servers are named without their folder, since `--server` is split at spaces.
 * @param {string} folder
 */
const pathWith = (folder) => [folder, dirname(process.execPath), process.env.PATH].join(delimiter);

/**
 * Runs one tool on both planted servers.
 * @param {Bench} bench
 * @param {string} name
 * @param {string[]} program
 * @param {(server: import("../assertions/planted.mjs").PlantedServer) => Record<string, string[]>} commandsFor
 * @returns {Promise<Trial>}
 */
async function tryPlanted(bench, name, program, commandsFor) {
  const log = join(mkdtempSync(join(bench.scratch, "faults-")), "writes");
  writeFileSync(log, "");
  const env = {
    PATH: pathWith(dirname(programIn(pythonEnvironment("fastmcp", ["fastmcp==4.2.12"]), "python"))),
    WRITE_LOG: log,
    FASTMCP_CHECK_FOR_UPDATES: "off",
    // mcp-assert never reads a server's stderr, so one that logs ends up blocked.
    FASTMCP_LOG_LEVEL: "CRITICAL",
  };
  const setting = { cwd: join(repository, "bench", "assertions"), env, limit: LIMIT };
  const runs = [];
  for (const server of PLANTED) {
    for (const [command, args] of Object.entries(commandsFor(server))) {
      const flags = ["--server", server.command, "--timeout", "3s"];
      const { report = {}, problem } = await readReport([...program, ...args, ...flags], setting);
      bench.check(!problem, `${name}, ${command} on ${server.name}: ${problem}`);
      runs.push({ server: server.name, command, failures: failuresIn(report) });
    }
  }
  return { runs, writes: readFileSync(log, "utf8").split("\n").length - 1 };
}

/**
 * A fresh server for each faulty tool, so that no tool's death or hang hides another's fault.
 * @param {import("../assertions/planted.mjs").PlantedServer} server
 */
const toolByTool = ({ faults }) =>
  Object.fromEntries(faults.map(({ tool }) => [`fuzz --tool ${tool}`, [...FUZZ, "--tool", tool]]));

/**
 * For each fault, the commands that found it.
 * @param {Run[]} runs
 */
const finders = (runs) =>
  PLANTED.flatMap(({ name, faults }) =>
    faults.map((fault) =>
      runs
        .filter(({ server, failures }) => server === name && shows(failures, fault))
        .map(({ command }) => command.replace(` ${fault.tool}`, "")),
    ),
  );

/**
 * The sound tools that have a failure which `counts`.
 * @param {Trial} trial
 * @param {(failure: Failure) => boolean} counts
 */
const wronglyFailed = ({ runs }, counts = () => true) =>
  PLANTED.flatMap(({ name, sound }) => {
    const failures = runs.filter(({ server }) => server === name).flatMap((run) => run.failures.filter(counts));
    return sound.filter((tool) => failures.some((failure) => failure.tool === tool));
  });

/** @param {Bench} bench */
async function plantedTables(bench) {
  const peer = [join(nodeModules("mcp-assert", ["@blackwell-systems/mcp-assert@0.12.3"]), ".bin", "mcp-assert")];
  const ours = await tryPlanted(bench, "Assay", ASSAY, () => COMMANDS);
  const theirs = await tryPlanted(bench, "mcp-assert", peer, () => COMMANDS);
  const singly = await tryPlanted(bench, "mcp-assert", peer, toolByTool);

  const [ourFinds, theirFinds] = [finders(ours.runs), finders([...theirs.runs, ...singly.runs])];
  /** @param {string[]} commands */
  const named = (commands = []) => commands.map((command) => `\`${command}\``).join(", ") || "missed";
  const rows = PLANTED.flatMap(({ name, faults }) =>
    faults.map(({ tool, what }) => ({ Server: name, Tool: `\`${tool}\``, Fault: what })),
  ).map((row, index) => ({ ...row, "mcp-assert": named(theirFinds[index]), Assay: named(ourFinds[index]) }));

  /** @param {string[][]} finds */
  const count = (finds) => finds.filter((commands) => commands.length > 0).length;
  const [found, wrong] = [count(ourFinds), wronglyFailed(ours)];
  bench.check(found >= TARGET, `Assay found ${found} faults, not ${TARGET} or more`);
  bench.check(wrong.length === 0, `Assay failed sound tools: ${wrong.join(", ")}`);
  bench.check(ours.writes === 0, `Assay made ${ours.writes} calls of tools that may write`);

  /** @type {(label: string, peer: number, own: number, target?: string) => Record<string, string>} */
  const total = (label, peer, own, Target = "") => ({ Total: label, "mcp-assert": `${peer}`, Assay: `${own}`, Target });
  /** @param {Trial} trial */
  const beyondNoise = (trial) => wronglyFailed(trial, (failure) => !isNoise(failure)).length;
  const sound = PLANTED.flatMap((server) => server.sound).length;
  const totals = [
    total(`Faults found, of ${rows.length}`, count(theirFinds), found, atLeast(found, TARGET)),
    total(
      `Sound tools wrongly failed, of ${sound}`,
      wronglyFailed(theirs).length,
      wrong.length,
      atMost(wrong.length, 0),
    ),
    total("The same, apart from null arguments, NaN and infinity", beyondNoise(theirs), beyondNoise(ours)),
    total("Calls of tools that may write", theirs.writes, ours.writes, atMost(ours.writes, 0)),
  ];
  return [table(rows), table(totals)];
}

/**
 * Assay alone: mcp-assert would call the tool of `everything` that fetches a URL.
 * @param {Bench} bench
 */
async function referenceTable(bench) {
  const packages = Object.keys(REFERENCE).map((name) => `@modelcontextprotocol/server-${name}@2026.8.31`);
  const programs = join(nodeModules("servers", packages), ".bin");
  const cwd = mkdtempSync(join(bench.scratch, "reference-"));
  writeFiles(cwd, { "fixture/note.txt": "A note.\n" });
  const env = { PATH: pathWith(programs), MEMORY_FILE_PATH: join(cwd, "memory.jsonl") };
  const rows = [];
  for (const [server, flags] of Object.entries(REFERENCE)) {
    /** @type {Record<string, string>} */
    const row = { "Reference server": server };
    for (const [command, args] of Object.entries(COMMANDS)) {
      const { report = {}, problem } = await readReport([...ASSAY, ...args, ...flags], { cwd, env, limit: patience });
      const errors = [
        ...failuresIn(report).map(({ tool, detail }) => `${tool}: ${detail.split("\n")[0]}`),
        // These belong to the server as a whole.
        ...(report.problems ?? []).map((/** @type {unknown} */ found) => JSON.stringify(found)),
      ];
      bench.check(!problem && errors.length === 0, `Assay, ${command} on ${server}: ${problem ?? errors.join("; ")}`);
      row[`Errors from \`${command}\``] = problem ? "no report" : `${errors.length}`;
    }
    rows.push(row);
  }
  return table(rows);
}

/** @type {import("../lib/section.mjs").Section} */
export async function faults(bench) {
  return [...(await plantedTables(bench)), await referenceTable(bench)];
}
