// Builds the wheels of Assay and of the pytest plugin into the folder that is named.
import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { repository } from "./dependencies.mjs";

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(message);
  process.exit(2);
}

const [given, ...others] = process.argv.slice(2);
if (!given || given.startsWith("-") || others.length > 0) fail("Usage: npm run build:wheels -- DIR");
// npm runs a script in the package's folder, and says where it was itself started.
const folder = resolve(process.env.INIT_CWD ?? ".", given);

const pythons = process.env.PYTHON ? [process.env.PYTHON] : ["python3", "python"];
const builders = [
  ...pythons.map((program) => ({ program, lead: ["-m", "pip", "wheel"], flags: ["--no-deps", "--wheel-dir"] })),
  { program: "uv", lead: ["build"], flags: ["--wheel", "--out-dir"] },
];
const builder =
  builders.find(({ program, lead }) => spawnSync(program, [...lead, "--help"]).status === 0) ??
  fail("Building wheels needs uv, or Python 3.8 or later with pip. Put one on PATH, or set PYTHON.");

// The folder may be inside dist/, which the build empties.
const staging = mkdtempSync(join(tmpdir(), "assay-wheels-"));
process.on("exit", () => rmSync(staging, { recursive: true, force: true }));
for (const source of [repository, join(repository, "python")]) {
  const args = [...builder.lead, "--quiet", ...builder.flags, staging, source];
  if (spawnSync(builder.program, args, { stdio: "inherit" }).status !== 0) process.exit(1);
}
for (const name of readdirSync(staging).filter((each) => each.endsWith(".whl"))) {
  try {
    cpSync(join(staging, name), join(folder, name));
  } catch (error) {
    fail(`The wheels cannot be put in ${folder}: ${error instanceof Error ? error.message : error}`);
  }
  console.log(join(folder, name));
}
