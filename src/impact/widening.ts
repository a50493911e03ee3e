// A run that left tests out may show that some of them were needed after all.

import { Graph } from "./graph.ts";
import type { Knowledge } from "./knowledge.ts";
import type { Lesson } from "./learning.ts";
import { StateSharing } from "./shared-state.ts";
import { fileOf, SESSION, unit } from "./units.ts";

export interface Review extends Pick<Lesson, "outcomes" | "held" | "suspects"> {
  before: Knowledge;
  after: Knowledge;
  /** Whether a change can explain that a test now ends differently. */
  isAffected(test: string): boolean;
  /** The units of the files that the run changed. */
  altered: string[];
  /** The edited modules that some test file had to load. */
  untried: string[];
  undeclaredSkips: ReadonlySet<string>;
  shown(test: string): string;
  shownFile(path: string): string;
}

export interface Widening {
  /** Why every test has to run. */
  everything?: string;
  /** Whether a test that was left out is needed. */
  isNeeded: boolean;
  /** The tests to run then. They bring the writers of what they read. */
  tests: ReadonlySet<string>;
  /** Skips that are not yet known to be skips in a full run. */
  doubtful: string[];
}

export function wideningOf(review: Review): Widening {
  const { before, after, outcomes, held, altered } = review;
  const needed = new Set(review.suspects);
  let withWriters = needed;
  const reasons: string[] = [];
  if (after.grain !== "file" || altered.length > 0) {
    const graph = new Graph(after);
    const readers = graph.spread(altered.map((each) => [each, fileOf(each)]));
    const shared = readers.get(SESSION);
    if (shared !== undefined) reasons.push(`${review.shownFile(shared)} changed during the run`);
    for (const test of held) if (readers.has(test)) needed.add(test);
    withWriters = new StateSharing(after, graph).complete(needed);
  }

  for (const loaders of review.untried.map((file) => loadersOf([file], after)))
    if (!loaders.some((test) => outcomes.has(test))) for (const test of loaders.slice(0, 1)) needed.add(test);

  const doubtful: string[] = [];
  for (const [test, { hasFailed, failedToLoad, skipped }] of outcomes) {
    const known = before.tests.get(test);
    if (known?.state === "failed" && !hasFailed && !review.isAffected(test))
      reasons.push(`${review.shown(test)} passes without the others, though no change explains why it failed before`);
    // An edit that keeps one test file from loading may do so to the others.
    if (failedToLoad && !known?.isBroken) for (const each of loadersOf(review.untried, before)) needed.add(each);
    const isSameTest = known?.count && known.shape === after.tests.get(test)?.shape;
    if (after.grain === "file" || !skipped || known?.skipped || !(isSameTest || review.undeclaredSkips.has(test)))
      continue;
    doubtful.push(test);
    needed.add(test);
    const neighbours = [...held].filter((each) => fileOf(each) === fileOf(test));
    for (const each of neighbours) needed.add(each);
    if (neighbours.length === 0) reasons.push(`${review.shown(test)} may have skipped for want of another test`);
  }
  const isNeeded = [...needed, ...withWriters].some((test) => held.has(test));
  return { everything: reasons[0], isNeeded, tests: needed, doubtful };
}

function loadersOf(files: string[], { tests }: Knowledge): string[] {
  const modules = files.map(unit.module);
  return [...tests].flatMap(([test, { uses }]) => (modules.some((each) => uses.includes(each)) ? test : []));
}
