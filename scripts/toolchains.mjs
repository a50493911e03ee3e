// Pinned third-party tools for the tests, the demo and the benchmark, installed on first use under .toolchains/.
import { execFileSync, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { npm, repository } from "./dependencies.mjs";

const home = process.env.ASSAY_TOOLCHAINS ?? join(repository, ".toolchains");

/**
 * The folder that `install` filled. A change to `pins` makes a new one.
 * @param {string} name
 * @param {unknown} pins
 * @param {(folder: string) => void} install
 */
export function toolchain(name, pins, install) {
  const folder = join(home, `${name}-${createHash("sha256").update(JSON.stringify(pins)).digest("hex").slice(0, 8)}`);
  if (!existsSync(`${folder}.ready`)) {
    console.error(`Installing ${name}`);
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder, { recursive: true });
    install(folder);
    writeFileSync(`${folder}.ready`, "");
  }
  return folder;
}

/** The Python that makes environments: `$PYTHON`, or the first that starts. */
export function systemPython() {
  const found = [process.env.PYTHON, "python3", "python"].find((name) => name && spawnSync(name, ["-V"]).status === 0);
  if (!found) throw new Error("Python 3 is needed. Put python3 on PATH, or set PYTHON.");
  return found;
}

/**
 * @param {string} environment
 * @param {string} program
 */
export const programIn = (environment, program) =>
  process.platform === "win32" ? join(environment, "Scripts", `${program}.exe`) : join(environment, "bin", program);

/**
 * A virtual environment that holds `requirements`.
 * @param {string} name
 * @param {string[]} requirements
 */
export function pythonEnvironment(name, requirements, python = systemPython()) {
  return toolchain(name, [python, requirements], (folder) => {
    execFileSync(python, ["-m", "venv", folder], { stdio: ["ignore", 2, 2] });
    execFileSync(programIn(folder, "python"), ["-m", "pip", "install", "--quiet", ...requirements], {
      stdio: ["ignore", 2, 2],
    });
  });
}

/**
 * A node_modules folder that holds `packages`.
 * @param {string} name
 * @param {string[]} packages
 */
export function nodeModules(name, packages) {
  const folder = toolchain(name, packages, (target) => {
    writeFileSync(join(target, "package.json"), '{ "private": true }\n');
    npm(["install", "--no-audit", "--no-fund", "--loglevel=error", ...packages], target);
  });
  return join(folder, "node_modules");
}
