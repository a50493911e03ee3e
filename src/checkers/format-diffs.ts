import { resolve } from "node:path";
import { structuredPatch } from "diff";
import { type Finding, UNFORMATTED } from "../model/findings.ts";
import { Refusal } from "../model/refusal.ts";
import { head } from "../model/text.ts";
import type { Limits } from "../system/capture.ts";
import { readText } from "../system/files.ts";
import type { Tree } from "../trees/tree.ts";
import type { PlannedCheck } from "./plan.ts";
import { programFor } from "./programs.ts";
import { reaches } from "./reach.ts";

/** Each costs a start of the formatter. */
const MOST_DIFFS = 10;
const DIFF_SIZE = { characters: 6000, lines: 150 };

/** Gives the first few unformatted files what the formatter would change, for `details`. */
export async function addDiffs(
  findings: readonly Finding[],
  { shares }: PlannedCheck,
  tree: Tree,
  limits: Limits,
): Promise<void> {
  const addDiff = async (finding: Finding): Promise<void> => {
    const file = resolve(tree.project.root, finding.file);
    const command = (shares.findLast((share) => reaches(share.command, file)) ?? shares[0])?.command;
    const args = command?.checker.printFormatted?.(file, command.flags);
    if (!command || !args) return;
    const program = await programFor(command, { tree, folder: command.folder, limits });
    const { exitCode, stdout } = await program.run(args, { input: file });
    if (exitCode === 0 && stdout) finding.diff = diffOf(readText(file) ?? "", stdout);
  };
  const wanted = findings.filter(({ rule }) => rule === UNFORMATTED).slice(0, MOST_DIFFS);
  for (const outcome of await Promise.allSettled(wanted.map(addDiff)))
    if (outcome.status === "rejected" && !(outcome.reason instanceof Refusal)) throw outcome.reason;
}

function diffOf(text: string, formatted: string): string | undefined {
  const [before = "", after = ""] = [text, formatted].map((each) => each.replace(/\r\n?/g, "\n"));
  if (before === after) return text === formatted ? undefined : "Only its line endings differ.";
  const patch = structuredPatch("", "", before, after, "", "", { context: 1, timeout: 200 });
  const lines = patch?.hunks.flatMap(({ oldStart, lines }) => [`@@ line ${oldStart}`, ...lines]);
  return lines && head(lines.join("\n"), DIFF_SIZE);
}
