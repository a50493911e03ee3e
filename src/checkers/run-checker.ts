import { relative, resolve, sep } from "node:path";
import { type Check, combineChecks, decideCheck, type Finding } from "../model/findings.ts";
import { Refusal } from "../model/refusal.ts";
import { asLines, head } from "../model/text.ts";
import type { Project } from "../project/project.ts";
import { SourceFiles } from "../project/source-files.ts";
import type { Limits } from "../system/capture.ts";
import { isFile, isInside, upwards } from "../system/files.ts";
import type { Tree } from "../trees/tree.ts";
import type { Checker, CheckJob } from "./checker.ts";
import type { Shares } from "./scope.ts";

/** Windows allows a command line 32,767 characters. */
const MOST_PATH_CHARACTERS = process.platform === "win32" ? 25_000 : 120_000;

/** Runs one checker on its share of the scope, in each of its folders. Every checker goes through here. */
export async function runChecker(checker: Checker, shares: Shares, tree: Tree, limits: Limits): Promise<Check> {
  const checks: Check[] = [];
  for (const [folder, { named, found }] of shares) {
    // The prefix keeps a name such as `-draft.py` from being read as an option.
    const asArgument = (path: string): string => `.${sep}${relative(folder.path, path)}`;
    const run = (paths: string[], keepExcludes: boolean, mustCover?: string[]): Promise<Check> =>
      runOnce(checker, { folder, keepExcludes, tree, limits, paths: paths.map(asArgument), mustCover });
    const runWholeFor = async (paths: string[], mustCover?: string[]): Promise<Check> =>
      narrowTo(await run([], false, mustCover), paths, tree.project);

    const isWhole = named.some((path) => isInside(folder.path, path));
    const inside = named.filter((path) => !isInside(folder.path, path));
    if (isWhole) checks.push(await run([], false));
    if (checker.takes === "config") {
      if (!isWhole) checks.push(await runWholeFor([...named, ...found], named.filter(isFile)));
      continue;
    }
    for (const batch of batches(inside)) checks.push(await run(batch, false));
    if (checker.takes === "named" && found.length > 0) checks.push(await runWholeFor(found));
    else for (const batch of batches(found)) checks.push(await run(batch, true));
  }
  const check = combineChecks(checks, checker.tool);
  const stop = check.findings.find(({ rule }) => checker.stopsAt?.test(rule));
  if (!stop) return check;
  const message = [check.message, `The syntax error in ${stop.file} keeps ${checker.name} from checking types.`];
  return { ...check, cutShort: true, message: asLines(message) };
}

function batches(paths: readonly string[]): string[][] {
  const all: string[][] = [];
  let room = 0;
  for (const path of new Set(paths)) {
    if (room < path.length) {
      all.push([]);
      room = MOST_PATH_CHARACTERS;
    }
    all.at(-1)?.push(path);
    room -= path.length + 3;
  }
  return all;
}

async function runOnce(checker: Checker, job: CheckJob): Promise<Check> {
  const { tool, name } = checker;
  try {
    const report = await checker.check(await checker.program(job), job);
    const files = new SourceFiles(job.folder);
    const status = decideCheck(report);
    const findings = report.findings ?? [];
    for (const finding of findings) {
      finding.file = files.relative(finding.file);
      finding.message = files.tidy(finding.message).replace(/\s*\n\s*/g, " ");
    }
    const stderr = head(files.tidy(report.stderr).trim(), { characters: 1200, lines: 15 });
    const ended = report.exitCode === undefined ? "was stopped" : `exited ${report.exitCode}`;
    const message = status === "error" ? `${name} ${ended}${stderr && `:\n${stderr}`}` : report.note;
    return { tool, status, exitCode: report.exitCode, findings, message };
  } catch (error) {
    // One checker that cannot start does not take the findings of the others with it.
    if (error instanceof Refusal) return { tool, status: "error", findings: [], message: error.message };
    throw error;
  }
}

/** The findings of some paths, from a check of the whole package. */
function narrowTo(check: Check, paths: readonly string[], project: Project): Check {
  const exact = new Set(paths);
  const isWanted = ({ file }: Finding): boolean => upwards(resolve(project.root, file)).some((path) => exact.has(path));
  const findings = check.findings.filter(isWanted);
  const others = check.findings.filter((finding) => !isWanted(finding));
  if (check.status !== "failed" || others.length === 0) return { ...check, findings };
  // An error in syntax or config, anywhere, stops these checkers before they look at types.
  const blocking = others.filter(
    ({ rule, file }) => /^(syntax-error|TS(1|17|8)\d{3})$/.test(rule) || file.endsWith(".json"),
  );
  const elsewhere = others.length - blocking.length;
  const shown = [...findings, ...blocking];
  const status = shown.every(({ warning }) => warning) ? "passed" : "failed";
  const message = elsewhere > 0 ? `${check.tool} has ${elsewhere} more in other files.` : undefined;
  return { ...check, status, findings: shown, message };
}
