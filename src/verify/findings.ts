import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { CheckCommand } from "../checkers/checker.ts";
import { type PlannedCheck, planChecks, type Share } from "../checkers/plan.ts";
import { runChecker } from "../checkers/run-checker.ts";
import { filtered, scopeOf } from "../checkers/scope.ts";
import { oldAmong, type Quoted } from "../model/finding-ages.ts";
import { type Check, FAILED, type Finding } from "../model/findings.ts";
import { Refusal } from "../model/refusal.ts";
import { cut, firstLine } from "../model/text.ts";
import { digest } from "../system/cache.ts";
import { isFolder, readText, upwards } from "../system/files.ts";
import type { Tree } from "../trees/tree.ts";
import type { Base } from "./base.ts";
import { doubtAboutCopy, type User } from "./doubts.ts";

const UNRESOLVED = /^(TS2307|TS6305|unresolved-import|import-not-found|reportMissingImports)$/;

interface AtBase {
  findings: Quoted[];
  hasPassed: boolean;
  failsOnWarnings?: boolean;
  /** Why a finding there may be the change's doing. */
  doubt?: string;
}

/** Gives each finding its `since`. Says why if any is left. */
export async function classifyFindings(
  check: Check,
  planned: PlannedCheck,
  base: Base,
  scope: string,
): Promise<string | undefined> {
  const { project } = base;
  for (const finding of check.findings) finding.since = base.ageOfAll;
  // Reports and build output are no part of a change. Their types may still depend on it.
  const ignored = new Set(base.ageOfAll || planned.kind === "types" ? [] : await base.ignored());
  for (const finding of check.findings)
    if (upwards(resolve(project.root, finding.file)).some((path) => ignored.has(path))) finding.since = "base";
  const findings = check.findings.filter(({ since }) => !since);
  if (findings.length === 0) return undefined;

  const commands = planned.shares.map(({ command }) => command);
  const folders = commands.map(({ folder }) => folder);
  const spelled = commands.map(({ folder, checker, flags, paths }) => [
    folder.path,
    checker.name,
    checker.ownArguments,
    flags,
    paths,
  ]);
  const cached = await base.cached<AtBase>([planned.tool, scope, spelled], folders);
  const stored = cached.get();
  const atBase = stored ?? (await checkBase(planned, base, scope));
  const doubt = atBase.doubt ?? (await doubtAboutCopy(commands.map(asUser), base));
  if (!stored && !doubt) cached.set(atBase);

  const patches = await base.shownPatches();
  const changed = new Set(base.changed.map((path) => project.relative(path)));
  const now = quoted(findings, project.root);
  const old = oldAmong(now, atBase.findings, {
    patchOf: (file) => patches.get(file),
    isChanged: (file) => changed.has(file),
  });
  // The change may forbid the warnings that were there, or lower their limit.
  if (check.status === "failed" && check.failsOnWarnings && !atBase.failsOnWarnings)
    for (const finding of old) if (finding.warning) old.delete(finding);
  if (atBase.hasPassed && check.status === "failed" && old.size === now.length) old.clear();
  const unresolved = (all: Quoted[]): number => all.filter(({ rule }) => UNRESOLVED.test(rule)).length;
  const lacksImports = unresolved(atBase.findings) > unresolved(now);
  const reasons = findings.map((finding, index) => {
    const isOld = old.has(now[index] as Quoted);
    const reason =
      isOld && finding.rule === FAILED
        ? "it fails there too, but names no line, so it may be for another reason"
        : isOld
          ? doubt
          : lacksImports && "there some imports do not resolve, perhaps for want of a build";
    if (!reason) finding.since = isOld ? "base" : "new";
    return reason;
  });
  return reasons.find(Boolean) || undefined;
}

const asUser = ({ folder, checker }: CheckCommand): User => ({
  folder,
  language: checker.ownArguments ? undefined : checker.isPython ? "python" : "javascript",
});

async function checkBase(planned: PlannedCheck, base: Base, scope: string): Promise<AtBase> {
  const { result, doubt } = await base.inCopy(async ({ tree }) => {
    const shares = await sharesAtBase(planned, tree, base, tree.fromWorkTree(scope));
    return { tree, check: await runChecker({ ...planned, shares }, tree, base.limits) };
  });
  const { tree, check } = result;
  if (check.status === "error") throw new Refusal(cut(firstLine(check.message?.replace(":\n", ": ") ?? ""), 200));
  const findings = quoted(check.findings, tree.project.root).map(
    ({ file, cell, line, rule, message, warning, source, before, after }) => ({
      file: base.project.relative(tree.toWorkTree(resolve(tree.project.root, file))),
      ...{ cell, line, rule, message, warning, source, before, after },
    }),
  );
  // A linter reads an ignored file to check it, and a type checker to check others.
  return {
    findings,
    hasPassed: check.status === "passed",
    failsOnWarnings: check.failsOnWarnings,
    doubt: planned.kind === "types" || planned.shares.some(isOwn) ? doubt : undefined,
  };
}

const isOwn = ({ command }: Share): boolean => Boolean(command.checker.ownArguments);

/** The base is checked by its own commands, since a change may tighten them. Assay's settings are today's. */
async function sharesAtBase(
  { tool, kind, shares }: PlannedCheck,
  tree: Tree,
  base: Base,
  scope: string,
): Promise<Share[]> {
  if (!existsSync(scope)) return [];
  const isSet = ({ command }: Share): boolean =>
    command.isSetting || (!command.source && !command.checker.isConfiguredIn(command.folder));
  const set = shares.filter(isSet).flatMap(({ command, scope: { areas, named } }) => {
    const folder = tree.project.folder(tree.fromWorkTree(command.folder.path));
    const inCopy = (paths: string[]): string[] => paths.map((path) => tree.fromWorkTree(path));
    const own = filtered(scopeOf({ areas: inCopy(areas), named: inCopy(named) }), existsSync);
    return isFolder(folder.path) ? { command: { ...command, folder }, scope: own } : [];
  });
  if (set.length === shares.length) return set;
  const { checks } = await planChecks({ scope: scopeOf({ areas: [scope] }), kinds: [kind], tree, limits: base.limits });
  return [...set, ...(checks.find((each) => each.tool === tool)?.shares.filter((share) => !isSet(share)) ?? [])];
}

function quoted(findings: readonly Finding[], root: string): Quoted[] {
  const files = new Map<string, string[] | undefined>();
  return findings.map((finding) => {
    const { file, line, cell } = finding;
    if (!line) return { ...finding, source: digest(readText(resolve(root, file)) ?? "") };
    if (cell) return { ...finding };
    if (!files.has(file)) files.set(file, readText(resolve(root, file))?.split(/\r\n?|\n/));
    const lines = files.get(file) ?? [];
    const text = (at: number): string | undefined => lines[at]?.trim().slice(0, 200);
    const nearest = (step: number): string => [1, 2, 3].map((n) => text(line - 1 + n * step)).find(Boolean) ?? "";
    return { ...finding, source: text(line - 1), before: nearest(-1), after: nearest(1) };
  });
}
