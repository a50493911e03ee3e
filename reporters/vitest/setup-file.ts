// The setup file that brings the worker's half of the reporter into every test file.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Project, viteOf } from "./types.ts";
import { SETUP_FILE } from "./uses.ts";

export function addSetupFile(projects: readonly Project[], scratch: string, settingsPath: string): void {
  const path = join(scratch, SETUP_FILE);
  writeFileSync(path, source(settingsPath));
  for (const project of projects.filter(({ config }) => !config.browser?.enabled)) {
    project.config.setupFiles = [path, ...project.config.setupFiles];
    // For a DOM environment Vite acts as a web server, and serves no file from outside the project.
    viteOf(project)?.config.server.fs.allow.push(scratch.replaceAll("\\", "/"));
  }
}

/**
 * A file outside node_modules, so that Vitest evaluates it for every test file and resolves `vitest` to its own copy.
 * The project's plugins transform it too, so it names neither `process` nor a Node module, which polyfills replace.
 */
function source(settingsPath: string): string {
  const worker = JSON.stringify(join(__dirname, "worker.cjs"));
  return `import { beforeAll, beforeEach } from "vitest";
const load = Reflect.get(globalThis, "process").getBuiltinModule?.("module").createRequire(${worker}) ?? require;
const hooks = load(${worker}).hooksFor(${JSON.stringify(settingsPath)});
hooks.beforeLoad(globalThis.__vitest_worker__, globalThis);
beforeAll(() => hooks.beforeFile(globalThis.__vitest_worker__.current.file));
beforeEach(({ task }) => {
  if (hooks.beforeTest(task, (then) => task.context.onTestFinished(then)) === "skip") task.context.skip();
});
`;
}
