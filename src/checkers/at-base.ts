import { resolve } from "node:path";
import type { Base } from "../changes/base.ts";
import { oldAmong, type Quoted } from "../model/finding-ages.ts";
import type { Check, Finding } from "../model/findings.ts";
import { Refusal } from "../model/refusal.ts";
import { cut, firstLine } from "../model/text.ts";
import type { Workspace } from "../project/workspace.ts";
import { digest } from "../system/cache.ts";
import type { Limits } from "../system/capture.ts";
import { isFile, isFolder, readText, upwards } from "../system/files.ts";
import type { Checker } from "./checker.ts";
import { driveChecker } from "./driver.ts";
import type { Scope } from "./scope.ts";

const UNRESOLVED = /^(TS2307|TS6305|unresolved-import|import-not-found|reportMissingImports)$/;

export interface Comparison {
  checker: Checker;
  homes: Map<string, Scope>;
  base: Base;
  workspace: Workspace;
  limits: Limits;
}

/** Gives each finding its `since`. Refuses, with the reason, if the base cannot be checked. */
export async function dateFindings(check: Check, comparison: Comparison): Promise<void> {
  const { checker, homes, base, workspace } = comparison;
  // Reports and build output are no part of a change. Their types may still depend on it.
  const ignored = new Set(checker.kind === "types" ? [] : await base.ignored());
  for (const finding of check.findings)
    if (upwards(resolve(workspace.root, finding.file)).some((path) => ignored.has(path))) finding.since = "base";
  const findings = check.findings.filter(({ since }) => !since);
  if (findings.length === 0) return;
  const shelf = await base.shelf<Quoted[]>([checker.tool, [...homes]], [...homes.keys()]);
  const atBase = Array.isArray(shelf.value) ? shelf.value : await checkBase(comparison);
  if (atBase !== shelf.value) shelf.store(atBase);

  const patches = new Map(
    [...(await base.patches())].map(([file, { renamedFrom, hunks }]) => [
      workspace.relative(file),
      { hunks, renamedFrom: renamedFrom && workspace.relative(renamedFrom) },
    ]),
  );
  const changed = new Set(base.changed.map((path) => workspace.relative(path)));
  const now = quoted(findings, workspace.root);
  const old = oldAmong(now, atBase, { patchOf: (file) => patches.get(file), isChanged: (file) => changed.has(file) });
  const unresolved = (all: Quoted[]): number => all.filter(({ rule }) => UNRESOLVED.test(rule)).length;
  const isDoubtful = unresolved(atBase) > unresolved(now);
  for (const [index, finding] of findings.entries())
    finding.since = old.has(now[index] as Quoted) ? "base" : isDoubtful ? undefined : "new";
  if (isDoubtful && old.size < now.length)
    throw new Refusal("there some imports do not resolve, perhaps for want of a build");
}

async function checkBase({ checker, homes, base, workspace, limits }: Comparison): Promise<Quoted[]> {
  const { workspace: copy, inCopy, inWorkTree } = await base.copy();
  const homesThen = new Map<string, Scope>();
  for (const [home, scope] of homes) {
    const named = scope.named.map(inCopy).filter((path) => isFile(path) || isFolder(path));
    if (isFolder(inCopy(home)) && named.length > 0) homesThen.set(inCopy(home), { named, found: [] });
  }
  const check = await driveChecker(checker, homesThen, copy, limits);
  if (check.status === "error") throw new Refusal(cut(firstLine(check.message?.replace(":\n", ": ") ?? ""), 200));
  return quoted(check.findings, copy.root).map(({ file, cell, line, rule, message, source }) => ({
    file: workspace.relative(inWorkTree(resolve(copy.root, file))),
    ...{ cell, line, rule, message, source },
  }));
}

function quoted(findings: readonly Finding[], root: string): Quoted[] {
  const files = new Map<string, string[] | undefined>();
  return findings.map((finding) => {
    const { file, line, cell } = finding;
    if (!line) return { ...finding, source: digest(readText(resolve(root, file)) ?? "") };
    if (cell) return { ...finding };
    if (!files.has(file)) files.set(file, readText(resolve(root, file))?.split(/\r\n?|\n/));
    return { ...finding, source: files.get(file)?.[line - 1]?.trim().slice(0, 200) };
  });
}
