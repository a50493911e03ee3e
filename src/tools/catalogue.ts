import { Refusal } from "../model/refusal.ts";
import { ruffCheck, ruffFormat, tyCheck } from "./checks.ts";
import { coverage } from "./coverage.ts";
import { details } from "./details.ts";
import { discoverTests } from "./discover-tests.ts";
import { executeTests } from "./execute-tests.ts";
import { inspect } from "./inspect.ts";
import { mutate } from "./mutate.ts";
import { pareCoverage } from "./pare/coverage.ts";
import { parePlaywright } from "./pare/playwright.ts";
import { pareRun } from "./pare/run.ts";
import type { Tool } from "./tool.ts";
import { verify } from "./verify.ts";

const DEFAULT_TOOLS: Tool[] = [
  discoverTests,
  executeTests,
  coverage,
  ruffCheck,
  ruffFormat,
  tyCheck,
  verify,
  inspect,
  mutate,
  details,
];

const PRESETS = new Map<string, Tool[]>([
  ["pytest-runner", [discoverTests, executeTests]],
  ["python", [ruffCheck, ruffFormat, tyCheck]],
  ["pare", [pareRun, pareCoverage, parePlaywright]],
  ["all", [...DEFAULT_TOOLS, pareRun, parePlaywright]],
]);

/** The tools that `--tools` names, each a tool or a preset. A tool named later replaces one of the same name. */
export function selectTools(names: readonly string[]): Tool[] {
  if (names.length === 0) return DEFAULT_TOOLS;
  const all = PRESETS.get("all") ?? [];
  const chosen = names.flatMap((name) => {
    const tools = PRESETS.get(name) ?? all.find((tool) => tool.name === name);
    if (tools) return tools;
    const known = [...all.map((tool) => tool.name), ...PRESETS.keys()];
    throw new Refusal(`--tools: "${name}" is neither a tool nor a preset. Use: ${known.join(", ")}.`);
  });
  return [...new Map(chosen.map((tool) => [tool.name, tool])).values()];
}
