import { join, resolve, sep } from "node:path";
import type { RunEvent } from "../../protocol/events.ts";
import type { Settings } from "../../protocol/settings.ts";
import { ANY_FILE } from "../../protocol/uses.ts";
import { splitId } from "../model/ids.ts";
import type { TestRun } from "../model/results.ts";
import type { Folder } from "../project/folder.ts";
import { isInside, realPath, statOf } from "../system/files.ts";
import { type FileRecord, readRecord, writeRecord } from "./file-record.ts";
import type { ObservedUses } from "./observed-uses.ts";
import { isUsed, reaches, reachesAll } from "./reach.ts";
import {
  type Change,
  changesBetween,
  environmentDigest,
  MOST_FILES,
  type Snapshot,
  TOUCHED,
  TRANSIENT,
  takeSnapshot,
} from "./snapshot.ts";

export interface RecordRequest {
  folder: Folder;
  /** Equal for runs that are made in the same way. A pass counts only for those. */
  key: string;
  /** The version of the interpreter. */
  version?: string;
  /** False if the run is neither to read nor to change the record. */
  isKept: boolean;
  /** Whether to leave the unaffected test files out. */
  selects: boolean;
  hasTargets: boolean;
  /** The run may leave out some tests of a file. */
  isFiltered: boolean;
  /** Why no file may be left out, if that is known beforehand. */
  needsAllFiles?: string;
}

/** Keeps one run's part of the record, and for `changed_only` says which test files it may leave out. */
export class Recording {
  private readonly path: string;
  private readonly top: string;
  private readonly began = Date.now();
  private readonly unaffected = new Set<string>();
  /** Brought up to date with the files as they are before the run. */
  private readonly record?: FileRecord;
  /** The files that ran last time without a failure. */
  private later: string[] = [];
  private reason?: string;
  /** The reporter's reason. */
  private needsAllFiles?: string;

  constructor(
    private readonly request: RecordRequest,
    private readonly observed: ObservedUses,
  ) {
    this.path = join(request.folder.project.cache.folder("javascript"), request.key);
    this.top = realPath(request.folder.top);
    if (request.isKept) this.record = this.catchUp();
    else this.reason = "this run keeps no record";
    this.reason = request.needsAllFiles ?? this.reason;
    if (request.isFiltered) this.reason = "the record is of whole files, and this run has a filter";
  }

  /** For the reporter: absent if it is not to record. */
  get settings(): Settings["record"] {
    if (!this.record) return undefined;
    if (!this.request.selects) return { unaffected: [] };
    const unaffected = this.reason ? [] : [...this.record.tests.keys()].filter((file) => this.passed(file));
    return { unaffected, later: this.later };
  }

  /** Leaves the whole suite out if it may, and says whether it did. The runner then need not start. */
  skipSuite(): boolean {
    const suite = this.record?.suite;
    if (!this.request.selects || this.reason || this.request.hasTargets) return false;
    if (!suite?.every((file) => this.passed(file))) return false;
    for (const file of suite) this.unaffected.add(file);
    return true;
  }

  add(event: RunEvent): void {
    if (event.type === "unaffectedFile") this.unaffected.add(event.file);
    if (event.type === "needsAllFiles") this.needsAllFiles = event.reason;
  }

  /** What was left out, or why nothing was. */
  events(): RunEvent[] {
    const count = [...this.unaffected].reduce((sum, file) => sum + this.passed(file), 0);
    const reason = this.request.selects && (this.reason ?? this.needsAllFiles);
    const notes = reason ? [{ type: "note", message: `Ran everything: ${reason}.` } as const] : [];
    return [{ type: "unaffected", count }, ...notes];
  }

  /** What the files that were left out used when they passed. */
  recordedUses(): string[] {
    const own = [...this.unaffected].flatMap((file) => [...(this.record?.tests.get(file)?.uses ?? [])]);
    return this.unaffected.size > 0 ? [...own, ...(this.record?.shared ?? [])] : [];
  }

  private passed(file: string): number {
    return this.record?.tests.get(file)?.passed ?? 0;
  }

  private catchUp(): FileRecord | undefined {
    const { folder, version } = this.request;
    const stored = readRecord(this.path);
    const known = typeof stored === "string" ? undefined : stored;
    const snapshot = takeSnapshot(this.top, known?.snapshot, known?.outside);
    this.later = [...(known?.tests ?? [])].filter(([, { failed }]) => !failed).map(([file]) => file);
    const environment = `${version} ${environmentDigest(folder.project.env)}`;
    const startOver = (reason: string): FileRecord | undefined => {
      this.reason = reason;
      for (const path of known?.outside ?? []) snapshot?.delete(path);
      return snapshot && { environment, snapshot, tests: new Map(), shared: new Set(), outside: [] };
    };
    if (!snapshot) return startOver(`Assay keeps no record for more than ${MOST_FILES} files`);
    if (stored === "missing") return startOver("no run like this one is on record");
    if (stored === "damaged") return startOver("the record was damaged");
    if (stored.environment !== environment) return startOver("the environment changed");
    if (stored.tests.size === 0) return startOver("the last run left no record");
    const changes = changesBetween(stored.snapshot, snapshot);
    const wide = changes.find((change) => reachesAll(change, stored));
    if (wide) return startOver(`${folder.project.relative(wide.path)} ${wide.kind}`);
    for (const [file, test] of stored.tests) {
      if (!snapshot.has(file)) stored.tests.delete(file);
      else if (changes.some((change) => reaches(change, test.uses))) test.passed = undefined;
    }
    return { ...stored, snapshot, suite: changes.length > 0 ? undefined : stored.suite };
  }

  save(run: TestRun): void {
    const { record } = this;
    const { folder, isFiltered, hasTargets } = this.request;
    if (!record) return;
    const shared = this.observed.shared();
    const outside = shared.filter((path) => this.isOutsideInput(path));
    record.outside = [...new Set([...record.outside, ...outside])];
    const after = takeSnapshot(this.top, record.snapshot, record.outside);
    if (!after) return;
    const fileOf = (id: string): string => this.observed.real(resolve(folder.project.root, splitId(id).file));
    const counts = new Map<string, number>();
    for (const file of run.tests.map(({ id }) => fileOf(id))) counts.set(file, (counts.get(file) ?? 0) + 1);
    const failing = new Set([...run.failures, ...run.flaky].map(({ id }) => fileOf(id)));
    // A crash, a stray error or a coverage floor may be any file's doing.
    const stray = run.failures.some(({ phase }) => /unhandled|uncaught|crash/.test(phase ?? ""));
    const explained = run.status === "passed" || (run.status === "failed" && failing.size > 0 && !stray);
    const partial = isFiltered || Boolean(this.needsAllFiles && hasTargets);
    const whole = explained && !partial && (run.status === "passed" || run.suites[0]?.attempts?.[0]?.complete);

    if (this.needsAllFiles) record.shared.add(ANY_FILE);
    for (const path of shared) record.shared.add(path);
    for (const [file, count] of counts) {
      const known = record.tests.get(file);
      const uses = this.observed.of(file) ?? (this.needsAllFiles ? new Set([file]) : undefined);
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
    const isIdle = run.status === "no_tests" || (isFiltered && run.status === "error");
    if (!explained && !isIdle) record.tests.clear();
    if (whole && !hasTargets) record.suite = [...counts.keys(), ...this.unaffected];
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
