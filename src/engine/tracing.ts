import type { RunEvent } from "../../protocol/events.ts";
import type { Settings } from "../../protocol/settings.ts";
import { ObservedUses } from "../impact/observed-uses.ts";
import { Recording } from "../impact/recording.ts";
import type { TestRun } from "../model/results.ts";
import { staleBuilds } from "../project/stale-builds.ts";
import type { Job } from "../runners/job.ts";
import { isFiltered } from "../runners/options.ts";
import type { Launch } from "../runners/runner.ts";
import { digest } from "../system/cache.ts";
import type { AnyRunner, Execution } from "./suite.ts";

/** Follows which files a run uses: to keep the record for `changed_only`, and to notice a stale build. */
export class RunTracing {
  readonly settings: Pick<Settings, "record" | "ownRecord"> = {};
  /** Every test is unaffected, so the runner need not start. */
  readonly skipsSuite: boolean = false;
  private readonly uses: ObservedUses;
  private readonly recording?: Recording;

  constructor(
    job: Job & Execution,
    runner: AnyRunner,
    private readonly launch: Launch,
  ) {
    this.uses = new ObservedUses(job.scratch);
    const tracing = runner.tracing?.(job, launch);
    if (!tracing) return;
    const { folder, targets, options } = job;
    const { config, testTimeout, args = [] } = options;
    const key = digest(JSON.stringify([runner.name, folder.path, job.except, tracing.key, config, testTimeout, args]));
    const selects = Boolean(options.changed_only);
    const filtered = Boolean(
      isFiltered(options) || options.shard || tracing.isFiltered || targets.some(({ names }) => names),
    );
    if (tracing.byReporter) {
      const ownRecord = { folder: folder.project.cache.folder(runner.name), name: key, select: selects, filtered };
      if (job.record) this.settings = { ownRecord };
      return;
    }
    const request = { folder, key, selects, isFiltered: filtered, needsAllFiles: tracing.needsAllFiles };
    this.recording = new Recording(
      { ...request, version: job.interpreter.version, isKept: Boolean(job.record), hasTargets: targets.length > 0 },
      this.uses,
    );
    this.skipsSuite = this.recording.skipSuite();
    this.settings = { record: this.recording.settings ?? (launch.builds?.length ? { unaffected: [] } : undefined) };
  }

  add(event: RunEvent): void {
    if (event.type === "used") this.uses.add(event);
    else this.recording?.add(event);
  }

  /** What there is to say once the run is over. A pass that is on record was no better than the build that it loaded. */
  events(): RunEvent[] {
    const { builds = [] } = this.launch;
    const message =
      builds.length > 0 && staleBuilds(builds, [...this.uses.all(), ...(this.recording?.recordedUses() ?? [])]);
    return [...(message ? [{ type: "staleBuild", message } as const] : []), ...(this.recording?.events() ?? [])];
  }

  save(run: TestRun): void {
    if (!this.skipsSuite) this.recording?.save(run);
  }
}
