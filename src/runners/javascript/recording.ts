import { join, resolve, sep } from "node:path";
import type { RunEvent } from "../../../protocol/events.ts";
import type { Settings } from "../../../protocol/settings.ts";
import type { RecordEvent } from "../../../protocol/uses.ts";
import { ANY_FILE } from "../../../protocol/uses.ts";
import { type FileRecord, readRecord, writeRecord } from "../../changes/file-record.ts";
import { isUsed, reaches, reachesAll } from "../../changes/reach.ts";
import {
  type Change,
  changesBetween,
  environmentDigest,
  MOST_FILES,
  type Snapshot,
  TOUCHED,
  TRANSIENT,
  takeSnapshot,
} from "../../changes/snapshot.ts";
import { splitId } from "../../model/ids.ts";
import type { TestRun } from "../../model/results.ts";
import { cacheFolder, digest } from "../../system/cache.ts";
import { isInside, realPath, statOf } from "../../system/files.ts";
import type { Job, Launch } from "../runner.ts";
import { ObservedUses } from "./observed-uses.ts";
import type { PreparedScript } from "./prepared-script.ts";
import { staleBuilds } from "./stale-builds.ts";

/** With these the runner picks files by something that no snapshot holds, or rewrites what tests expect. */
const UNREPEATABLE = /^(-[ofu]$|--(shard|changed|only-?[cf]|last-?commit|update))/i;

export interface Way {
  runner: string;
  script: PreparedScript;
}

/** Keeps one run's part of the record, and for `changed_only` says which test files it may leave out. */
export class Recording {
  private readonly path: string;
  private readonly top: string;
  private readonly filtered: boolean;
  private readonly observed: ObservedUses;
  private readonly began = Date.now();
  private readonly spared = new Set<string>();
  /** Brought up to date with the files as they are before the run. */
  private readonly record?: FileRecord;
  /** The files that ran last time without a failure. */
  private later: string[] = [];
  private reason?: string;
  private indivisible?: string;
  private bails: boolean;

  constructor(
    private readonly job: Job,
    private readonly way: Way,
  ) {
    const { config, testTimeout, workers, maxfail, args = [] } = job.options;
    const { node, unbuilt, known, goesOn, ...script } = way.script;
    const key = JSON.stringify([way.runner, job.home, job.except, script, config, testTimeout, workers, args]);
    this.path = join(cacheFolder("javascript"), digest(key));
    this.top = realPath(job.workspace.topOf(job.home));
    this.observed = new ObservedUses(job.scratch);
    this.bails = Boolean(maxfail);
    const { keywords, markers, testNamePattern, filter, shard, updateSnapshots } = job.options;
    this.filtered =
      Boolean(keywords || markers || testNamePattern || filter || shard || updateSnapshots) ||
      job.targets.some(({ names }) => names) ||
      [...way.script.args, ...args].some((arg) => UNREPEATABLE.test(arg));
    if (job.record) this.record = this.catchUp();
    else this.reason = "this run keeps no record";
    if (goesOn) this.reason = "the test script goes on after the runner";
    if (this.filtered) this.reason = "the record is of whole files, and this run has a filter";
  }

  /** For the reporter: absent if it is not to record. */
  get settings(): Settings["record"] {
    if (!this.record) return this.way.script.unbuilt.length > 0 ? { unaffected: [] } : undefined;
    if (!this.job.options.changed_only) return { unaffected: [] };
    const unaffected = this.reason ? [] : [...this.record.tests.keys()].filter((file) => this.passed(file));
    return { unaffected, later: this.later };
  }

  around(launch: Launch): Launch {
    const { changed_only } = this.job.options;
    const suite = this.record?.suite;
    if (changed_only && !this.reason && this.job.targets.length === 0 && suite?.every((file) => this.passed(file))) {
      return {
        ...launch,
        // Nothing is left to run, and the driver needs a process.
        command: { ...launch.command, program: process.execPath, args: ["--version"] },
        flush: () => [this.unaffected(suite), ...this.staleBuilds(suite), { type: "end" }],
      };
    }
    return {
      ...launch,
      translate: (event) => (this.take(event) ? [] : (launch.translate?.(event) ?? [event])),
      flush: () => {
        const spared = [...this.spared];
        return [...(launch.flush?.() ?? []), this.unaffected(spared), ...this.staleBuilds(spared), ...this.notes()];
      },
      after: (run) => this.save(run),
    };
  }

  /** A pass that is on record was no better than the build that it loaded. */
  private staleBuilds(unaffected: string[]): RunEvent[] {
    const { unbuilt } = this.way.script;
    if (unbuilt.length === 0) return [];
    const recorded = unaffected.flatMap((file) => [...(this.record?.tests.get(file)?.uses ?? [])]);
    const shared = unaffected.length > 0 ? [...(this.record?.shared ?? [])] : [];
    return staleBuilds(unbuilt, [...this.observed.all(), ...recorded, ...shared], this.job);
  }

  private notes(): RunEvent[] {
    const reason = this.job.options.changed_only && (this.reason ?? this.indivisible);
    return reason ? [{ type: "note", message: `Ran everything: ${reason}.` }] : [];
  }

  private passed(file: string): number {
    return this.record?.tests.get(file)?.passed ?? 0;
  }

  private unaffected(files: string[]): RunEvent {
    return { type: "unaffected", count: files.reduce((sum, file) => sum + this.passed(file), 0) };
  }

