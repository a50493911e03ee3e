// Installs the toolchains before the workers start, so that they do not race to do it.
import type { TestProject } from "vitest/node";
import { installedVersions, type ToolchainName, toolchains, type Versions } from "./toolchains.ts";

declare module "vitest" {
  interface ProvidedContext {
    toolchains: Record<ToolchainName, string>;
    versions: Versions;
  }
}

/** `npm test` is quicker on a new machine without these. */
const NOT_FOR_RUNS = ["plugins", "servers", "morePythonCheckers", "moreNodeCheckers"];

export default function setup(project: TestProject) {
  const needed = Object.entries(toolchains).filter(([name]) => project.name !== "runs" || !NOT_FOR_RUNS.includes(name));
  const installed = needed.map(([name, { install }]) => [name, install()]);
  const folders = Object.fromEntries(installed) as Record<ToolchainName, string>;
  project.provide("toolchains", folders);
  project.provide("versions", installedVersions(folders));
}
