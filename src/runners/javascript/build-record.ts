import { rmSync } from "node:fs";
import { basename, dirname } from "node:path";
import {
  changesBetween,
  environmentDigest,
  type FileState,
  type Snapshot,
  takeSnapshot,
} from "../../changes/snapshot.ts";
import { isNodePackage } from "../../project/node-package.ts";
import type { Workspace } from "../../project/workspace.ts";
import { keepNewest } from "../../system/cache.ts";
import { attempt, isInside, readText, realPath, upwards } from "../../system/files.ts";
import { repositoryOf, untrackedIn } from "../../system/git.ts";
import { writeOrForget } from "../../system/writing.ts";
import type { Job } from "../runner.ts";

interface Stored {
  /** The files as the commands left them. Absent unless that state is known to be up to date. */
  snapshot?: [string, FileState][];
  outputs: string[];
}

const MOST_STORED = 50;
const TEST_REPORTS = /^(coverage|\.nyc_output|test-results|playwright-report)$/;

/** Makes every build run again. */
export function forgetBuilds(workspace: Workspace, scratch: string): void {
  const folder = dirname(workspace.stateFor("builds", "", scratch));
  if (folder !== scratch) attempt(() => rmSync(folder, { recursive: true }));
}

/** Knows whether anything has changed since a test script's build commands last ran. */
export class BuildRecord {
  readonly isUpToDate: boolean;
  outputs: string[];
  private readonly path: string;
  private readonly top: string;
  private readonly before?: Snapshot;

  constructor(
    commands: unknown,
    env: NodeJS.ProcessEnv,
    private readonly job: Pick<Job, "home" | "workspace" | "limits" | "scratch">,
  ) {
    this.path = job.workspace.stateFor("builds", JSON.stringify([commands, environmentDigest(env)]), job.scratch);
    this.top = realPath(job.workspace.topOf(job.home));
    const stored: Stored | undefined = attempt(() => JSON.parse(readText(this.path) ?? ""));
    const known = stored?.snapshot && new Map(stored.snapshot);
    this.outputs = stored?.outputs ?? [];
    this.before = takeSnapshot(this.top, known);
    const changes = known && this.before && changesBetween(known, this.before);
    this.isUpToDate = changes?.every(({ path }) => this.isTestReport(path)) ?? false;
  }

  /** Before the commands run, so that a run which is cut off counts for nothing. */
  forget(): void {
    attempt(() => rmSync(this.path));
  }

  async remember(): Promise<void> {
    const { before } = this;
    const after = before && takeSnapshot(this.top, before);
    if (!before || !after) return;
    const changes = changesBetween(before, after);
    const isIgnored = await this.ignoredPaths();
    const known = new Set(this.outputs);
    const isOutput = (path: string): boolean => isIgnored?.(path) ?? (known.has(path) || !before.has(path));
    const written = [...after].filter(([path, { stamp }]) => before.get(path)?.stamp !== stamp).map(([path]) => path);
    this.outputs = [...new Set([...this.outputs, ...written.filter(isOutput)])];
    // Any other change may be an edit that the build came too early for. Commands that write no file of the project,
    // such as one that resets a database, act where no snapshot sees.
    const isKnown = changes.every(({ path }) => isOutput(path)) && (written.length > 0 || this.outputs.length > 0);
    const stored: Stored = { snapshot: isKnown ? [...after] : undefined, outputs: this.outputs };
    writeOrForget(this.path, [JSON.stringify(stored)]);
    keepNewest(dirname(this.path), MOST_STORED);
  }

  private async ignoredPaths(): Promise<((path: string) => boolean) | undefined> {
    if (!repositoryOf(this.top)) return undefined;
    const ignored = new Set(await untrackedIn(this.top, ["--ignored"], this.job.limits).catch(() => []));
    return (path) => upwards(path, this.top).some((each) => ignored.has(each));
  }

  private isTestReport(path: string): boolean {
    const isReportFolder = (folder: string): boolean =>
      TEST_REPORTS.test(basename(folder)) && isNodePackage(dirname(folder));
    return isInside(path, this.top) && upwards(dirname(path), this.top).some(isReportFolder);
  }
}
