// Vitest's task tree, which has kept its shape from version 2 on while the reporter hooks around it changed.
import type { Frame, Outcome, Problem, ResultEvent, TestRef } from "../../protocol/events.ts";
import { nameOf, type Selection } from "../../protocol/selection.ts";
import { combined, type ErrorLike, MOST_TEXT, problemOf } from "../shared/problem.ts";

export interface VitestError extends ErrorLike {
  diff?: string;
  /** Mapped to the source, innermost first. */
  stacks?: { file: string; line: number; method?: string }[];
  /** Where a file did not parse. */
  loc?: { file?: string; line?: number };
  id?: string;
  type?: string;
  VITEST_TEST_PATH?: string;
}

export interface Task {
  id: string;
  name: string;
  mode: string;
  suite?: Task;
  file: Task & { filepath: string; projectName?: string };
  tasks?: Task[];
  tags?: string[];
  meta?: { typecheck?: boolean };
  result?: { state: string; duration?: number; errors?: VitestError[]; retryCount?: number };
}

export function titlesOf(task: Task): string[] {
  if (task === task.file || "filepath" in task) return [];
  return [...(task.suite ? titlesOf(task.suite) : []), task.name];
}

export const testsIn = (task: Task): Task[] => (task.tasks ? task.tasks.flatMap(testsIn) : [task]);

export const refOf = (task: Task): TestRef => ({
  file: task.file.filepath,
  name: nameOf(titlesOf(task)),
  project: task.file.projectName || undefined,
  key: task.id,
});

export const hasTags = (task: Task, pattern: string | undefined): boolean =>
  !pattern || new RegExp(pattern).test((task.tags ?? []).map((tag) => `@${tag.replace(/^@/, "")}`).join(" "));

/** Vitest's name pattern spans all files, so exact names are applied here. Returns whether anything in `task` runs. */
export function skipUnwanted(task: Task, selection: Selection, tags: string | undefined): boolean {
  const wanted = task.tasks
    ? task.tasks.map((child) => skipUnwanted(child, selection, tags)).includes(true)
    : selection.keepsTest(task.file.filepath, titlesOf(task)) && hasTags(task, tags);
  if (!wanted && task !== task.file) task.mode = "skip";
  return wanted;
}

const OUTCOMES: Record<string, Outcome> = { pass: "passed", fail: "failed", skip: "skipped", todo: "skipped" };

/** Nothing while the test has yet to end. */
export function resultOf(task: Task): ResultEvent | undefined {
  const outcome = OUTCOMES[task.result?.state ?? task.mode];
  if (!outcome) return undefined;
  const problem = outcome === "failed" ? problemIn(task.result?.errors ?? []) : undefined;
  return { type: "result", ...refOf(task), outcome, seconds: (task.result?.duration ?? 0) / 1000, problem };
}

export function problemIn(errors: readonly VitestError[]): Problem {
  // Each retry adds the same error again.
  const distinct = new Map(errors.map((error) => [`${error.message} ${error.stack}`, error]));
  return combined([...distinct.values()].map(describe));
}

function describe(error: VitestError): Problem {
  const problem = problemOf(error);
  const mapped = error.stacks?.map(({ file, line, method }) => ({ file, line, name: method || undefined })).reverse();
  const frames: Frame[] = mapped?.length ? mapped : (problem.frames ?? []);
  const unparsed = error.loc?.file ?? error.id;
  if (unparsed && error.loc?.line) frames.push({ file: unparsed, line: error.loc.line });
  return { ...problem, frames, diff: error.diff?.slice(0, MOST_TEXT) ?? problem.diff };
}
