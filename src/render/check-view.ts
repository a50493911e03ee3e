import { type Check, type CheckStatus, FAILED, type Finding, UNFORMATTED } from "../model/findings.ts";
import { groupBy } from "../model/group-by.ts";
import { isWithin } from "../model/ids.ts";
import { asLines, asWords, cut, indent, plain, plural, some } from "../model/text.ts";
import { isNew } from "../model/verdict.ts";
import { budgetFor, compact, estimateTokens, firstThatFits, type Rendered, shrinking } from "./budget.ts";
import { fixCall, fixCommands } from "./fixes.ts";

/** Up to this many findings are each listed. */
const MOST_LISTED = 30;
/** Tokens, for more than that. */
const AIM = 480;
const MOST_RANKED = 6;

export interface CheckView {
  status: CheckStatus;
  exit_code?: number;
  total: number;
  run?: string;
  output: string;
  next?: string;
}

export function renderCheck(check: Check, runId?: string): Rendered<CheckView> {
  const heading = `${check.status}: ${plural(check.findings.length, "finding")} (${check.tool})`;
  function* candidates(): Generator<Rendered<CheckView>> {
    for (const listing of outputsFromFullToBrief(check.findings, AIM)) {
      const output = withMessage(check, listing);
      const data = viewOf(check, output, runId);
      yield { data, text: asLines([heading, output, data.next]) };
    }
  }
  return firstThatFits(candidates(), budgetFor());
}

export function wholeCheck(check: Check, runId?: string): object {
  const { tool, findings } = check;
  return compact({ ...viewOf(check, withMessage(check, byFile(findings)), runId), tool, findings });
}

export const withMessage = ({ message = "" }: Check, output: string): string =>
  plain(asLines([cut(message, 2000), output]));

function viewOf(check: Check, output: string, runId?: string): CheckView {
  const { status, exitCode, findings } = check;
  const run = findings.length > 0 ? runId : undefined;
  // A program written for python-mcp reads `output` whatever the status.
  return {
    ...compact({ status, exit_code: exitCode, total: findings.length, run }),
    output,
    ...compact({ next: fixCall([[check, findings]]) }),
  };
}

/** Texts for the findings, each shorter than the last. A summary stays within `aim` tokens. */
export function* outputsFromFullToBrief(findings: readonly Finding[], aim: number): Generator<string> {
  if (findings.length <= MOST_LISTED) yield byFile(findings, 240);
  const rules = ranked(findings, "rule");
  const files = ranked(findings, "file");
  const counts = (groups: Finding[][], name: "rule" | "file"): string[] =>
    groups.map((group) => `${cut(group[0]?.[name] ?? "", 100)} ${group.length}`);
  const fixable = findings.filter((finding) => finding.fixable).length;
  const heading = [
    rules.length > 1 && `Rules: ${some(counts(rules, "rule"), MOST_RANKED)}`,
    files.length < findings.length && `Files: ${some(counts(files, "file"), MOST_RANKED)}`,
  ];
  const sample = mostUseful(rules);
  for (const count of shrinking(sample.length)) {
    const leftOut = `${findings.length - count} not shown${fixable > 0 ? `; ${fixable} in all have a safe fix` : ""}. More: details {id: RULE or FILE}.`;
    const output = asLines([...heading, byFile(sample.slice(0, count), 120), leftOut]);
    if (count === 0 || estimateTokens(output) <= aim) yield output;
  }
}

const ranked = (findings: readonly Finding[], by: "rule" | "file"): Finding[][] =>
  [...groupBy(findings, (finding) => finding[by]).values()].sort((a, b) => b.length - a.length);

/** What breaks the code first, then errors, then warnings; within each, every rule has a turn, the rarest first. */
function mostUseful(rules: readonly Finding[][]): Finding[] {
  const urgency = ({ breaks, warning }: Finding, turn: number): number => (breaks && turn < 5 ? 0 : warning ? 2 : 1);
  return rules
    .toReversed()
    .flatMap((group) => group.slice(0, MOST_LISTED).map((finding, turn) => ({ finding, turn })))
    .sort((a, b) => urgency(a.finding, a.turn) - urgency(b.finding, b.turn) || a.turn - b.turn)
    .slice(0, MOST_LISTED)
    .map(({ finding }) => finding);
}

/** `longest` is for a message, and for its notes. Diffs are shown only if asked for. */
export function byFile(findings: readonly Finding[], longest = Infinity, withDiffs = false): string {
  const isBroken = (group: Finding[]): number => Number(group.some(({ breaks }) => breaks));
  const groups = [...groupBy(findings, ({ file }) => file)].sort(([, a], [, b]) => isBroken(b) - isBroken(a));
  const texts = groups.map(([file, group]) => {
    if (group.every(({ rule }) => rule === UNFORMATTED)) {
      const age = group.every(({ since }) => since === "base") && "(old)";
      return asLines([
        asWords([`${file} is not formatted`, age]),
        ...group.map(({ diff }) => withDiffs && diff && indent(diff)),
      ]);
    }
    const inOrder = group.toSorted((a, b) => (a.cell ?? 0) - (b.cell ?? 0) || (a.line ?? 0) - (b.line ?? 0));
    const lines = inOrder.map((finding, at) => findingText(finding, longest, inOrder[at - 1]));
    return file === "." ? lines.join("\n") : [file, ...lines.map((line) => indent(line))].join("\n");
  });
  return texts.join("\n");
}

function findingText(finding: Finding, longest: number, previous?: Finding): string {
  const { cell, line, column, rule, message, notes, warning, fixable, since } = finding;
  const place = [cell && `cell ${cell}`, line, line && column].filter(Boolean).join(":");
  const tags = [fixable && "[fix]", since === "base" && "(old)"];
  // A command's own output is all that explains its failure.
  const room = rule === FAILED ? Infinity : longest;
  const isRepeated = longest < Infinity && notes === previous?.notes;
  const explained = notes && !isRepeated && indent(cut(notes, room));
  return asLines([
    asWords([place, warning && "warning", rule !== FAILED && rule, cut(message, longest), ...tags]),
    explained,
  ]);
}

/** For `details`: all findings, or those of one checker, rule, file or folder. */
export function checkDetails(check: Check, id?: string): string | undefined {
  const { findings, message, status, tool } = check;
  const isOwnName = id && tool.split(", ").some((name) => name === id || name.startsWith(`${id}_`));
  if (id && !isOwnName) {
    const wanted = findings.filter(({ rule, file }) => rule === id || isWithin(file, id));
    return byFile(wanted, Infinity, true) || undefined;
  }
  const isOfNamed = (finding: Finding): boolean =>
    !id || !finding.tool || finding.tool === id || finding.tool.startsWith(`${id}_`);
  const own = findings.filter(isOfNamed);
  const rules = ranked(own, "rule").map((group) => `${group[0]?.rule} ${group.length}`);
  const fixes = fixCommands(check, own.filter(isNew)).map((line) => `Safe fixes: ${line}`);
  return asLines([
    status,
    message,
    rules.length > 1 && `Rules: ${rules.join(", ")}`,
    byFile(own, Infinity, true),
    ...fixes,
  ]);
}
