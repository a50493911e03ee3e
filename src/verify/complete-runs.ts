// The latest run of all of a work tree's tests, with the files that it was of, so that a hook need not repeat it.

import { FailedTests } from "../engine/last-failed.ts";
import { differingVariables, projectVariables, type Variables } from "../impact/variables.ts";
import type { TestRun } from "../model/results.ts";
import type { Verdict } from "../model/verdict.ts";
import type { Project } from "../project/project.ts";
import { type CacheEntry, digest } from "../system/cache.ts";
import type { Limits } from "../system/capture.ts";
import { RunStore, type StoredRun } from "../system/run-store.ts";
import { fingerprintOf } from "../trees/fingerprint.ts";
import { installedFor } from "./installed.ts";

/** Raised when an entry, or a stored verdict, changes shape. */
const VERSION = 1;

interface Entry extends StoredRun {
  fingerprint: string;
  folders: string[];
  variables: Variables;
  /** What else the result rests on. */
  circumstances: string;
  /** The base of a verdict. */
  commit?: string;
  startedAt?: number;
}

export class CompleteRuns {
  private readonly entry: CacheEntry<Entry>;

  /** With `request`, it keeps a run of only the affected tests too, for a later call that asks the same. */
  constructor(
    private readonly project: Project,
    private readonly top: string,
    private readonly limits: Limits,
    private readonly request?: unknown[],
  ) {
    this.entry = project.cache.entry("complete-runs", [VERSION, project.root, top, ...(request ?? [])]);
  }

  /** Call it before the tests start. What it gives keeps their stored run, unless a file has changed meanwhile. */
  watch(): (tests: TestRun | undefined, stored?: StoredRun & { commit?: string }) => Promise<void> {
    const take = (): Promise<string> => fingerprintOf(this.top, this.project.env).catch(() => "");
    const [before, startedAt] = [take(), Date.now()];
    return async (tests, stored) => {
      const fingerprint = await before;
      if (!tests || (tests.counts.unaffected > 0 && !this.request)) return;
      if (!stored || !fingerprint || fingerprint !== (await take())) return this.entry.delete();
      const folders = tests.suites.map(({ folder }) => folder);
      const variables = projectVariables(this.project.env);
      this.entry.set({
        ...stored,
        startedAt,
        fingerprint,
        folders,
        variables,
        circumstances: await this.circumstances(folders),
      });
    };
  }

  forget(): void {
    this.entry.delete();
  }

  /** The verdict against `commit` on these very files, or else their tests if those passed. */
  async find(
    fingerprint: string,
    commit: string | undefined,
  ): Promise<{ verdict?: Verdict; runId?: string; startedAt?: number; tests?: TestRun }> {
    const entry = this.entry.get();
    if (entry?.fingerprint !== fingerprint || entry.circumstances !== (await this.circumstances(entry.folders)))
      return {};
    const result = new RunStore(this.project).load<Verdict | TestRun>(entry);
    const tests = result && "checks" in result ? result.tests : result;
    if (!result || !tests || !this.holdsHere(entry.variables, tests)) return {};
    if ("checks" in result && entry.commit === commit)
      return { verdict: result, runId: entry.id, startedAt: entry.startedAt };
    return tests.status === "passed" ? { tests } : {};
  }

  /** Some clients keep variables from their server. That is harmless only if it made no test fail or stay out. */
  private holdsHere(then: Variables, { status, counts }: TestRun): boolean {
    const isWhole = status === "passed" && counts.skipped + counts.deselected === 0;
    return differingVariables(then, projectVariables(this.project.env)).every((name) => isWhole && !(name in then));
  }

  /** An install may mend or break tests, and a later run of some of them may show that. */
  private async circumstances(names: readonly string[]): Promise<string> {
    const { project, top, limits } = this;
    const folders = [project.folder(top), ...names.map((name) => project.folder(project.root).at(name))];
    const failing = new FailedTests(project).read()?.flatMap(({ ids }) => ids);
    return digest(JSON.stringify([await installedFor(folders, top, limits).catch(() => []), failing?.sort()]));
  }
}
