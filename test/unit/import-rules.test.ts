// Biome's overrides replace one another and its globs are easy to get wrong, so each rule is tried on a real import.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { expect, test } from "vitest";
import { repository } from "../../scripts/dependencies.mjs";
import { Project } from "../support/index.ts";

/** From the top down, as docs/architecture.md lists them. */
const LAYERS = "cli mcp tools verify engine runners checkers assertions impact trees project system render model".split(
  " ",
);
const FRONTS = ["cli", "mcp"];

const mayImport = (from: string, to: string): boolean =>
  from === to ||
  (LAYERS.indexOf(to) > LAYERS.indexOf(from) && (to !== "render" || [...FRONTS, "tools"].includes(from)));

/** A folder, a file or one of Node's modules, and whether the first may import the second. */
type Rule = [from: string, target: string, allowed: boolean];

const RULES: Rule[] = [
  ...LAYERS.flatMap((layer): Rule[] => {
    const from = `src/${layer}`;
    return [
      ...LAYERS.map((to): Rule => [from, `src/${to}/target.ts`, mayImport(layer, to)]),
      [from, "protocol/target.ts", true],
      [from, "reporters/shared/target.ts", false],
      [from, "src/runners/pytest/target.ts", layer === "runners"],
      [from, "node:child_process", layer === "system"],
      [from, "node:fs", layer !== "model" && layer !== "render"],
      [from, "node:fs/promises", layer !== "model" && layer !== "render"],
    ];
  }),
  ...["src/runners/pytest", "src/runners/javascript/scripts"].flatMap((from): Rule[] => [
    [from, `${from}/target.ts`, true],
    [from, "src/runners/target.ts", true],
    [from, "src/runners/javascript/target.ts", true],
    [from, "src/runners/python/target.ts", true],
    [from, "src/system/target.ts", true],
    [from, "src/runners/jest/target.ts", false],
    [from, "src/engine/target.ts", false],
    [from, "src/tools/target.ts", false],
    [from, "src/render/target.ts", false],
    [from, "reporters/jest/target.ts", false],
    [from, "node:child_process", false],
  ]),
  ["src/engine", "src/runners/javascript/scripts/target.ts", true],
  ["reporters/jest", "protocol/target.ts", true],
  ["reporters/jest", "src/model/target.ts", false],
  ["protocol", "protocol/target.ts", true],
  ["protocol", "src/model/target.ts", false],
  ["protocol", "reporters/shared/target.ts", false],
];

/** The files in which the repository's linter settings find a fault under `rule`. */
function rejected(files: Record<string, string>, rule: string): string[] {
  const project = new Project({ ...files, "biome.json": readFileSync(join(repository, "biome.json"), "utf8") }, []);
  const biome = join(repository, "node_modules", "@biomejs", "biome", "bin", "biome");
  const args = [biome, "lint", "--vcs-enabled=false", "--reporter=github", "--max-diagnostics=none", "."];
  const { stdout } = spawnSync(process.execPath, args, { cwd: project.root, encoding: "utf8" });
  const rejections = stdout.split("\n").filter((line) => line.startsWith(`::error title=lint/${rule}`));
  return Object.keys(files).filter((file) => rejections.some((line) => line.includes(file)));
}

test("the linter rejects exactly the imports that run the wrong way", () => {
  const fileOf = ([from]: Rule, index: number) => `${from}/probe-${index}.ts`;
  const probes = RULES.map((rule, index) => {
    const [from, target] = rule;
    const path = target.startsWith("node:") ? target : posix.relative(from, target).replace(/^(?!\.)/, "./");
    return [fileOf(rule, index), `import * as probe from "${path}";\nexport default probe;\n`];
  });
  const rejections = rejected(Object.fromEntries(probes), "style/noRestrictedImports");
  expect(RULES.filter((rule, index) => rule[2] === rejections.includes(fileOf(rule, index)))).toEqual([]);
});

test("the linter lets only the fronts read process.env", () => {
  const fileOf = (layer: string) => `src/${layer}/probe.ts`;
  const probes = Object.fromEntries(LAYERS.map((layer) => [fileOf(layer), "export default process.env.HOME;\n"]));
  expect(rejected(probes, "style/noProcessEnv")).toEqual(LAYERS.filter((each) => !FRONTS.includes(each)).map(fileOf));
});

test("the linter rejects a cycle", () => {
  const probe = (other: string) => `import other from "./${other}.ts";\nexport default () => other;\n`;
  const probes = { "src/engine/a.ts": probe("b"), "src/engine/b.ts": probe("a") };
  expect(rejected(probes, "suspicious/noImportCycles")).toEqual(Object.keys(probes));
});
