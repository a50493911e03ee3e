import { resolve } from "node:path";
import type { Command } from "commander";
import { Refusal } from "../model/refusal.ts";
import { digest } from "../system/cache.ts";
import { readText } from "../system/files.ts";
import { writeText } from "../system/writing.ts";

const NAMES = ["assay", "python-mcp"];

const SKILL = `---
name: assay
description: Check a code change with Assay's tools. Use after editing code, to run tests, see why one fails, find untested lines, lint, or check formatting and types, instead of running those commands in a shell.
---

# Checking a change with Assay

| When | Tool | Command |
|---|---|---|
| After an edit | \`verify\`: the affected tests and the project's checkers, new problems first | \`assay verify\` |
| After fixing a failure | \`execute_tests\` with \`last_failed\`, then once with no arguments | \`assay test --last-failed\` |
| A reply left out what you need | \`details\` with the test, file or rule as \`id\`. It reruns nothing | \`assay details ID\` |
| A test has a wrong value, and no traceback says why | \`inspect\` with the test in \`node_ids\`, for its calls and their results. Then with \`at\`, for the variables at a line. Do not add prints | \`assay inspect ID --at FILE:LINE\` |
| Tests broke, and you made several edits | \`verify\` with \`blame\`: the edit whose undoing mends them | \`assay verify --blame\` |
| To find a test's id | \`discover_tests\` | \`assay discover\` |
| To see what your change leaves untested | \`coverage\` with \`changed_only\` | \`assay coverage --changed-only\` |
| The tests pass. Do they really check your change? | \`mutate\`: small faults in the changed lines that no test notices. Add a test for each | \`assay mutate\` |
| For one kind of check | \`ruff_check\`, \`ruff_format\` or \`ty_check\` | \`assay lint\`, \`format\`, \`types\` |
| A failure may be flaky | \`execute_tests\` with \`last_failed\` and \`retries\` | \`assay test --last-failed --retries 2\` |
| The status is \`running\` | \`details\` with \`wait\` | |
| Before you finish | \`verify\` with \`full\` | \`assay verify --full\` |

- Only the status \`passed\` is a pass. \`no_tests\`, \`error\`, \`timeout\` and \`crashed\` prove nothing: read \`message\`.
- A test under \`silenced\` passed before your change, and you removed, skipped or edited it. Restore it, or tell the user why.
- In a group of failures, fix the line at \`origin\` first. The rest often follow from it.
- The checks never change a file. \`[fix]\` marks a finding that the checker's own fix command can fix safely.
`;

/** The last line is a hash of the rest, so that an untouched copy of an older guide can be replaced. */
const signed = (text: string): string => `${text}\n<!-- assay ${digest(text)} -->\n`;

function isUntouched(copy: string): boolean {
  const text = copy.replaceAll("\r\n", "\n");
  return text === signed(text.slice(0, text.lastIndexOf("\n<!-- assay ")));
}

export function addSkillCommand(program: Command): void {
  program
    .command("skill")
    .description("Manage the guide that tells an agent which tool to call when")
    .command("install")
    .description("Write .agents/skills/assay/SKILL.md")
    .argument("[name]", NAMES.join(" or "), "assay")
    .option("--target <dir>", "The project's folder", ".")
    .option("--force", "Replace a copy that has been edited")
    .action((name: string, { target, force }: { target: string; force?: boolean }) => {
      if (!NAMES.includes(name)) throw new Refusal(`There is no skill "${name}". Use: assay.`);
      const path = resolve(target, ".agents/skills/assay/SKILL.md");
      const existing = readText(path);
      if (existing !== undefined && !isUntouched(existing) && !force)
        throw new Refusal(`${path} has been edited. Pass --force to replace it.`);
      writeText(path, signed(SKILL));
      console.log(`Wrote ${path}`);
    });
}
