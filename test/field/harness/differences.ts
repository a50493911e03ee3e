import type { Outcome } from "../../../protocol/events.ts";
import type { NativeRun } from "./native.ts";
import type { TestOutcome } from "./runners/runner.ts";
import type { AssayRun } from "./through-assay.ts";

const MOST_SHOWN = 12;

/** What each list has that the other lacks. Two tests may share a name, so repeats count. */
export function unmatched(what: string, native: string[], assay: string[]): string[] {
  const balance = new Map<string, number>();
  for (const line of native) balance.set(line, (balance.get(line) ?? 0) + 1);
  for (const line of assay) balance.set(line, (balance.get(line) ?? 0) - 1);
  const lines = [...balance]
    .filter(([, surplus]) => surplus !== 0)
    .sort(([a], [b]) => a.localeCompare(b))
    .map(([line, surplus]) => `${what}, ${surplus > 0 ? "native" : "Assay"} only: ${line}`);
  return lines.length > MOST_SHOWN ? [...lines.slice(0, MOST_SHOWN), `${what}: ${lines.length} in all`] : lines;
}

/** Where Assay's status, exit code, counts and outcomes are not those of the native run. */
export function runDifferences(native: NativeRun, { reply: { data }, tests }: AssayRun): string[] {
  const count = (outcome: Outcome) => native.tests.filter((test) => test.outcome === outcome).length;
  const expected = {
    status: native.exitCode === 0 ? "passed" : "failed",
    exit_code: native.exitCode,
    passed: count("passed"),
    failed: count("failed"),
    errors: count("error"),
    skipped: count("skipped"),
    xfailed: count("xfailed"),
    total: native.tests.length,
  };
  // JUnit counts an unexpected pass as a pass.
  const given: Record<string, unknown> = {
    xfailed: 0,
    ...data,
    passed: Number(data.passed) + Number(data.xpassed ?? 0),
  };
  const line = ({ id, outcome }: TestOutcome) => `${id} ${outcome}`;
  return [
    ...Object.entries(expected)
      .filter(([field, value]) => given[field] !== value)
      .map(([field, value]) => `${field}: native ${value}, Assay ${given[field]}`),
    ...unmatched("test", native.tests.map(line), tests.map(line)),
  ];
}
