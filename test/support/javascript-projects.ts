// One small project for each JavaScript runner, for tests of what they must all do alike.
import { type Files, Project } from "./project.ts";

interface Layout {
  command: string;
  /** The test file, and what goes before its tests. */
  file: string;
  header: string;
}

export const LAYOUTS = {
  vitest: {
    command: "vitest run",
    file: "test/a.test.mjs",
    header:
      'import { afterEach, beforeEach, it } from "vitest"; import { createRequire } from "node:module"; const require = createRequire(import.meta.url);',
  },
  jest: { command: "jest", file: "test/a.test.js", header: "" },
  mocha: { command: "mocha", file: "test/a.test.js", header: "" },
  "node:test": {
    command: "node --test",
    file: "test/a.test.js",
    header: 'const { afterEach, beforeEach, it } = require("node:test");',
  },
} satisfies Record<string, Layout>;

export type RunnerName = keyof typeof LAYOUTS;
export const RUNNER_NAMES = Object.keys(LAYOUTS) as RunnerName[];

/** The runner's test file. `tests` start on line 2. */
export const testFile = (runner: RunnerName, tests: string): Files => ({
  [LAYOUTS[runner].file]: `${LAYOUTS[runner].header}\n${tests}`,
});

export function projectFor(runner: RunnerName, tests: string, files: Files = {}, manifest: object = {}): Project {
  const packageJson = JSON.stringify({ scripts: { test: LAYOUTS[runner].command }, ...manifest });
  return new Project({ "package.json": packageJson, ...testFile(runner, tests), ...files }, ["node"]);
}
