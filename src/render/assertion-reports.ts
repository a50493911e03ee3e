import { type AssertionResult, byAssertion, countStatuses, type Judged } from "../model/assertion-results.ts";
import { asLines, indent, plain, plural } from "../model/text.ts";
import { element, xmlDocument, xmlText } from "./xml.ts";

/** The reports of `assay assert`. Their names and layout are mcp-assert's, which dashboards and scripts expect. */
const SUITE_NAME = "mcp-assert";

export function resultLine({ status, name, duration_ms, detail }: AssertionResult): string {
  const heading = `${status}  ${name.padEnd(60)} ${String(duration_ms).padStart(4)}ms`;
  return plain(asLines([heading, detail && indent(detail, "      ")]));
}

export function summaryLine(results: readonly AssertionResult[]): string {
  const { passed, failed, skipped } = countStatuses(results);
  const others = [failed && `${failed} failed`, skipped && `${skipped} skipped`].filter(Boolean);
  return [`${results.length} assertions`, `${passed} passed`, ...others].join(", ");
}

/** With several trials: how many assertions passed at least once, and how many every time. */
export function reliability(
  results: readonly Judged[],
): { capable: string; reliable: string; lines: string[] } | undefined {
  if (!results.some(({ trial }) => trial > 1)) return undefined;
  const rows = byAssertion(results).map(({ name, trials }) => ({
    name,
    trials: trials.length,
    ...countStatuses(trials),
  }));
  const capable = `${rows.filter(({ passed }) => passed > 0).length}/${rows.length}`;
  const reliable = `${rows.filter(({ passed, trials }) => passed === trials).length}/${rows.length}`;
  const lines = rows.map(({ name, passed, trials }) =>
    plain(`${name}: ${passed} of ${plural(trials, "trial")} passed`),
  );
  return { capable, reliable, lines: [...lines, `pass@k: ${capable} capable, pass^k: ${reliable} reliable`] };
}

export function assertionsJunit(results: readonly Judged[]): string {
  const cases = results.map(({ name, status, detail = "", duration_ms }) => {
    const inner = {
      PASS: "",
      SKIP: element("skipped", {}),
      FAIL: element("failure", { message: detail }, xmlText(detail)),
    }[status];
    return element("testcase", { name, classname: SUITE_NAME, time: duration_ms / 1000 }, inner);
  });
  const { capable, reliable } = reliability(results) ?? {};
  const property = (name: string, value: string): string => element("property", { name, value });
  if (capable && reliable)
    cases.unshift(element("properties", {}, property("pass_at_k", capable) + property("pass_up_k", reliable)));
  const { failed, skipped } = countStatuses(results);
  const time = results.reduce((sum, { duration_ms }) => sum + duration_ms, 0) / 1000;
  const totals = { name: SUITE_NAME, tests: results.length, failures: failed, skipped, time };
  return xmlDocument(element("testsuites", {}, element("testsuite", totals, `\n${cases.join("\n")}\n`)));
}

export const markdownText = (text: string): string =>
  plain(text)
    .replace(/\s+/g, " ")
    .replace(/[\\`*[\]<>|&!~#]|\b_|_\b/g, "\\$&");

/** In a fence longer than any that the text holds. */
export function fenced(text: string): string {
  const fence = "`".repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), 3));
  return `${fence}\n${plain(text)}\n${fence}`;
}

export function assertionsMarkdown(results: readonly Judged[]): string {
  const { passed, failed, skipped } = countStatuses(results);
  const rows = results.map(
    ({ status, name, duration_ms }) => `| ${status} | ${markdownText(name)} | ${duration_ms}ms |`,
  );
  const failures = results
    .filter(({ status }) => status === "FAIL")
    .map(({ name, detail = "" }) => `**${markdownText(name)}**\n${fenced(detail)}`);
  const sections = [
    `### ${SUITE_NAME}: ${passed} passed, ${failed} failed`,
    ["| Status | Assertion | Duration |", "|---|---|---|", ...rows].join("\n"),
    ...(failed > 0 ? ["<details><summary>Failure details</summary>", ...failures, "</details>"] : []),
    skipped > 0 && `_${skipped} skipped_`,
    reliability(results)
      ?.lines.map((line) => `- ${markdownText(line)}`)
      .join("\n"),
  ];
  return `${sections.filter(Boolean).join("\n\n")}\n\n`;
}

export function badge(results: readonly AssertionResult[]): object {
  const { passed, failed } = countStatuses(results);
  const color = failed > 0 ? "red" : passed === results.length ? "brightgreen" : "yellow";
  return { schemaVersion: 1, label: SUITE_NAME, message: `${passed}/${results.length}`, color };
}
