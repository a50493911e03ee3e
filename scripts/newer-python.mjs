import { spawnSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { programIn, systemPython } from "./toolchains.mjs";

/** pyenv's shims refuse a version that is installed but not selected, so look behind them. */
function pyenvPythons() {
  const root = spawnSync("pyenv", ["root"], { encoding: "utf8" }).stdout?.trim();
  if (!root || !existsSync(join(root, "versions"))) return [];
  return readdirSync(join(root, "versions")).map((version) => programIn(join(root, "versions", version), "python"));
}

/** Python 3.12 or later, if there is one: it has `sys.monitoring`. */
export const findNewerPython = () =>
  [systemPython(), "python3.12", "python3.13", "python3.14", ...pyenvPythons()].find(
    (name) => spawnSync(name, ["-c", "import sys; sys.exit(sys.version_info < (3, 12))"]).status === 0,
  );

export function newerPython() {
  const python = findNewerPython();
  if (!python) throw new Error("Python 3.12 or later is needed. Put it on PATH, or set PYTHON.");
  return python;
}
