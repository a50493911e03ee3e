import { type AssertionStatus, byAssertion, type Judged } from "../model/assertion-results.ts";
import { Refusal } from "../model/refusal.ts";
import { byName, readEntries, writeJson } from "./stored-json.ts";

export interface BaselineEntry {
  name: string;
  status: AssertionStatus;
}

export function readBaseline(path: string): BaselineEntry[] {
  const entries = readEntries<BaselineEntry>(path, "entries");
  if (!entries) throw new Refusal(`the baseline ${path} does not exist. Make it with --save-baseline`);
  return entries;
}

/** One entry for each assertion, which passes only if every trial does. */
function entriesOf(results: readonly Judged[]): BaselineEntry[] {
  return byAssertion(results).map(({ name, trials }) => ({
    name,
    status: trials.find(({ status }) => status !== "PASS")?.status ?? "PASS",
  }));
}

export function saveBaseline(path: string, results: readonly Judged[]): void {
  readEntries(path, "entries"); // refuses a damaged file
  writeJson(path, { entries: entriesOf(results).sort(byName) });
}

/** What passed and now fails or is skipped. Of assertions that share a name, fewer passes than before is one too. */
export function regressions(baseline: readonly BaselineEntry[], results: readonly Judged[]): BaselineEntry[] {
  const now = entriesOf(results);
  const count = (entries: readonly BaselineEntry[], name: string, passing: boolean): number =>
    entries.filter((each) => each.name === name && (each.status === "PASS") === passing).length;
  return now.filter(
    ({ name, status }) =>
      status !== "PASS" && count(baseline, name, true) > 0 && count(now, name, false) > count(baseline, name, false),
  );
}
