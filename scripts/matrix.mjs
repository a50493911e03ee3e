// Runs the pytest tests on the oldest, a middle and the newest supported versions, then the project managers.
import { execFileSync, spawnSync } from "node:child_process";
import { join } from "node:path";
import { repository } from "./dependencies.mjs";
import { programIn, toolchain } from "./toolchains.mjs";

const MATRIX = [
  { python: "3.9", requirements: "pytest==7.0.1 pytest-cov==4.1.0 pytest-rerunfailures==12.0 pytest-xdist==3.5.0" },
  { python: "3.12", requirements: "pytest==8.4.2 pytest-cov==6.2.1 pytest-rerunfailures==15.1 pytest-xdist==3.6.1" },
  { python: "3.14", requirements: "pytest==9.1.1 pytest-cov==7.1.0 pytest-rerunfailures==16.6.1 pytest-xdist==3.8.0" },
];

/** @param {string} version */
function condaPython(version) {
  const folder = toolchain("python", version, (target) => {
    const args = ["create", "-yq", "-p", join(target, "env"), "-c", "conda-forge", `python=${version}`];
    execFileSync("micromamba", args, { stdio: ["ignore", 2, 2] });
  });
  return programIn(join(folder, "env"), "python");
}

/**
 * @param {string[]} args
 * @param {Record<string, string>} [env]
 */
function vitest(args, env) {
  const entry = join(repository, "node_modules", "vitest", "vitest.mjs");
  const options = { cwd: repository, env: { ...process.env, ...env } };
  return spawnSync(process.execPath, [entry, "run", ...args], { ...options, stdio: "inherit" }).status === 0;
}

// Arguments such as `3.9` or `managers` pick rows.
const picked = process.argv.slice(2);
const wanted = (/** @type {string} */ row) => picked.length === 0 || picked.includes(row);
/** @type {[string, boolean][]} */
const results = [];
for (const { python, requirements } of MATRIX.filter((row) => wanted(row.python))) {
  const env = { PYTHON: condaPython(python), ASSAY_TEST_REQUIREMENTS: requirements };
  const version = execFileSync(env.PYTHON, ["-V"], { encoding: "utf8" }).trim();
  const files = ["test/pytest/", "test/mcp/details", "test/cases.test.ts"];
  // Of the cases, only pytest's.
  const names = "^(?!.*\\.case$)|^pytest/";
  results.push([`${version}, ${requirements}`, vitest(["--project", "main", "-t", names, ...files], env)]);
}
if (wanted("managers")) results.push(["uv, Poetry, PDM, Pipenv", vitest(["--project", "slow", "managers"])]);

for (const [label, passed] of results) console.log(`${passed ? "passed" : "FAILED"}: ${label}`);
process.exitCode = results.length > 0 && results.every(([, passed]) => passed) ? 0 : 1;
