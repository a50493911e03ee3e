// Installs every toolchain before the workers start, so that they do not race to do it.
import type { TestProject } from "vitest/node";
import { installedVersions, type ToolchainName, toolchains, type Versions } from "./toolchains.ts";

declare module "vitest" {
  interface ProvidedContext {
    toolchains: Record<ToolchainName, string>;
    versions: Versions;
  }
}

export default function setup(project: TestProject) {
  const installed = Object.entries(toolchains).map(([name, { install }]) => [name, install()]);
  const folders = Object.fromEntries(installed) as Record<ToolchainName, string>;
  project.provide("toolchains", folders);
  project.provide("versions", installedVersions(folders));
}
