// For `mutate`: reruns test files as watch mode does. Each still gets a worker of its own.

import { copyFileSync } from "node:fs";
import { openChannel } from "../../protocol/channel.ts";
import type { TrialRequest } from "../../protocol/mutants.ts";
import type { Settings } from "../../protocol/settings.ts";
import { serveTrials, type TrialResults } from "../shared/trial-requests.ts";
import { addSetupFile } from "./setup-file.ts";
import { refOf, resultOf, type Task, testsIn } from "./tasks.ts";
import type { Project, Specification } from "./types.ts";

/** As it is from version 3. */
interface Vitest {
  projects: Project[];
  state: { getFiles(paths: string[]): Task[] };
  init(): Promise<void>;
  standalone?(): Promise<void>;
  invalidateFile?(path: string): void;
  globTestSpecifications(): Promise<Specification[]>;
  runTestSpecifications(files: Specification[]): Promise<{ unhandledErrors: unknown[] }>;
  close(): Promise<void>;
}

const QUIET = { bail: 0, reporters: [{}], typecheck: { enabled: false } };

export async function serveVitest(
  settings: Settings & { path: string },
  create: (options: object) => Promise<Vitest>,
): Promise<never> {
  // A standby that ends without an event is taken to have given up, and its run starts again.
  openChannel(settings.events)({ type: "end", reachedAll: false });
  const { env } = process;
  const { TMPDIR, TMP, TEMP } = env;
  // As `startVitest` does. Vitest's own files go where Assay does not clear up after each run.
  Object.assign(env, { TEST: "true", VITEST: "true", NODE_ENV: env.NODE_ENV ?? "test" });
  Object.assign(env, { TMPDIR: settings.scratch, TMP: settings.scratch, TEMP: settings.scratch });
  const vitest = await create(QUIET);
  Object.assign(env, { TMPDIR, TMP, TEMP });
  await serveTrials(settings, vitest.invalidateFile && (await prepare(vitest, settings)));
  await vitest.close();
  process.exit(0);
}

async function prepare(
  vitest: Vitest,
  settings: Settings & { path: string },
): Promise<(request: TrialRequest) => Promise<TrialResults>> {
  // Each worker reads the settings as it starts.
  const current = `${settings.path}.current`;
  await (vitest.standalone ?? vitest.init).call(vitest);
  addSetupFile(vitest.projects, settings.scratch, current);
  const all = await vitest.globTestSpecifications();
  return async ({ sources }) => {
    copyFileSync(settings.path, current);
    for (const path of sources) vitest.invalidateFile?.(path);
    const files = all.filter(({ moduleId = "" }) => settings.paths.includes(moduleId));
    const { unhandledErrors } = await vitest.runTestSpecifications(files);
    const ran = vitest.state.getFiles(settings.paths);
    const tests = ran.flatMap(testsIn).flatMap((test) => {
      const outcome = resultOf(test)?.outcome;
      return outcome === "passed" || outcome === "failed" ? { ...refOf(test), hasFailed: outcome === "failed" } : [];
    });
    return { isGreen: unhandledErrors.length === 0 && ran.every(({ result }) => result?.state !== "fail"), tests };
  };
}
