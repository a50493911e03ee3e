import { dirname, join } from "node:path";
import { digest } from "../system/cache.ts";
import { isFolder } from "../system/files.ts";
import { toolBlockOf } from "./blocks.ts";
import { redactor } from "./client/server-settings.ts";
import { type RunOptions, runSuite } from "./run-suite.ts";
import { byName, readEntries, writeJson } from "./stored-json.ts";
import type { Case } from "./suite.ts";

interface Snapshot {
  name: string;
  tool: string;
  text: string;
  is_error: boolean;
  checksum: string;
}

export interface Comparison {
  name: string;
  state: "MATCH" | "NEW" | "CHANGED" | "ERROR";
  detail?: string;
  before?: string;
  after?: string;
}

/** Compares each tool call's answer with the stored one. An update replaces only those that got an answer. */
export async function compareSnapshots(
  suite: string,
  cases: readonly Case[],
  update: boolean,
  options: RunOptions,
): Promise<Comparison[]> {
  const path = join(isFolder(suite) ? suite : dirname(suite), ".snapshots.json");
  const stored = readEntries<Snapshot>(path, "snapshots") ?? [];
  const calls = cases.filter(({ assertion }) => !assertion || assertion.assert || assertion.assert_sampling);
  const results = await runSuite(calls.map(withoutCaptures), options);
  const unmatched = [...stored];

  const comparisons = results.map(({ name, file, status, detail, answer }): Comparison | undefined => {
    // Assertions that share a name are matched in order.
    const at = unmatched.findIndex((snapshot) => snapshot.name === name);
    const [old] = at < 0 ? [] : unmatched.splice(at, 1);
    const assertion = calls.find((each) => each.file === file)?.assertion;
    if (status === "SKIP") return undefined;
    if (!answer || !assertion) return { name, state: "ERROR", detail };
    const redact = redactor(assertion.server, options.env);
    const tool = toolBlockOf(assertion)?.tool ?? "";
    const fresh = { name, tool, text: redact(answer.text), is_error: answer.isError, checksum: digest(answer.text) };
    const isSame = old?.checksum === fresh.checksum && Boolean(old.is_error) === fresh.is_error;
    const state = isSame ? "MATCH" : old ? "CHANGED" : "NEW";
    const before = old && redact(old.text);
    if (old) Object.assign(old, fresh);
    else stored.push(fresh);
    return { name, state, before, after: fresh.text };
  });
  const changed = comparisons.some((each) => each?.state === "NEW" || each?.state === "CHANGED");
  if (update && changed && !options.signal.aborted) writeJson(path, { snapshots: stored.sort(byName) });
  return comparisons.filter((each) => each !== undefined);
}

/** Existing snapshots were taken with `{{name}}` left as it is. */
function withoutCaptures(each: Case): Case {
  if (!each.assertion?.setup) return each;
  const setup = each.assertion.setup.map(({ tool, args }) => ({ tool, args }));
  return { ...each, assertion: { ...each.assertion, setup } };
}
