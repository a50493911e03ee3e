// Runs ruff on every Python file and ty on all but the tests.
import { spawnSync } from "node:child_process";
import { repository } from "./dependencies.mjs";
import { programIn, pythonEnvironment } from "./toolchains.mjs";

// The packages after the two tools are here for their types.
const tools = pythonEnvironment("python-lint", [
  "ruff==0.16.9",
  "ty==0.0.28",
  "pytest==8.4.2",
  "pyyaml==6.0.3",
  "hatchling==1.27.0",
]);
/** @type {[string, ...string[]][]} */
const checks = [
  ["ruff", "check", "--no-cache"],
  ["ruff", "format", "--check", "--no-cache"],
  ["ty", "check", "--python", tools],
];
for (const [tool, ...args] of checks) {
  if (spawnSync(programIn(tools, tool), args, { cwd: repository, stdio: "inherit" }).status !== 0) process.exitCode = 1;
}
