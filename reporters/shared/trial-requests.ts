// For `mutate`: keeps a runner's process up, and runs tests in it for each request.

import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { TestRef } from "../../protocol/events.ts";
import type { TrialAnswer, TrialRequest } from "../../protocol/mutants.ts";
import type { Settings } from "../../protocol/settings.ts";

const POLL_MS = 2;

export interface TrialResults {
  isGreen: boolean;
  /** Those that passed or failed. */
  tests: (TestRef & { hasFailed: boolean })[];
}

/** `settings` are changed for each request, and written to a new `path` for the parts of the reporter that read them. */
export async function serveTrials(
  settings: Settings & { path: string },
  runTests: ((request: TrialRequest) => Promise<TrialResults>) | undefined,
): Promise<void> {
  const folder = settings.mutating?.requests ?? "";
  const answer = (number: number, given: TrialAnswer): void =>
    writeFileSync(join(folder, `answer-${number}`), JSON.stringify(given));
  answer(0, { ended: runTests ? "passed" : "refused" });
  for (let number = 1; runTests; number++) {
    const asked = join(folder, `ask-${number}`);
    while (!existsSync(asked)) await sleep(POLL_MS);
    const request: TrialRequest = JSON.parse(readFileSync(asked, "utf8"));
    if (request.tests.length === 0) return;
    const scratch = join(folder, String(number));
    const names: Settings["names"] = {};
    for (const { file, name } of request.tests) if (name) names[file] = [...(names[file] ?? []), name];
    const paths = [...new Set(request.tests.map(({ file }) => file))];
    Object.assign(settings, {
      paths,
      names,
      scratch,
      events: join(scratch, "events"),
      path: join(scratch, "settings"),
    });
    mkdirSync(scratch);
    writeFileSync(settings.path, JSON.stringify(settings));
    answer(number, answerTo(request, await runTests(request)));
  }
}

function answerTo({ tests: wanted, ignored }: TrialRequest, { isGreen, tests }: TrialResults): TrialAnswer {
  const isAmong = (list: readonly TestRef[], { file, name }: TestRef): boolean =>
    list.some((each) => each.file === file && (name === undefined || each.name === name));
  const failed = tests.find(({ hasFailed }) => hasFailed);
  if (failed) return isAmong(ignored, failed) ? { ended: "refused" } : { ended: "failed", test: failed };
  // Only a new process tells a mutant that does not compile from one that throws as it loads.
  return { ended: isGreen && wanted.every((each) => isAmong(tests, each)) ? "passed" : "refused" };
}
