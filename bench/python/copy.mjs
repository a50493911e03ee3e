import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync } from "node:fs";
import { join } from "node:path";
import { programIn, pythonEnvironment, systemPython, toolchain } from "../../scripts/toolchains.mjs";
import { environment } from "../lib/command.mjs";

/** @param {string} program @param {string[]} args @param {string} cwd */
const run = (program, args, cwd) => execFileSync(program, args, { cwd, env: environment, stdio: ["ignore", 2, 2] });

/** @param {string} root */
export const pythonOf = (root) => programIn(join(root, ".venv"), "python");

/**
 * Gives the project at `root` its own `.venv`.
 * @param {string} root
 * @param {string[]} requirements Arguments for `pip install`.
 */
export function addEnvironment(root, requirements, python = systemPython()) {
  run(python, ["-m", "venv", ".venv"], root);
  run(pythonOf(root), ["-m", "pip", "install", "--quiet", ...requirements], root);
}

/** @typedef {Pick<import("./projects.mjs").Project, "name" | "version" | "requirements">} Release */

/** @param {Release} project */
function sourceRelease({ name, version }) {
  const folder = toolchain(`sdist-${name}`, version, (target) => {
    const python = programIn(pythonEnvironment("pip", ["pip"]), "python");
    run(python, ["-m", "pip", "download", "--quiet", "--no-deps", "--no-binary", name, `${name}==${version}`], target);
    run("tar", ["-xzf", `${name}-${version}.tar.gz`], target);
  });
  return join(folder, `${name}-${version}`);
}

/**
 * A fresh copy of a source release, installed as editable so that its tests import the copy.
 * @param {Release} project
 * @param {string} scratch
 */
export function copyProject(project, scratch, python = systemPython()) {
  const root = mkdtempSync(join(scratch, `${project.name}-`));
  cpSync(sourceRelease(project), root, { recursive: true });
  addEnvironment(root, ["--editable", ".", ...project.requirements], python);
  return root;
}
