import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Checker } from "../checkers/checker.ts";
import { runChecker } from "../checkers/run-checker.ts";
import type { Shares } from "../checkers/scope.ts";
import { oldAmong, type Quoted } from "../model/finding-ages.ts";
import type { Check, Finding } from "../model/findings.ts";
import { Refusal } from "../model/refusal.ts";
import { cut, firstLine } from "../model/text.ts";
import { digest } from "../system/cache.ts";
import { isFolder, readText, upwards } from "../system/files.ts";
import type { Base } from "./base.ts";

const UNRESOLVED = /^(TS2307|TS6305|unresolved-import|import-not-found|reportMissingImports)$/;

/** Gives each finding its `since`. Refuses, with the reason, if the base cannot be checked. */
export async function classifyFindings(check: Check, checker: Checker, shares: Shares, base: Base): Promise<void> {
  const { project } = base;
  // Reports and build output are no part of a change. Their types may still depend on it.
  const ignored = new Set(checker.kind === "types" ? [] : await base.ignored());
  for (const finding of check.findings)
    if (upwards(resolve(project.root, finding.file)).some((path) => ignored.has(path))) finding.since = "base";
  const findings = check.findings.filter(({ since }) => !since);
  if (findings.length === 0) return;
  const scopes = [...shares].map(([{ path }, scope]) => [path, scope]);
  const cached = await base.cached<Quoted[]>([checker.tool, scopes], [...shares.keys()]);
  const stored = cached.get();
  const atBase = Array.isArray(stored) ? stored : await checkBase(checker, shares, base);
  if (atBase !== stored) cached.set(atBase);

  const patches = new Map(
    [...(await base.patches())].map(([file, { renamedFrom, hunks }]) => [
      project.relative(file),
      { hunks, renamedFrom: renamedFrom && project.relative(renamedFrom) },
    ]),
  );
  const changed = new Set(base.changed.map((path) => project.relative(path)));
  const now = quoted(findings, project.root);
  const old = oldAmong(now, atBase, { patchOf: (file) => patches.get(file), isChanged: (file) => changed.has(file) });
  const unresolved = (all: Quoted[]): number => all.filter(({ rule }) => UNRESOLVED.test(rule)).length;
  const isDoubtful = unresolved(atBase) > unresolved(now);
  for (const [index, finding] of findings.entries())
    finding.since = old.has(now[index] as Quoted) ? "base" : isDoubtful ? undefined : "new";
  if (isDoubtful && old.size < now.length)
    throw new Refusal("there some imports do not resolve, perhaps for want of a build");
}

async function checkBase(checker: Checker, shares: Shares, base: Base): Promise<Quoted[]> {
  const { tree } = await base.copy();
  const atBase: Shares = new Map();
  for (const [folder, scope] of shares) {
    const start = tree.fromWorkTree(folder.path);
    const named = scope.named.map((path) => tree.fromWorkTree(path)).filter(existsSync);
    if (isFolder(start) && named.length > 0) atBase.set(tree.project.folder(start), { named, found: [] });
  }
  const check = await runChecker(checker, atBase, tree, base.limits);
  if (check.status === "error") throw new Refusal(cut(firstLine(check.message?.replace(":\n", ": ") ?? ""), 200));
  return quoted(check.findings, tree.project.root).map(({ file, cell, line, rule, message, source }) => ({
    file: base.project.relative(tree.toWorkTree(resolve(tree.project.root, file))),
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
