// For `mutate`: runs Jest again and again in one process. Each test file still gets modules and globals of its own.

import { nameOf } from "../../protocol/selection.ts";
import type { Settings } from "../../protocol/settings.ts";
import { serveTrials } from "../shared/trial-requests.ts";

export interface JestOutcome {
  results?: {
    success: boolean;
    testResults?: {
      testFilePath: string;
      testResults: { ancestorTitles: string[]; title: string; status: string }[];
    }[];
  };
}

export async function serveJest(
  settings: Settings & { path: string },
  run: () => Promise<JestOutcome>,
): Promise<never> {
  await serveTrials(settings, async () => {
    const { results } = await run();
    const tests = (results?.testResults ?? []).flatMap(({ testFilePath: file, testResults }) =>
      testResults
        .filter(({ status }) => status === "passed" || status === "failed")
        .map(({ ancestorTitles, title, status }) => ({
          ...{ file, name: nameOf([...ancestorTitles, title]) },
          hasFailed: status === "failed",
        })),
    );
    return { isGreen: Boolean(results?.success), tests };
  });
  process.exit(0);
}
