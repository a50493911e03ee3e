import type { RunEvent } from "../../protocol/events.ts";
import type { Settings } from "../../protocol/settings.ts";
import { Baseline } from "../impact/baseline.ts";
import { FailedElsewhere } from "../impact/failed-elsewhere.ts";
import { JavaScriptExchange } from "../impact/javascript/exchange.ts";
import { ObservedUses } from "../impact/javascript/observed-uses.ts";
import { PythonExchange } from "../impact/python/exchange.ts";
import { Recording } from "../impact/recording.ts";
import type { TestRun } from "../model/results.ts";
import { staleBuilds } from "../project/stale-builds.ts";
import type { Job } from "../runners/job.ts";
import { isFiltered } from "../runners/options.ts";
import type { Launch, Tracing } from "../runners/runner.ts";
import { digest } from "../system/cache.ts";
import { realPath } from "../system/files.ts";
import type { AnyRunner, Execution, Suite } from "./suite.ts";

export const suiteNameOf = ({ runner, folder, except, step }: Omit<Suite, "targets">): string =>
  JSON.stringify([runner.name, folder.path, except, step?.index]);

/** Follows what a run uses: to keep the record for `changed_only`, and to notice a stale build. */
export class RunTracing {
  private readonly uses: ObservedUses;
  private readonly failedElsewhere?: FailedElsewhere;
  private recording?: Recording;
  private isOfWhole = false;
  /** Why a run with `changed_only` has no record. */
  private unrecorded?: string;

  private constructor(
    private readonly job: Job & Execution,
    private readonly runner: AnyRunner,
    private readonly launch: Launch,
  ) {
    this.uses = new ObservedUses(job.scratch, realPath(job.folder.top));
    if (job.record && runner.tracing) this.failedElsewhere = new FailedElsewhere(job.folder, runner.name);
  }

  /** `everything` is a reason to leave no test out. */
  static async start(
    job: Job & Execution,
    runner: AnyRunner,
    launch: Launch,
    everything?: string,
  ): Promise<RunTracing> {
    const started = new RunTracing(job, runner, launch);
    const tracing = runner.tracing?.(job, launch);
    if (!tracing) started.unrecorded = `Assay keeps no record for ${runner.name}`;
    else if (!job.record || job.options.inspect) started.unrecorded = "this run keeps no record";
    else if (tracing.unrepeatable) started.unrecorded = tracing.unrepeatable;
    else started.recording = await started.record(tracing, everything);
    return started;
  }

  private async record(tracing: Tracing, everything?: string): Promise<Recording | undefined> {
    const { job, runner, uses } = this;
    const { folder, targets, options, interpreter, scratch } = job;
    const { config, testTimeout, pattern, args = [], keywords, markers, testNamePattern, filter, shard } = options;
    const selects = Boolean(options.changed_only);
    const filtered = Boolean(isFiltered(options) || shard || targets.some(({ names }) => names));
    // A few tests that are asked for by name are wanted quickly, and seldom again in just that way.
    if (filtered && !selects && !shard) return undefined;
    const { byFile } = tracing;
    const whole = [
      runner.name,
      folder.path,
      job.except,
      job.step?.index,
      tracing.key,
      config,
      testTimeout,
      pattern,
      args,
    ];
    const isPart = filtered || targets.length > 0;
    this.isOfWhole = !isPart;
    const key = digest(
      JSON.stringify(isPart ? [whole, targets, keywords, markers, testNamePattern, filter, shard] : whole),
    );
    // A file's outcome is of all its tests.
    const wholeKey = isPart && !(byFile && filtered) ? digest(JSON.stringify(whole)) : undefined;
    const baseline = new Baseline({
      folder,
      key,
      wholeKey,
      suite: isPart || config || pattern || args.length > 0 ? undefined : suiteNameOf({ ...job, runner }),
      interpreter: interpreter.version ?? realPath(interpreter.path),
    });
    if (!baseline.now) this.unrecorded = baseline.reason;
    if (!baseline.now) return undefined;

    const reasons = [this.failedElsewhere?.test, job.mustRun].filter((each) => each !== undefined);
    return Recording.start(baseline, {
      ...{ byFile, selects, everything, needsAll: tracing.needsAllFiles, real: (path) => uses.real(path) },
      events: this.launch.events,
      mustRun: reasons.length > 0 ? (id) => reasons.some((each) => each(id)) : undefined,
      exchange: () =>
        byFile
          ? new JavaScriptExchange(baseline, uses)
          : new PythonExchange(baseline, { scratch, isFiltered: filtered }),
    });
  }

  /** Every test is unaffected, so the runner need not start. */
  get skipsSuite(): boolean {
    return Boolean(this.recording && !this.recording.settings);
  }

  get settings(): Pick<Settings, "record"> {
    return { record: this.recording?.settings ?? (this.launch.builds?.length ? { unaffected: [] } : undefined) };
  }

  get expectsQuestion(): boolean {
    return Boolean(this.recording?.expectsQuestion);
  }

  get hasLeftOut(): boolean {
    return Boolean(this.recording?.hasLeftOut);
  }

  add(event: RunEvent): void {
    if (event.type === "used" || event.type === "entered" || event.type === "checksTypes") this.uses.add(event);
    else this.recording?.add(event);
  }

  /** What there is to say once the run is over. A pass that is on record was no better than the build that it loaded. */
  events(): RunEvent[] {
    const { builds = [] } = this.launch;
    const stale =
      builds.length > 0 && staleBuilds(builds, [...this.uses.all(), ...(this.recording?.recordedFiles() ?? [])]);
    const reason = this.job.options.changed_only && this.unrecorded;
    return [
      ...(stale ? [{ type: "staleBuild", message: stale } as const] : []),
      ...(reason ? [{ type: "note", message: `Ran everything: ${reason}.` } as const] : []),
      ...(this.recording?.events() ?? []),
    ];
  }

  /** Nothing if the run stands; otherwise it is to be made again, with more tests. */
  async widen(run: TestRun): Promise<{ everything?: string } | undefined> {
    return this.recording?.widen(run);
  }

  async save(run: TestRun): Promise<void> {
    await this.recording?.save(run);
    // An expression may have made a test pass.
    this.failedElsewhere?.update(this.job.options.inspect ? { ...run, tests: [] } : run, this.isOfWhole);
  }
}
