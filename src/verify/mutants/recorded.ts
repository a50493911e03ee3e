// Uses the record to spare the first run the tests that cannot reach the changed lines.

import { resolve } from "node:path";
import type { Suite } from "../../engine/suite.ts";
import { suiteNameOf } from "../../engine/tracing.ts";
import { RecordedReach } from "../../impact/reach.ts";
import { isInside } from "../../system/files.ts";
import type { Setting } from "./workspace.ts";

/** Ids of the suite's tests and files to run. Nothing unless its record is of the files as they are, and can tell. */
export function recordedTestsFor(suite: Suite, { base, change }: Setting): string[] | undefined {
  const sources = change.sources.filter(({ language }) => language === suite.runner.language.name);
  if (sources.some(({ lines, shared }) => lines.some(([, probe]) => shared.includes(probe)))) return undefined;
  const lines = sources.flatMap(({ path, lines }) => lines.map(([line]) => ({ path, first: line, last: line })));
  const reaching = RecordedReach.ofSuite(suiteNameOf(suite), suite.folder, base.changed)?.testsReaching(lines);
  if (!reaching) return undefined;
  const isOwn = (file: string): boolean => isInside(resolve(base.project.root, file), suite.folder.path);
  return [...reaching, ...Object.keys(change.tests.stamps).filter(isOwn)];
}
