import { dirname, join, resolve } from "node:path";
import type { Judged } from "../../model/assertion-results.ts";
import { messageOf } from "../../model/refusal.ts";
import { cut, firstLine, joinLines } from "../../model/text.ts";
import { isFolder } from "../../system/files.ts";
import { toolBlockOf } from "../blocks.ts";
import { redactor } from "../client/server-settings.ts";
import type { Consent } from "../consent.ts";
import { expectsProtocolError } from "../expectations.ts";
import type { Assertion } from "../format/assertion.ts";
import { parseJson } from "../json-values.ts";
import { isRefusal } from "../probe/faults.ts";
import { type RunOptions, runSuite } from "../run-suite.ts";
import { byName, readEntries, writeJson } from "../stored-json.ts";
import { type Case, filterCases } from "../suite.ts";
import { contentOf, type Difference, differences, entryOf, type Snapshot } from "./entry.ts";
import { maskOf } from "./mask.ts";
import { fileOf, pairUp } from "./pairing.ts";
import { skipReasons } from "./skipped.ts";

export interface SnapshotOptions extends RunOptions {
  update: boolean;
  consent: Consent;
  filter?: string;
  /** The arguments were made up, so an error says nothing of the tool and is not stored. */
  madeUp?: boolean;
}

export interface Comparison {
  name: string;
  state: "MATCH" | "NEW" | "CHANGED" | "ERROR" | "SKIP" | "REFUSED";
  detail?: string;
  differences?: Difference[];
  /** The stored entry covers less than the answer holds. */
  isPartial?: boolean;
  /** The entry that an update stores. */
  fresh?: Snapshot;
}

/** Compares each tool call's answer with the stored one. An update replaces only those that got an answer. */
export async function compareSnapshots(
  suite: string,
  cases: readonly Case[],
  options: SnapshotOptions,
): Promise<Comparison[]> {
  const folder = isFolder(suite) ? suite : dirname(suite);
  const path = join(folder, ".snapshots.json");
  const stored = readEntries<Snapshot>(path, "snapshots") ?? [];
  const calls = cases.filter(({ assertion }) => !assertion || assertion.assert || assertion.assert_sampling);
  const pairs = pairUp(calls, stored, folder);
  const chosen = calls.length > 0 ? filterCases(calls, options.filter) : [];

  const reasonToSkip = skipReasons(options.consent, options);
  const leftOut = new Map<Case, string>();
  for (const each of chosen) {
    const reason = each.assertion && !pairs.get(each)?.isOwn && (await reasonToSkip(each.assertion));
    if (reason) leftOut.set(each, reason);
  }
  const results = await runSuite(chosen.filter((each) => !leftOut.has(each)).map(asPlainCall), options);

  const comparisons: Comparison[] = [];
  for (const each of chosen) {
    const { name, file, assertion } = each;
    const result = results.find((judged) => judged.file === file);
    const old = pairs.get(each)?.entry;
    const comparison: Comparison =
      result && assertion
        ? await compare({ ...result, file: fileOf(each, folder) }, assertion, old, options).catch((error) => ({
            name,
            state: "ERROR",
            detail: messageOf(error),
          }))
        : { name, state: result ? "ERROR" : "SKIP", detail: result?.detail ?? leftOut.get(each) };
    comparisons.push(comparison);
    if (comparison.fresh) stored.splice(old ? stored.indexOf(old) : stored.length, 1, comparison.fresh);
  }
  if (options.update && comparisons.some(({ fresh }) => fresh) && !options.signal.aborted)
    writeJson(path, { snapshots: stored.sort(byName) });
  return comparisons;
}

async function compare(
  { name, file, answer, detail }: Judged,
  assertion: Assertion,
  old: Snapshot | undefined,
  { env, fixture = "", madeUp }: SnapshotOptions,
): Promise<Comparison> {
  const { tool = "", expect } = toolBlockOf(assertion) ?? {};
  const redact = redactor(assertion.server, env);
  if (answer && isRefusal(answer) && madeUp) return { name, state: "REFUSED", detail: redact(answer.text) };
  if (old && madeUp) return { name, state: "SKIP", detail: "a snapshot of this name is already stored" };
  const needed = assertion.skip_unless_env;
  if (needed && !env[needed] && !(answer && answer.isError === Boolean(old?.is_error)))
    return { name, state: "SKIP", detail: `it gave no result, and ${needed} is not set` };
  const isUnexpected = answer?.errorCode !== undefined && !expectsProtocolError(expect) && !expect?.no_fault;
  if (!answer || isUnexpected) return { name, state: "ERROR", detail };

  const mask = await maskOf(assertion.snapshot);
  const entryWith = (path: string): Snapshot =>
    entryOf({ name, file, tool, is_error: answer.isError }, contentOf(answer, mask, path), redact);
  const fresh = entryWith("{{fixture}}");
  const notes = joinLines(
    isRefusal(answer) &&
      !expect?.is_error &&
      !expectsProtocolError(expect) &&
      `The answer is an error: ${cut(firstLine(fresh.text), 200)}`,
    ...mask.unusedIn([answer.structured, parseJson(answer.text)]).map((path) => `The mask ${path} matches nothing.`),
  );
  if (!old) return { name, state: "NEW", detail: notes, fresh };
  // The older entries hold the fixture's own path.
  const found = differences(
    { ...old, text: redact(old.text ?? "") },
    old.content_checksum ? fresh : entryWith(resolve(fixture)),
  );
  if (found.length > 0) return { name, state: "CHANGED", detail: notes, differences: found, fresh };
  const isPartial = !old.content_checksum && (fresh.structured ?? fresh.media) !== undefined;
  return { name, state: "MATCH", isPartial, fresh: isPartial ? fresh : undefined };
}

/** Without skips. Without captures too, since existing snapshots were taken with `{{name}}` left as it is. */
function asPlainCall(each: Case): Case {
  if (!each.assertion) return each;
  const setup = each.assertion.setup?.map(({ tool, args }) => ({ tool, args }));
  return { ...each, assertion: { ...each.assertion, setup, skip: false, skip_unless_env: undefined } };
}
