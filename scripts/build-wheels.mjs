// Builds the wheels of Assay and of the pytest plugin into the folder that is named.
import { spawnSync } from "node:child_process";
import { mkdirSync } from "node:fs";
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
const bundle = join(repository, "dist");
if (join(folder, "/").startsWith(join(bundle, "/"))) fail(`Each build empties ${bundle}. Name a folder outside it.`);

const pythons = process.env.PYTHON ? [process.env.PYTHON] : ["python3", "python"];
const builders = [
  ...pythons.map((program) => ({ program, lead: ["-m", "pip", "wheel"], flags: ["--no-deps", "--wheel-dir"] })),
  { program: "uv", lead: ["build"], flags: ["--wheel", "--no-create-gitignore", "--out-dir"] },
];
const builder =
  builders.find(({ program, lead }) => spawnSync(program, [...lead, "--help"]).status === 0) ??
  fail("Building wheels needs uv, or Python 3.8 or later with pip. Put one on PATH, or set PYTHON.");

try {
  mkdirSync(folder, { recursive: true });
} catch (error) {
  fail(`${folder} cannot be made a folder: ${error instanceof Error ? error.message : error}`);
}
for (const source of [repository, join(repository, "python")]) {
  const args = [...builder.lead, "--quiet", ...builder.flags, folder, source];
  if (spawnSync(builder.program, args, { stdio: "inherit" }).status !== 0) process.exit(1);
}
console.log(`The wheels are in ${folder}`);
