import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { npm } from "../../scripts/dependencies.mjs";
import { nodeModules, toolchain } from "../../scripts/toolchains.mjs";
import { writeFiles } from "../lib/scratch.mjs";

/**
 * Gives the project at `root` a `node_modules`, shared by all copies that need the same `packages`.
 * @param {string} root
 * @param {string[]} packages
 */
export const addPackages = (root, packages) =>
  symlinkSync(nodeModules("bench-packages", packages), join(root, "node_modules"), "junction");

/** @param {import("./projects.mjs").Project} project */
function release({ name, version }) {
  const folder = toolchain(`release-${name}`, version, (target) => {
    npm(["pack", "--silent", `${name}@${version}`], target);
    execFileSync("tar", ["-xzf", `${name}-${version}.tgz`], { cwd: target });
  });
  return join(folder, "package");
}

/**
 * A fresh copy of an npm release, ready to run its tests.
 * @param {import("./projects.mjs").Project} project
 * @param {string} scratch
 */
export function copyProject(project, scratch) {
  const root = mkdtempSync(join(scratch, `${project.name}-`));
  cpSync(release(project), root, { recursive: true });
  const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  if (project.script) manifest.scripts.test = project.script;
  writeFiles(root, { ...project.files, "package.json": JSON.stringify(manifest, null, 2) });
  addPackages(root, project.packages);
  return root;
}
