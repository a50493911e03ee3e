// Gives each test failure its age.

import { resolve } from "node:path";
import { byTest, headline, kindOf } from "../model/failure-ages.ts";
import { placeAfter } from "../model/finding-ages.ts";
import { Refusal } from "../model/refusal.ts";
import type { Failure, Since, TestRun } from "../model/results.ts";
import { passesIn } from "../model/seen.ts";
import { digest } from "../system/cache.ts";
import type { Base } from "./base.ts";
import { doubtAboutCopy } from "./doubts.ts";
import { tryAtBase } from "./trials.ts";

/** The ages of one test's failures. They serve only while it fails in the same way: the base may have had passing trouble. */
type Known = Record<string, Since[] | undefined>;

/** Gives `since` to the failures that the base can answer for. Refuses, with the reason, if any is left. */
export async function classifyFailures(run: TestRun, base: Base, scope: string): Promise<void> {
  const hasPassed = passesIn(base.seen);
  for (const failure of run.failures) failure.since = hasPassed(failure.id) ? "new" : base.ageOfAll;
  const groups = [...byTest(run.failures.filter(({ since }) => !since)).values()];
  if (groups.length === 0) return;

  const patches = await base.shownPatches();
  const lineOf = (frame: Failure["at"]): unknown =>
    frame && [frame.file, frame.source, frame.column, placeAfter(frame.line, patches.get(frame.file)?.hunks)];
  const keyOf = (group: readonly Failure[], withValues: boolean): string =>
    digest(
      JSON.stringify(
        group.map((each) => [
          each.id,
          each.project,
          each.phase,
          withValues ? headline(each) : kindOf(each),
          lineOf(each.at),
          lineOf(each.origin),
          withValues,
        ]),
      ),
    );
  const folders = run.suites.map(({ folder }) => base.project.folder(resolve(base.project.root, folder)));
  const cached = await base.cached<Known>(["tests", scope], folders);
  const known = { ...cached.get() };
  const ages = new Map(groups.map((group) => [group, known[keyOf(group, false)] ?? known[keyOf(group, true)]]));

  const untried = groups.filter((group) => !ages.get(group));
  const shared = await doubtAboutCopy(folders, base);
  let doubt: string | undefined;
  for (const trial of untried.length > 0
    ? await tryAtBase(untried, { run, base, scope, isFutile: Boolean(shared) })
    : []) {
    doubt ??= trial.doubt;
    if (trial.doubt) continue;
    ages.set(trial.group, trial.ages);
    if (!shared) known[keyOf(trial.group, trial.restsOnValues)] = trial.ages;
  }
  if (untried.length > 0) cached.set(known);

  for (const [group, each = []] of ages) {
    if (shared && each.includes("base")) doubt = shared;
    else for (const [index, failure] of group.entries()) failure.since = each[index];
  }
  if (doubt) throw new Refusal(doubt);
}
