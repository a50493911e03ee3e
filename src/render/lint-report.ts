import { groupBy } from "../model/group-by.ts";
import {
  countSeverities,
  type GradedFinding,
  isBreakingChange,
  type LintResult,
  RULES,
} from "../model/lint-findings.ts";
import { asLines, cut, plural, some } from "../model/text.ts";

const MOST_LINES = { error: 30, warning: 10 };
const MOST_NAMES = 10;

const withDetail = (text: string, detail?: string): string => (detail ? `${text} (${detail})` : text);

/** Each code once, errors first, with the places where it applies. */
export function lintText({ server, tools, findings }: LintResult): string {
  const { errors, warnings } = countSeverities(findings);
  const keyOf = ({ severity, code }: GradedFinding): string => `${severity} ${code}`;
  const sorted = findings.toSorted((a, b) => keyOf(a).localeCompare(keyOf(b)));
  const groups = [...groupBy(sorted, keyOf)].flatMap(([key, group]) => {
    const { code, severity } = group[0] as GradedFinding;
    const lines = placeLines(group);
    const more = lines.length - MOST_LINES[severity];
    return [
      `${key}  ${RULES[code].text}`,
      ...lines.slice(0, MOST_LINES[severity]).map((line) => `  ${cut(line.replace(/\s+/g, " "), 600)}`),
      more > 0 && `  and ${plural(more, "more line")}; --json has them all`,
    ];
  });
  return asLines([
    ...groups,
    `${server}: ${plural(tools, "tool")}, ${plural(errors, "error")}, ${plural(warnings, "warning")}`,
    findings.some(isBreakingChange) && "To accept the breaking changes, run with --save-baseline and no --baseline.",
  ]);
}

/** A line for each tool, which tools with the same findings share. */
function placeLines(findings: readonly GradedFinding[]): string[] {
  const places = [...groupBy(findings, ({ tool }) => tool)].flatMap(([tool, own]) =>
    [...groupBy(own, ({ detail }) => detail)].map(([detail, alike]) => {
      const fields = alike.flatMap(({ field }) => field ?? []);
      return { tool, place: fields.length > 0 ? withDetail(some(fields, MOST_NAMES), detail) : detail };
    }),
  );
  return [...groupBy(places, ({ place }) => place)].map(([place, alike]) => {
    const tools = alike.map(({ tool }) => tool);
    return `${some(tools, MOST_NAMES)}${place ? `: ${place}` : ""}`;
  });
}

const messageOf = ({ code, detail }: GradedFinding): string => withDetail(RULES[code].text, detail);

function findingJson(finding: GradedFinding): object {
  const { tool, code, severity, field } = finding;
  return { tool, code, severity, message: messageOf(finding), field };
}

export const lintJson = ({ server, tools, findings, notCalled }: LintResult): object => ({
  server,
  tools,
  // As Go writes an empty list.
  findings: findings.length > 0 ? findings.map(findingJson) : null,
  ...countSeverities(findings),
  not_called: notCalled,
});

export function fixesJson({ server, tools, findings, notCalled }: LintResult): object {
  const fixes = findings.flatMap((finding) =>
    finding.fix ? { tool: finding.tool, code: finding.code, ...finding.fix, message: messageOf(finding) } : [],
  );
  return {
    server,
    tools,
    findings: findings.length,
    fixable: fixes.length,
    fixes,
    other_findings: findings.filter(({ fix }) => !fix).map(findingJson),
    ...countSeverities(findings),
    not_called: notCalled,
  };
}
