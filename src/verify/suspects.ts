// How likely each hunk is to have caused a failure. That orders the tries, and never decides.

import { resolve } from "node:path";
import type { Frame } from "../../protocol/events.ts";
import type { Reach, RecordedReach } from "../impact/reach.ts";
import type { Suspect } from "../model/culprit-search.ts";
import { projectFrames } from "../model/failures.ts";
import type { Failure, TestRun } from "../model/results.ts";
import { isNew } from "../model/verdict.ts";
import type { FileHunk } from "../trees/undoable-change.ts";
import type { Base } from "./base.ts";
import { isAmongTests, isNamedAsTest } from "./test-files.ts";

const WEIGHTS = { unknown: 1, none: 0.02, maybe: 0.1, test: 0.2, bestScore: 4, origin: 100, frame: 8, near: 2 };
/** A hunk so few lines above a frame is likely to be in its function. */
const NEAR_LINES = 15;

const holds = ({ file, line, end = line }: FileHunk, frame: Frame, root: string, slack = 0): boolean =>
  resolve(root, frame.file) === file.path && line <= frame.line && frame.line <= end + slack;

export const isRaisedIn = ({ origin }: Failure, hunk: FileHunk, root: string): boolean =>
  origin !== undefined && hunk.kind === "lines" && holds(hunk, origin, root);

export function suspectsFor(
  failure: Failure,
  hunks: readonly FileHunk[],
  records: readonly RecordedReach[],
  { project, top }: Base,
): Suspect[] {
  const { root } = project;
  const reachOf = records.map((record) => record.of(failure.id)).find(Boolean);
  const reaches = hunks.map(({ file, kind, line, end = line, lines }) => {
    // The record knows nothing of what is gone. A deletion lies between two lines.
    if (kind !== "lines" && kind !== "new file" && kind !== "binary file") return undefined;
    return reachOf?.({ path: file.path, first: lines?.added.length === 0 ? lines.at : line, last: end });
  });
  const best = reaches.reduce((most, reach) => Math.max(most, reach?.score ?? 0), Number.MIN_VALUE);
  const byRecord = (reach: Reach | undefined): number =>
    reach ? WEIGHTS[reach.by] + WEIGHTS.bestScore * (reach.score / best) ** 4 : WEIGHTS.unknown;
  const frames = [failure, ...(failure.causes ?? [])].flatMap((each) => projectFrames(each.frames));
  const byFrames = (hunk: FileHunk): number => {
    if (isRaisedIn(failure, hunk, root)) return WEIGHTS.origin;
    if (frames.some((frame) => holds(hunk, frame, root))) return WEIGHTS.frame;
    return frames.some((frame) => holds(hunk, frame, root, NEAR_LINES)) ? WEIGHTS.near : 0;
  };
  const own = resolve(root, failure.file);
  return hunks.flatMap((each, hunk) => {
    const { file, kind, lines } = each;
    // Without these the test is not there.
    if (file.path === own && (kind === "new file" || kind === "renamed")) return [];
    const [reach, fromFrames] = [reaches[hunk], byFrames(each)];
    return {
      hunk,
      weight: byRecord(reach) + fromFrames,
      isSetAside: reach?.by === "none" && fromFrames === 0,
      isInTests: file.path === own || isNamedAsTest(file.path) || isAmongTests(file.path, project, top),
      isAddition: kind === "new file" || (kind === "lines" && lines?.removed.length === 0),
    };
  });
}

/** Whether the change has several hunks, and some new failure's traceback ends in none of them. */
export async function wouldBlameHelp({ failures }: TestRun, base: Base): Promise<boolean> {
  const fresh = failures.filter(isNew);
  if (fresh.length === 0 || !base.commit) return false;
  const patches = await base.patches();
  const hunks = base.written.reduce((sum, path) => sum + (patches.get(path)?.hunks.length || 1), 0);
  const isChanged = ({ file, line }: Frame): boolean => {
    const path = resolve(base.project.root, file);
    const edits = patches.get(path)?.hunks;
    return edits?.some(({ first, added }) => first <= line && line < first + added) ?? base.written.includes(path);
  };
  return hunks > 1 && fresh.some(({ origin }) => !origin || !isChanged(origin));
}
