// Runs each runner's tests on the oldest, middle and newest supported versions, then the Python project managers.
import { execFileSync, spawnSync } from "node:child_process";
import { join } from "node:path";
import { repository } from "./dependencies.mjs";
import { programIn, toolchain } from "./toolchains.mjs";

const MATRIX = [
  {
    python: "3.9",
    requirements:
      "pytest==7.0.1 pytest-cov==4.1.0 pytest-rerunfailures==12.0 pytest-xdist==3.5.0 ruff==0.9.9 ty==0.0.28",
  },
  {
    python: "3.12",
    requirements:
      "pytest==8.4.2 pytest-cov==6.2.1 pytest-rerunfailures==15.1 pytest-xdist==3.6.1 ruff==0.14.12 ty==0.0.28",
  },
  {
    python: "3.14",
    requirements:
      "pytest==9.1.1 pytest-cov==7.1.0 pytest-rerunfailures==16.6.1 pytest-xdist==3.8.0 ruff==0.16.9 ty==0.0.28",
  },
];

const OLDEST_PACKAGES =
  "vitest@2.1.9 @vitest/coverage-v8@2.1.9 jest@29.7.0 mocha@10.8.2 @playwright/test@1.45.3 c8@10.1.3";

// Each runner's `newestTested` follows the last row.
const JAVASCRIPT_MATRIX = [
  { row: "js-oldest", packages: OLDEST_PACKAGES },
  {
    row: "js-middle",
    node: "22",
    packages: "vitest@3.2.4 @vitest/coverage-v8@3.2.4 jest@30.0.5 mocha@11.7.5 @playwright/test@1.55.1 c8@10.1.3",
  },
  {
    row: "js-newest",
    node: "24",
    packages: "vitest@5.1.2 @vitest/coverage-v8@5.1.2 jest@30.5.2 mocha@12.0.3 @playwright/test@1.66.1 c8@12.0.0",
  },
];

/**
 * @param {string} name The conda-forge package.
 * @param {string} version
 * @param {string} program
 */
function fromConda(name, version, program = name) {
  const folder = toolchain(name, version, (target) => {
    const args = ["create", "-yq", "-p", join(target, "env"), "-c", "conda-forge", `${name}=${version}`];
    execFileSync("micromamba", args, { stdio: ["ignore", 2, 2] });
  });
  return programIn(join(folder, "env"), program);
}

/**
 * @param {string[]} args
 * @param {Record<string, string>} [env]
 * @param {string} [node]
 */
function vitest(args, env, node = process.execPath) {
  const entry = join(repository, "node_modules", "vitest", "vitest.mjs");
  const options = { cwd: repository, env: { ...process.env, ...env } };
  return spawnSync(node, [entry, "run", ...args], { ...options, stdio: "inherit" }).status === 0;
}

// Arguments such as `3.9` or `managers` pick rows.
const picked = process.argv.slice(2);
const wanted = (/** @type {string} */ row) => picked.length === 0 || picked.includes(row);
const PROJECTS = ["--project", "runs", "--project", "e2e"];
/** @type {[string, boolean][]} */
const results = [];
for (const { python, requirements } of MATRIX.filter((row) => wanted(row.python))) {
  const env = { PYTHON: fromConda("python", python), ASSAY_TEST_REQUIREMENTS: requirements };
  const version = execFileSync(env.PYTHON, ["-V"], { encoding: "utf8" }).trim();
  const files = [
    "test/pytest/",
    "test/changes/pytest",
    "test/changes/standby",
    "test/checks/python",
    "test/coverage/python",
    "test/inspect/python",
    "test/mutate/python",
    "test/runs/details",
    "test/runs/unittest",
    "cases.test.ts",
  ];
  // Of the cases, only those for Python.
  const names = "^(?!.*\\.case$)|^(pytest|unittest|checks)/|^(changes|projects)/py-";
  results.push([`${version}, ${requirements}`, vitest([...PROJECTS, "-t", names, ...files], env)]);
}
for (const { row, node, packages } of JAVASCRIPT_MATRIX.filter(({ row }) => wanted(row))) {
  const program = node ? fromConda("nodejs", node, "node") : process.execPath;
  const version = execFileSync(program, ["--version"], { encoding: "utf8" }).trim();
  const args = [
    ...PROJECTS,
    "-t",
    "^(?!.*\\.case$)|/js-",
    "test/javascript/",
    "test/coverage/javascript",
    "test/inspect/javascript",
    "test/mutate/javascript",
    "test/runs/node-test",
    "test/verify/floors",
    "test/runs/retries",
    "cases.test.ts",
  ];
  results.push([`${row}: Node ${version}, ${packages}`, vitest(args, { ASSAY_TEST_PACKAGES: packages }, program)]);
}
if (wanted("node-18")) {
  const env = { ASSAY_TEST_PACKAGES: OLDEST_PACKAGES, ASSAY_TEST_OLDER_NODE: fromConda("nodejs", "18", "node") };
  results.push(["node-18: as the project's Node", vitest(["--project", "slow", "older-node"], env)]);
}
if (wanted("managers")) results.push(["uv, Poetry, PDM, Pipenv", vitest(["--project", "slow", "managers"])]);

for (const [label, passed] of results) console.log(`${passed ? "passed" : "FAILED"}: ${label}`);
process.exitCode = results.length > 0 && results.every(([, passed]) => passed) ? 0 : 1;
