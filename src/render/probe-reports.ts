import {
  type AuditReport,
  type AuditResult,
  type FuzzedTool,
  type FuzzFailure,
  type FuzzReport,
  isFaulty,
} from "../model/probe-results.ts";
import { detailOf, type Fault } from "../model/server-faults.ts";
import { asLines, cut, head, indent, plural, some } from "../model/text.ts";
import { fenced, markdownText } from "./assertion-reports.ts";
import { element, xmlDocument, xmlText } from "./xml.ts";

/** The reports of `audit` and `fuzz`. */

const JUNIT_CLASS = "mcp-assert-fuzz";
const WORDS = { crash: "CRASH", timeout: "HANG", protocol: "PROTO" };

/** A long run of one letter is told by its length. */
const argumentsText = (args: object = {}): string =>
  cut(
    JSON.stringify(args).replace(/(\w)\1{30,}/g, (run, letter) => `<${run.length} × ${letter}>`),
    300,
  );

const entry = (heading: string, detail = ""): string => asLines([heading, indent(detail, "      ")]);
const problemText = (fault: Fault): string => entry("FAIL  the server", detailOf(fault));

function auditEntry(result: AuditResult): string {
  const { tool, status, args, detail = "" } = result;
  if (isFaulty(result)) return entry(`FAIL  ${tool} ${argumentsText(args)}`, detail);
  const brief = head(detail.replace(/\s+/g, " "), { characters: 160, lines: 1 });
  return status === "refused"
    ? entry(`?     ${tool} refused ${argumentsText(args)}`, brief)
    : `?     ${tool}: ${brief}`;
}

export function auditText(report: AuditReport): string {
  const { server, results, score, problems, protocols, left_out } = report;
  const healthy = results.filter(({ status }) => status === "healthy").map(({ tool }) => tool);
  const faulty = results.filter(isFaulty);
  const unproven = results.filter(
    (each) => each.status !== "healthy" && !isFaulty(each) && !left_out.includes(each.tool),
  );
  const spoken = [protocols.legacy, protocols.modern].filter(Boolean).join(" and ");
  const missing = protocols.modern ? !protocols.legacy && "older" : "newer";
  const counts = [
    `${healthy.length} healthy`,
    `${faulty.length} faulty`,
    unproven.length > 0 && `${unproven.length} unproven`,
    left_out.length > 0 && `${left_out.length} not called`,
  ];
  return asLines([
    `${server}: ${plural(report.tool_count, "tool")}, whose list costs about ${report.tool_list_tokens} tokens. Protocol ${spoken}${missing ? `, not the ${missing} era` : ""}.`,
    ...problems.map(problemText),
    ...[...faulty, ...unproven].map(auditEntry),
    healthy.length > 0 && `PASS  ${some(healthy, 50)}`,
    `${score === null ? "No score, as no tool gave a result" : `Score ${score}%`}: ${counts.filter(Boolean).join(", ")}.`,
    results.some(({ status, args = {} }) => status === "refused" && Object.keys(args).length > 0) &&
      "To try real arguments, edit the assertions that --output DIR writes.",
  ]);
}

function failureText({ args, count, detail, unconfirmed, file }: FuzzFailure): string {
  return asLines([
    `${argumentsText(args)}${count > 1 ? ` (and ${plural(count - 1, "other input")})` : ""}`,
    detail,
    unconfirmed && "That input alone did not cause it again: earlier calls or timing play a part.",
    file && `saved as ${file}`,
  ]);
}

function fuzzEntries({ tool, failures = [] }: FuzzedTool): string[] {
  return failures.map((failure) => {
    const [first, ...rest] = failureText(failure).split("\n");
    return entry(`${WORDS[failure.status].padEnd(5)} ${tool} ${first}`, rest.join("\n"));
  });
}

const fuzzSummary = ({ server, seed, summary }: FuzzReport): string =>
  `${server}: ${plural(summary.total_failures, "fault")} in ${plural(summary.total_runs, "call")} of ${plural(summary.tools_tested, "tool")} (--seed ${seed})`;

export function fuzzText(report: FuzzReport): string {
  const passing = report.tools.filter(({ failures, answered }) => !failures && answered > 0).map(({ tool }) => tool);
  return asLines([
    ...report.problems.map(problemText),
    ...report.tools.flatMap(fuzzEntries),
    ...report.tools.flatMap(({ tool, warnings = [] }) => warnings.map((warning) => `WARN  ${tool} ${warning}`)),
    passing.length > 0 && `PASS  ${some(passing, 50)}`,
    fuzzSummary(report),
  ]);
}

/** A suite for each tool, with one case for all its passes and one for each failure. */
export function fuzzJunit({ tools, problems }: FuzzReport): string {
  const testCase = (name: string, detail?: string): string =>
    element(
      "testcase",
      { name, classname: JUNIT_CLASS },
      detail && element("failure", { message: detail }, xmlText(detail)),
    );
  const suite = (name: string, cases: string[], failures: number, time = 0): string =>
    element("testsuite", { name, tests: cases.length, failures, time }, `\n${cases.join("\n")}\n`);
  const suites = tools.map(({ tool, passed, failures = [], duration_ms }) => {
    const passes = passed > 0 ? [testCase(`${tool}: ${plural(passed, "input")} passed`)] : [];
    const failed = failures.map((failure) => testCase(`${tool}: ${failure.label}`, failureText(failure)));
    return suite(tool, [...passes, ...failed], failed.length, duration_ms / 1000);
  });
  const ofServer = problems.map((fault) => testCase(fault.kind, detailOf(fault)));
  if (problems.length > 0) suites.push(suite("(server)", ofServer, problems.length));
  return xmlDocument(element("testsuites", {}, suites.join("\n")));
}

export function fuzzMarkdown(report: FuzzReport): string {
  const rows = report.tools.map(
    ({ tool, runs, passed, failures = [] }) => `| ${markdownText(tool)} | ${runs} | ${passed} | ${failures.length} |`,
  );
  const failures = [...report.problems.map(problemText), ...report.tools.flatMap(fuzzEntries)];
  const sections = [
    `### Fuzzing ${markdownText(fuzzSummary(report))}`,
    ["| Tool | Calls | Passed | Faults |", "|---|---|---|---|", ...rows].join("\n"),
    failures.length > 0 && fenced(failures.join("\n")),
  ];
  return `${sections.filter(Boolean).join("\n\n")}\n\n`;
}
