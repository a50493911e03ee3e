// Biome's overrides replace one another and its globs are easy to get wrong, so each rule is tried on a real import.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { expect, test } from "vitest";
import { repository } from "../scripts/dependencies.mjs";
import { Project } from "./support/index.ts";

const BELOW_RUNNERS = ["project", "system", "model"];
const CORE = ["runners", "checkers", "changes", "assertions", "render", ...BELOW_RUNNERS];
const MAY_IMPORT: Record<string, string[]> = {
  mcp: ["tools", ...CORE],
  cli: ["mcp", "tools", ...CORE],
  tools: CORE,
  runners: ["changes", ...BELOW_RUNNERS],
  checkers: ["changes", ...BELOW_RUNNERS],
  changes: BELOW_RUNNERS,
  assertions: BELOW_RUNNERS,
  project: ["system", "model"],
  system: ["model"],
  render: ["model"],
  model: [],
};
const LAYERS = Object.keys(MAY_IMPORT);

/** A folder under src/, a file under src/ or one of Node's modules, and whether the first may import the second. */
type Rule = [from: string, target: string, allowed: boolean];

const RULES: Rule[] = [
  ...Object.entries(MAY_IMPORT).flatMap(([from, allowed]): Rule[] => [
    ...LAYERS.map((to): Rule => [from, `${to}/target.ts`, to === from || allowed.includes(to)]),
    [from, "node:child_process", from === "system"],
    [from, "node:fs", from !== "model" && from !== "render"],
    [from, "node:fs/promises", from !== "model" && from !== "render"],
  ]),
  ["runners", "runners/pytest/target.ts", true],
  ["runners/pytest", "runners/pytest/target.ts", true],
  ["runners/pytest", "runners/target.ts", true],
  ["runners/pytest", "system/target.ts", true],
  ["runners/pytest", "tools/target.ts", false],
  ["runners/pytest", "render/target.ts", false],
  ["runners/pytest", "runners/jest/target.ts", false],
  ["runners/pytest", "node:child_process", false],
  ["runners/jest", "runners/javascript/target.ts", true],
];

test("the linter rejects exactly the imports that run the wrong way", () => {
  const project = new Project({ "biome.json": readFileSync(join(repository, "biome.json"), "utf8") }, []);
  const fileOf = ([from]: Rule, index: number) => `src/${from}/probe-${index}.ts`;
  for (const [index, rule] of RULES.entries()) {
    const [from, target] = rule;
    const path = target.startsWith("node:") ? target : posix.relative(from, target).replace(/^(?!\.)/, "./");
    project.write({ [fileOf(rule, index)]: `import * as probe from "${path}";\nexport default probe;\n` });
  }

  const biome = join(repository, "node_modules", "@biomejs", "biome", "bin", "biome");
  const args = [biome, "lint", "--vcs-enabled=false", "--reporter=github", "--max-diagnostics=none", "src"];
  const { stdout } = spawnSync(process.execPath, args, { cwd: project.root, encoding: "utf8" });
  const rejections = stdout
    .split("\n")
    .filter((line) => line.startsWith("::error title=lint/style/noRestrictedImports"));
  const wrong = RULES.filter(
    (rule, index) => rule[2] === rejections.some((line) => line.includes(fileOf(rule, index))),
  );
  expect(wrong).toEqual([]);
});
