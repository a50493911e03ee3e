import { cut, head, type Size } from "../model/text.ts";

const CHANGED = /^[-+?] |^[-+]$/;
/** A legend, which goes on one line, and hunk headers, which go. */
const HEADINGS = /^(- (?:Expected|Snapshot).*\n\+ Received.*)\n+|^@@ .* @@\n/gm;
const ONLY_BRACKETS = /^\s*(Object |Array )?[{}[\]],?$/;
const LONGEST_LINE = 200;

/** The lines of a diff that differ, each with one line around it. Other explanations are only cut. */
export function differingPart(diff: string, size: Size): string {
  const lines = diff
    .replace(HEADINGS, (_, legend?: string) =>
      legend ? `${legend.replace(/\s+/g, " ").replace(/ [-+] \d+/g, "")}\n` : "",
    )
    .split("\n");
  const isChanged = (index: number): boolean => CHANGED.test(lines[index] ?? "");
  const hasChanges = lines.some((_, index) => isChanged(index));
  const kept: string[] = [];
  for (const [index, line] of lines.entries()) {
    const isContext = hasChanges && (line.startsWith("  ") || line === "");
    if (isContext && ONLY_BRACKETS.test(line)) continue;
    if (isContext && !isChanged(index - 1) && !isChanged(index + 1)) {
      if (kept.some((each) => !each.startsWith("- Expected")) && kept.at(-1) !== "  …") kept.push("  …");
    } else if (!line.startsWith("? ")) {
      kept.push(aroundDifference(line, counterpartOf(lines, index)));
    }
    if (kept.length > size.lines) break;
  }
  if (kept.at(-1) === "  …") kept.pop();
  return head(kept.join("\n"), size);
}

/** The other side of a changed line, which follows or precedes it. */
function counterpartOf(lines: readonly string[], index: number): string | undefined {
  const sign = lines[index]?.[0];
  const [step, wanted] = sign === "-" ? [1, "+"] : [-1, "-"];
  const other = lines[index + step]?.startsWith("? ") ? lines[index + 2 * step] : lines[index + step];
  return (sign === "-" || sign === "+") && other?.startsWith(wanted) ? other : undefined;
}

function aroundDifference(line: string, other: string | undefined): string {
  if (line.length <= LONGEST_LINE || other === undefined) return cut(line, LONGEST_LINE);
  let same = 1;
  while (same < line.length && line[same] === other[same]) same++;
  const from = same - LONGEST_LINE / 4;
  return cut(from > 2 ? `${line.slice(0, 2)}…${line.slice(from).toWellFormed()}` : line, LONGEST_LINE);
}
