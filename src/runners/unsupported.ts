// Names the test runners that a project uses and Assay lacks.

import { cut } from "../model/text.ts";
import type { Folder } from "../project/folder.ts";
import type { Project } from "../project/project.ts";
import { unsupportedIn } from "./javascript/detect.ts";

const BY_FILE = Object.entries({
  "Cargo.toml": "cargo test",
  "go.mod": "go test",
  "pom.xml": "Maven",
  "build.gradle": "Gradle",
  "build.gradle.kts": "Gradle",
  "deno.json": "deno test",
});

const runnerOf = (folder: Folder): string | undefined =>
  unsupportedIn(folder) ?? BY_FILE.find(([name]) => folder.has(name))?.[1];

/** Why no runner was found for a path, if the package around it shows that. */
export function whyNoRunner(path: string, project: Project): string | undefined {
  for (const folder of project.folderOf(path).upwards()) {
    const runner = runnerOf(folder);
    if (runner) return `The project uses ${runner}, which Assay does not support. Run its tests in a shell.`;
    const script = folder.manifest?.scripts?.test;
    if (script) return `Its test script, "${cut(String(script), 200)}", starts no runner that Assay knows.`;
  }
  return undefined;
}
