// Names the test runners that a project uses and Assay lacks.
import { dirname, join } from "node:path";
import { cut } from "../model/text.ts";
import { readManifest } from "../project/node-package.ts";
import type { Workspace } from "../project/workspace.ts";
import { isFile, isFolder, upwards } from "../system/files.ts";
import { unsupportedIn } from "./javascript/detect.ts";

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
