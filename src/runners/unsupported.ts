// Names the test runners that a project uses and Assay lacks.
import { dirname, join } from "node:path";
import { groupBy } from "../model/group-by.ts";
import { cut, some } from "../model/text.ts";
import { readManifest, workspacePackages } from "../project/node-package.ts";
import type { Workspace } from "../project/workspace.ts";
import { isFile, isFolder, upwards } from "../system/files.ts";
import { unsupportedIn } from "./javascript/detect.ts";
import type { Suite } from "./runner.ts";

const BY_FILE = Object.entries({
  "Cargo.toml": "cargo test",
  "go.mod": "go test",
  "pom.xml": "Maven",
  "build.gradle": "Gradle",
  "build.gradle.kts": "Gradle",
  "deno.json": "deno test",
});

const runnerOf = (folder: string): string | undefined =>
  unsupportedIn(folder) ?? BY_FILE.find(([name]) => isFile(join(folder, name)))?.[1];

/** Why no runner was found for a path, if the package around it shows that. */
export function whyNoRunner(path: string, workspace: Workspace): string | undefined {
  for (const folder of upwards(isFolder(path) ? path : dirname(path), workspace.topOf(path))) {
    const runner = runnerOf(folder);
    if (runner) return `The project uses ${runner}, which Assay does not support. Run its tests in a shell.`;
    const script = readManifest(folder)?.scripts?.test;
    if (script) return `Its test script, "${cut(String(script), 200)}", starts no runner that Assay knows.`;
  }
  return undefined;
}

/** The packages in `folder` that a run passes over for lack of their runner. */
export function passedOverPackages(folder: string, suites: readonly Suite[], workspace: Workspace): string | undefined {
  const covered = new Set(suites.flatMap(({ step }) => step?.folder ?? []));
  const lacking = [folder, ...workspacePackages(folder)].flatMap((each) => {
    const runner = !covered.has(each) && unsupportedIn(each);
    return runner ? { runner, path: workspace.relative(each) } : [];
  });
  const parts = [...groupBy(lacking, ({ runner }) => runner)].map(
    ([runner, packages]) =>
      `${runner} in ${some(
        packages.map(({ path }) => path),
        2,
      )}`,
  );
  return lacking.length > 0 ? `Not run, because Assay does not support the runner: ${parts.join("; ")}.` : undefined;
}
