import { copyFileSync, mkdirSync, readdirSync, realpathSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { inject } from "vitest";
import { programIn } from "../../scripts/toolchains.mjs";
import type { Project } from "./project.ts";
import { pythonOutput } from "./toolchains.ts";

const toolchainPython = () => programIn(inject("toolchains").python, "python");
const sitePackages = (python: string) => pythonOutput(python, "import sysconfig; print(sysconfig.get_path('purelib'))");

/** A test that writes the folder of the environment that ran it to `prefix.txt`. */
export const RECORDS_PREFIX =
  'import sys\ndef test_prefix():\n    with open("prefix.txt", "w") as f: f.write(sys.prefix)\n';

/** Makes a virtual environment with nothing in it, and gives its folder. */
export function emptyEnvironment(project: Project, folder: string): string {
  project.run(toolchainPython(), "-m", "venv", "--without-pip", folder);
  return project.path(folder);
}

/** Makes an environment that holds its own standard library, as conda's do, and gives its folder. */
export function wholePrefix(project: Project, folder: string): string {
  const prefix = project.path(folder);
  const standard = pythonOutput(toolchainPython(), "import sysconfig; print(sysconfig.get_path('stdlib'))");
  const own = join(prefix, "lib", basename(standard));
  for (const each of [join(prefix, "bin"), join(prefix, "conda-meta"), join(own, "site-packages")])
    mkdirSync(each, { recursive: true });
  copyFileSync(realpathSync(toolchainPython()), join(prefix, "bin", "python"));
  for (const name of readdirSync(standard))
    if (name !== "site-packages") symlinkSync(join(standard, name), join(own, name));
  return prefix;
}

/** Lets an environment import the toolchain's pytest, which is much quicker than installing it. */
export function lendPytest(environment: string): string {
  writeFileSync(join(sitePackages(programIn(environment, "python")), "lent.pth"), sitePackages(toolchainPython()));
  return environment;
}

export const sitePackagesOf = (environment: string) => sitePackages(programIn(environment, "python"));
