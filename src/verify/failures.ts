// Gives each test failure its age.

import { KnownAges } from "../engine/known-ages.ts";
import { isOfTheCaller, variablesOf } from "../impact/variables.ts";
import { byTest, signatureOf } from "../model/failure-ages.ts";
import type { Failure, TestRun } from "../model/results.ts";
import { passesIn } from "../model/seen.ts";
import { variablesFor } from "../project/settings.ts";
import { digest } from "../system/cache.ts";
import type { Base } from "./base.ts";
import { doubtAboutCopy, usersIn } from "./doubts.ts";
import { tryAtBase } from "./trials.ts";

/** Gives `since` to the failures that the base can answer for, and says why if any is left. */
export async function classifyFailures(run: TestRun, base: Base, scope: string): Promise<string | undefined> {
  const { project } = base;
  const hasPassed = passesIn(base.seen, scope === project.root);
  for (const failure of run.failures) failure.since = hasPassed(failure.id) ? "new" : base.ageOfAll;
  const groups = [...byTest(run.failures.filter(({ since }) => !since)).values()];
  if (groups.length === 0) return undefined;

  const users = usersIn(run, base);
  const folders = users.map(({ folder }) => folder);
  const variables = Object.entries(variablesOf(project.env)).filter(([name]) => !isOfTheCaller(name));
  const setting = digest(JSON.stringify([await base.identity(folders), scope, variables, folders.map(variablesFor)]));
  const patches = await base.shownPatches();
  const keyOf = (group: readonly Failure[]): string =>
    digest(setting + group.map((each) => signatureOf(each, { patchOf: (file) => patches.get(file) })).join());
  const known = new KnownAges(project);
  const untried = groups.filter((group) => !known.get(keyOf(group)));
  const shared = await doubtAboutCopy(users, base);
  const trials =
    untried.length > 0 ? await tryAtBase(untried, { run, base, scope, folders, isFutile: Boolean(shared) }) : [];
  const answered = trials.filter(({ doubt, ages }) => !doubt && !(shared && ages.includes("base")));
  known.add(answered.map(({ group, ages }) => ({ key: keyOf(group), id: group[0]?.id ?? "", ages })));

  for (const group of groups) {
    const ages = known.get(keyOf(group)) ?? [];
    if (!(shared && ages.includes("base"))) for (const [index, failure] of group.entries()) failure.since = ages[index];
  }
  return run.failures.every(({ since }) => since) ? undefined : (shared ?? trials.find(({ doubt }) => doubt)?.doubt);
}
