// The tests of a call that found new failures, so that a call with `blame` on the same files need not run them again.

import { resolve } from "node:path";
import { type Caller, limitsFor } from "../engine/run-tests.ts";
import type { TestRun } from "../model/results.ts";
import { isNew, type Verdict } from "../model/verdict.ts";
import { realPath } from "../system/files.ts";
import { repositoryOf } from "../system/repository.ts";
import { fingerprintOf } from "../trees/fingerprint.ts";
import { CompleteRuns } from "./complete-runs.ts";
import type { VerifyRequest } from "./verify.ts";

export interface FailedRun {
  /** Only ever a failed run, so that reusing it cannot give a pass. */
  earlier?: { tests: TestRun; testsStartedAt?: number; runId?: string };
  keep(verdict: Verdict, runId: string | undefined): Promise<void>;
}

/** Call it before the tests start. */
export async function watchFailedRun(request: VerifyRequest, caller: Caller): Promise<FailedRun | undefined> {
  const { project } = caller;
  const path = realPath(resolve(project.root, request.path ?? "."));
  const top = repositoryOf(path);
  if (!top || (request.only?.length && !request.only.includes("tests"))) return undefined;
  const asked = [path, project.interpreter, Boolean(request.excusesFailures)];
  const runs = new CompleteRuns(project, top, limitsFor(request, caller), asked);
  return request.blame ? reusing(runs, request, () => fingerprintOf(top, project.env)) : keeping(runs, request);
}

function keeping(runs: CompleteRuns, { base }: VerifyRequest): FailedRun {
  const keep = runs.watch();
  return {
    keep({ tests }, id) {
      const isWanted = id && tests?.status === "failed" && tests.failures.some(isNew);
      return keep(tests, isWanted ? { id, kind: "verify", commit: base } : undefined);
    },
  };
}

async function reusing(
  runs: CompleteRuns,
  { base, full }: VerifyRequest,
  fingerprint: () => Promise<string>,
): Promise<FailedRun> {
  const found = full ? {} : await runs.find(await fingerprint().catch(() => ""), base);
  const tests = found.verdict?.tests;
  return {
    earlier: tests?.status === "failed" ? { tests, testsStartedAt: found.startedAt, runId: found.runId } : undefined,
    // A second call with `blame` runs the tests afresh.
    async keep(verdict) {
      if (verdict.tests) runs.forget();
    },
  };
}