  private take(event: RunEvent | RecordEvent): boolean {
    this.bails ||= event.type === "bails";
    if (event.type === "used") this.observed.add(event);
    else if (event.type === "spared") this.spared.add(event.file);
    else if (event.type === "indivisible") this.indivisible = event.reason;
    else return false;
    return true;
  }

  private catchUp(): FileRecord | undefined {
    const stored = readRecord(this.path);
    const known = typeof stored === "string" ? undefined : stored;
    const snapshot = takeSnapshot(this.top, known?.snapshot, known?.outside);
    this.later = [...(known?.tests ?? [])].filter(([, { failed }]) => !failed).map(([file]) => file);
    const environment = `${this.way.script.node.version} ${environmentDigest(process.env)}`;
    const afresh = (reason: string): FileRecord | undefined => {
      this.reason = reason;
      for (const path of known?.outside ?? []) snapshot?.delete(path);
      return snapshot && { environment, snapshot, tests: new Map(), shared: new Set(), outside: [] };
    };
    if (!snapshot) return afresh(`Assay keeps no record for more than ${MOST_FILES} files`);
    if (stored === "missing") return afresh("no run like this one is on record");
    if (stored === "damaged") return afresh("the record was damaged");
    if (stored.environment !== environment) return afresh("the environment changed");
    if (stored.tests.size === 0) return afresh("the last run left no record");
    const changes = changesBetween(stored.snapshot, snapshot);
    const wide = changes.find((change) => reachesAll(change, stored));
    if (wide) return afresh(`${this.job.workspace.relative(wide.path)} ${wide.kind}`);
    for (const [file, test] of stored.tests) {
      if (!snapshot.has(file)) stored.tests.delete(file);
      else if (changes.some((change) => reaches(change, test.uses))) test.passed = undefined;
    }
    return { ...stored, snapshot, suite: changes.length > 0 ? undefined : stored.suite };
  }

  private save(run: TestRun): void {
    const { record } = this;
    if (!record) return;
    const shared = this.observed.shared();
    const outside = shared.filter((path) => this.isOutsideInput(path));
    record.outside = [...new Set([...record.outside, ...outside])];
    const after = takeSnapshot(this.top, record.snapshot, record.outside);
    if (!after) return;
    const fileOf = (id: string): string => this.observed.real(resolve(this.job.workspace.root, splitId(id).file));
    const counts = new Map<string, number>();
    for (const file of run.tests.map(({ id }) => fileOf(id))) counts.set(file, (counts.get(file) ?? 0) + 1);
    const failing = new Set([...run.failures, ...run.flaky].map(({ id }) => fileOf(id)));
    // A crash, a stray error or a coverage floor may be any file's doing.
    const stray = run.failures.some(({ phase }) => /unhandled|uncaught|crash/.test(phase ?? ""));
    const explained = run.status === "passed" || (run.status === "failed" && failing.size > 0 && !stray);
    const partial = this.filtered || Boolean(this.indivisible && this.job.targets.length > 0);
    const whole = explained && !partial && !(this.bails && run.status === "failed");

    if (this.indivisible) record.shared.add(ANY_FILE);
    for (const path of shared) record.shared.add(path);
    for (const [file, count] of counts) {
      const known = record.tests.get(file);
      const uses = this.observed.of(file) ?? (this.indivisible ? new Set([file]) : undefined);
      const isWatched =
        uses && [...uses].every((path) => after.has(path) || !this.observed.isUnwatchedInput(path, this.top));
      if (whole && isWatched && !failing.has(file)) record.tests.set(file, { uses, passed: count });
      else {
        const passed = partial && !failing.has(file) ? known?.passed : undefined;
        record.tests.set(file, {
          uses: new Set([...(known?.uses ?? []), ...(uses ?? [])]),
          passed,
          failed: failing.has(file),
        });
      }
    }
    const isIdle = run.status === "no_tests" || (this.filtered && run.status === "error");
    if (!explained && !isIdle) record.tests.clear();
    if (whole && this.job.targets.length === 0) record.suite = [...counts.keys(), ...this.spared];
    else if (failing.size > 0) record.suite = undefined;
    const created = new Set([...this.observed.written].filter((path) => after.has(path) && !record.snapshot.has(path)));
    this.absorb(record, after);
    // A test that writes a missing file, such as a snapshot, may read it from now on.
    for (const [file, { uses }] of record.tests) {
      for (const path of this.observed.writtenBy(file)) if (created.has(path)) uses.add(path);
    }
    writeRecord(this.path, record);
  }

  private isOutsideInput(path: string): boolean {
    return !path.endsWith(sep) && !isInside(path, this.top) && this.observed.isUnwatchedInput(path, this.top);
  }

  /** Takes in the run's own output. Whatever else was touched meanwhile will count as changed, even if it was put back. */
  private absorb(record: FileRecord, after: Snapshot): void {
    for (const path of record.snapshot.keys()) if (!after.has(path)) record.snapshot.set(path, TRANSIENT);
    for (const [path, state] of after) {
      const before = record.snapshot.get(path);
      if (before?.stamp === state.stamp && before.content === state.content) continue;
      const change: Change = { path, kind: before ? "changed" : "was added" };
      const written = this.observed.written.has(path);
      if (written && (before?.content === state.content || !isUsed(change, record))) record.snapshot.set(path, state);
      else if (written || before) record.snapshot.set(path, TOUCHED);
      // A file outside the repository is first looked at after the run that used it.
      else
        record.snapshot.set(
          path,
          (statOf(path)?.ctimeMs ?? this.began) < this.began && !isInside(path, this.top) ? state : TRANSIENT,
        );
    }
  }
}
