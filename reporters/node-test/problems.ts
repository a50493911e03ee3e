import type { Problem, ResultEvent } from "../../protocol/events.ts";
import { problemOf } from "../shared/problem.ts";
import type { Test, TestFailure } from "./internals.ts";

const PHASES: Record<string, string> = {
  testTimeoutFailure: "timeout",
  uncaughtException: "uncaught exception",
  unhandledRejection: "unhandled rejection",
  cancelledByParent: "cancelled",
};

/** Node wraps what a test threw. */
export const thrownIn = (error: TestFailure | null): unknown =>
  error?.failureType && "cause" in error ? error.cause : error;

/** A test that a suite's failure cancelled is explained by that failure. */
export function reasonFor(test: Test): TestFailure | null {
  const inherited = test.error?.failureType === "cancelledByParent" && test.parent && reasonFor(test.parent);
  return inherited && inherited.failureType !== "subtestsFailed" ? inherited : test.error;
}

export function failureOf(test: Test): Pick<ResultEvent, "phase" | "problem"> {
  const error = reasonFor(test);
  const thrown = thrownIn(error);
  const problem = typeof thrown === "string" && thrown === error?.message ? { message: thrown } : describe(thrown);
  const { file, line } = test.loc ?? {};
  if (file && line && !problem.frames?.some((frame) => frame.file === file))
    problem.frames = [{ file, line }, ...(problem.frames ?? [])];
  const hook = error?.failureType === "hookFailed" && (/\w+ hook$/.exec(error.message)?.[0] ?? "hook");
  return { phase: hook || PHASES[error?.failureType ?? ""], problem };
}

export function describe(thrown: unknown): Problem {
  const problem = problemOf(thrown);
  return { ...problem, frames: problem.frames?.filter(({ file }) => file !== "node:assay") };
}
