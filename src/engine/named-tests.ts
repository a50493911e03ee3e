import { resolve } from "node:path";
import { abbreviateId, isWithin, joinId, splitId } from "../model/ids.ts";
import type { TestRun } from "../model/results.ts";
import type { Tally } from "../model/tally.ts";
import { some } from "../model/text.ts";
import type { Project } from "../project/project.ts";
import type { SourceFiles } from "../project/source-files.ts";
import { isFile, realPath } from "../system/files.ts";
import type { Reached, Suite, SuiteRun } from "./suite.ts";

/** A runner passes over a file that its config leaves out. A test asked for by name must not vanish that way. */
export function noteUnreached({ targets }: Suite, tally: Tally, files: SourceFiles): void {
  const known = new Set([...tally.tests, ...tally.missing].map(({ id }) => splitId(id).file));
  for (const { path, names = [] } of targets) {
    const file = files.relative(realPath(path));
    if (tally.reached.has(file) || known.has(file) || known.has(files.relative(path))) continue;
    for (const name of names) tally.add({ type: "missing", file: path, name });
  }
}

/** A test that was asked for by name and then did not run must not pass for a green one. */
export function passedOver({ targets }: Suite, tally: Tally, files: SourceFiles): string | undefined {
  const asked = targets.flatMap(({ path, names = [] }) =>
    names.map((name) => joinId(files.relative(realPath(path)), name)),
  );
  if (asked.length === 0 || (tally.counts.skipped === 0 && tally.counts.deselected === 0)) return undefined;
  const ran = tally.tests.filter(({ outcome }) => outcome !== "skipped").map(({ id }) => id);
  const exact = new Set([...ran, ...tally.missing.map(({ id }) => id)]);
  const idle = asked.filter(
    (id) => !exact.has(id) && tally.reached.has(splitId(id).file) && !ran.some((each) => isWithin(each, id)),
  );
  return idle.length > 0
    ? `Asked for, but left out by a skip, an .only or the config: ${some(idle.map(abbreviateId))}`
    : undefined;
}

/** Names the files of requested tests that went to several of a script's commands and ran under none. */
export function reachedByNone(reachedBy: Reached, project: Project): string | undefined {
  const named = [...reachedBy.keys()].flatMap(({ step, targets }) =>
    step?.shared ? targets.filter(({ names }) => names) : [],
  );
  const files = [...new Set(named.map(({ path }) => project.relative(realPath(path))))];
  const left = files.filter((file) => ![...reachedBy.values()].some((reached) => reached.includes(file)));
  return left.length > 0 ? `No command of the test script runs ${some(left)}.` : undefined;
}

/** Names the test files that were asked for whole, and that no runner took up. */
export function ignoredFiles(reachedBy: Reached, { tests }: TestRun, project: Project): string | undefined {
  const asked = [...reachedBy.keys()].flatMap(({ runner, targets }) =>
    targets
      .filter(({ path, names }) => !names && isFile(path))
      .map(({ path }) => project.relative(realPath(path)))
      .filter((file) => runner.language.testFile.test(file) && !runner.language.supportFile?.test(file)),
  );
  if (asked.length === 0) return undefined;
  const known = [...[...reachedBy.values()].flat(), ...tests.map(({ id }) => splitId(id).file)];
  const taken = new Set([...new Set(known)].map((file) => project.relative(realPath(resolve(project.root, file)))));
  const left = [...new Set(asked)].filter((file) => !taken.has(file));
  return left.length > 0 ? `Asked for, but left out by the runner's config or arguments: ${some(left)}` : undefined;
}

/** Names the files that one suite left uncollected and no other took up. */
export function uncollectedFiles(results: readonly SuiteRun[]): string[] {
  const reached = new Set(results.flatMap((each) => each.reached));
  const lines = results
    .flatMap((each) => each.uncollected)
    .map(({ files, remedy }) => ({ left: files.filter((file) => !reached.has(file)), remedy }))
    .filter(({ left }) => left.length > 0)
    .map(({ left, remedy }) => `Not collected, so not run: the tests in ${some(left)}. ${remedy}`);
  return [...new Set(lines)];
}
