import {
  MOST_TESTS_WITH_OUTPUT,
  type Outcome,
  type ResultEvent,
  type RunEvent,
  type Seed,
  type SnapshotCounts,
  type TestRef,
  type Uncollected,
} from "../../protocol/events.ts";
import { abridge, type ProjectFiles, placeOf, projectFrames, toFailure } from "./failures.ts";
import { joinId } from "./ids.ts";
import {
  type Counts,
  type Failure,
  type ListedTest,
  noCounts,
  type Progress,
  type TestRecord,
  type Warning,
} from "./results.ts";
import type { Attempt, Ending, ExitMeaning } from "./status.ts";
import { asLines } from "./text.ts";

export const COUNTED_AS: Record<Outcome, keyof Counts> = {
  passed: "passed",
  failed: "failed",
  error: "errors",
  skipped: "skipped",
  xfailed: "xfailed",
  xpassed: "xpassed",
};

export const ownFault = (message: string): string =>
  `Assay's own code failed inside the runner, so this run says nothing about the project. Run its test command instead.\n${message}`;

/** Folds one runner's events into counts and failures. */
export class Tally {
  readonly counts = noCounts();
  readonly tests: TestRecord[] = [];
  readonly failures: Failure[] = [];
  readonly flaky: Failure[] = [];
  readonly listed: ListedTest[] = [];
  readonly warnings = new Map<string, Warning>();
  /** Ids of the tests that have started and not finished, by their keys. */
  readonly running = new Map<string, string>();
  readonly blocked = new Set<string>();
  readonly loading = new Set<string>();
  /** Every test file that the runner took up. */
  readonly reached = new Set<string>();
  readonly missing: { id: string; similar?: string }[] = [];
  readonly fatal: string[] = [];
  readonly uncollected: Uncollected[] = [];
  stopReason?: string;
  notableWarning?: Warning;
  finished = false;
  readonly notes = new Set<string>();
  seed?: Seed;
  snapshots?: SnapshotCounts;
  uncaptured?: boolean;
  staleBuild?: boolean;
  hasOwnFault = false;
  readonly floors = { applies: 0, met: 0, missed: 0, lifted: 0 };

  private stale = false;
  private began = false;
  private reachedAll = false;
  private empty = false;
  private selected = 0;
  private loadErrors = 0;
  private roomUsed = 0;
  private readonly settled = new Set<string>();
  private readonly retried = new Map<string, Failure>();
  private readonly shared = new Map<string, string>();
  private readonly causesKept = new Set<string>();

  /** Failures are kept whole until they fill `room` characters; for the first of each cause, twice that. */
  constructor(
    private readonly files: ProjectFiles,
    private readonly room: number,
  ) {}

  add(event: RunEvent): void {
    switch (event.type) {
      case "loading":
        this.began = true;
        this.loading.add(this.files.relative(event.file));
        this.reached.add(this.files.relative(event.file));
        break;
      case "loaded":
        if (event.file) this.loading.delete(this.files.relative(event.file));
        else this.loading.clear();
        if (event.file) this.reached.add(this.files.relative(event.file));
        break;
      case "selected":
        this.selected += event.count;
        break;
      case "deselected":
        this.counts.deselected += event.count;
        break;
      case "unaffected":
        this.counts.unaffected += event.count;
        break;
      case "note":
        this.notes.add(this.files.tidy(event.message));
        break;
      case "uncollected":
        this.uncollected.push({ ...event, files: event.files.map((file) => this.files.relative(file)) });
        break;
      case "floor":
        this.floors[event.state]++;
        break;
      case "staleBuild":
        this.staleBuild = true;
        this.notes.add(event.message);
        break;
      case "empty":
        this.empty = true;
        break;
      case "uncaptured":
        this.uncaptured = true;
        break;
      case "seed":
        this.seed = { value: event.value, flag: event.flag };
        break;
      case "snapshots": {
        const { type, ...counts } = event;
        this.snapshots = counts;
        break;
      }
      case "fault":
        if (!this.hasOwnFault) this.fatal.unshift(ownFault(this.files.tidy(event.message)));
        this.hasOwnFault = true;
        break;
      case "stale":
        this.stale = true;
        break;
      case "missing":
        this.missing.push({ id: this.idOf(event), similar: event.similar?.[0] });
        break;
      case "listed": {
        const { file, suite, leaf } = event;
        this.listed.push({ id: this.idOf(event), file: this.files.relative(file), suite, leaf });
        break;
      }
      case "start":
        this.began = true;
        this.running.set(this.keyOf(event), this.idOf(event));
        break;
      case "finish":
        this.running.delete(this.keyOf(event));
        break;
      case "blocked":
        this.running.delete(this.keyOf(event));
        this.blocked.add(this.idOf(event));
        break;
      case "retry":
        this.addRetry(event);
        break;
      case "result":
        this.addResult(event);
        break;
      case "warning":
        this.addWarning(event);
        break;
      case "stopped":
        this.stopReason ??= this.files.tidy(event.reason);
        break;
      case "fatal":
        this.addFatal(event);
        break;
      case "threw":
        this.reachedAll = false;
        break;
      case "end":
        this.finished = true;
        this.reachedAll = event.reachedAll;
        break;
    }
  }

  /** Whether a standby quit because its result could differ from a cold run's. */
  get gaveUp(): boolean {
    return this.stale || (!this.began && !this.finished);
  }

  get unrun(): number {
    return Math.max(this.selected - this.settled.size, this.running.size);
  }

  get progress(): Progress {
    const done = this.settled.size;
    return { done, total: Math.max(this.selected, done), failing: this.failures.length };
  }

  attempt(ending: Ending | undefined, exit: ExitMeaning): Attempt {
    const outcomes = this.counts.total + this.counts.unaffected + this.listed.length;
    return {
      ending,
      exit: this.empty && outcomes === 0 && exit === "failure" ? "no_tests" : exit,
      finished: this.finished,
      began: this.began,
      fatal: this.fatal.length > 0,
      outcomes,
      failures: this.failures.length,
      loadErrors: this.loadErrors,
      unrun: this.unrun,
      complete: this.reachedAll && this.stopReason === undefined && this.unrun <= this.blocked.size,
      floorMissed: this.floors.missed > 0,
      floorMet: this.floors.missed === 0 && this.floors.met >= this.floors.applies,
    };
  }

  /** A new try withdraws the subtest failures of the last. */
  private addRetry(event: Extract<RunEvent, { type: "retry" }>): void {
    const id = this.idOf(event);
    let withdrawn: Failure | undefined;
    while (
      this.tests.at(-1)?.id === id &&
      this.tests.at(-1)?.outcome === "failed" &&
      this.failures.at(-1)?.phase?.startsWith("subtest")
    ) {
      this.tests.pop();
      withdrawn = this.failures.pop();
      this.counts.failed--;
      this.counts.total--;
    }
    const key = this.keyOf(event);
    if (!this.retried.has(key)) this.retried.set(key, withdrawn ?? this.failureOf(event));
  }

  private addResult(event: ResultEvent): void {
    const key = this.keyOf(event);
    const { outcome, project } = event;
    const record: TestRecord = { id: this.idOf(event), outcome, seconds: event.seconds ?? 0, project };
    if (event.output && this.tests.length < MOST_TESTS_WITH_OUTPUT) record.output = this.files.tidy(event.output);
    this.tests.push(record);
    this.blocked.delete(record.id);
    if (!event.countedApart) this.counts[COUNTED_AS[outcome]]++;
    this.counts.total++;
    if (event.phase !== "load" && !event.outsideTests) this.settled.add(key);
    if (!event.goesOn) this.running.delete(key);

    const firstTry = this.retried.get(key);
    if (outcome === "failed" || outcome === "error") {
      if (event.phase === "load") this.loadErrors++;
      record.failure = this.failures.push({ ...this.failureOf(event), id: record.id }) - 1;
    } else if (outcome === "passed" && firstTry) {
      this.counts.flaky++;
      this.flaky.push(firstTry);
      this.retried.delete(key);
    }
  }

  private failureOf(event: TestRef & Pick<ResultEvent, "phase" | "problem">): Failure {
    const failure = toFailure(event, event.problem ?? { message: "The runner gave no reason." }, this.files);
    const allowed = this.causesKept.has(failure.causeKey) ? this.room : this.room * 2;
    if (this.roomUsed > allowed) return abridge(failure, this.shared);
    this.roomUsed += JSON.stringify(failure).length;
    this.causesKept.add(failure.causeKey);
    return failure;
  }

  private addWarning({ message, file, line, notable }: Extract<RunEvent, { type: "warning" }>): void {
    const place = file ? placeOf(this.files.locate({ file, line: line ?? 0, source: "" })) : undefined;
    const key = `${place} ${message}`;
    const warning = this.warnings.get(key) ?? { message: this.files.tidy(message), place, count: 0 };
    warning.count++;
    if (notable) this.notableWarning ??= warning;
    this.warnings.set(key, warning);
  }

  private addFatal({ message, problem }: Extract<RunEvent, { type: "fatal" }>): void {
    const frame = projectFrames(problem?.frames?.map((each) => this.files.locate(each))).at(-1);
    const heading = problem ? `${message}: ${problem.message}` : message;
    this.fatal.push(this.files.tidy(asLines([heading, frame && `${placeOf(frame)} ${frame.source ?? ""}`])));
  }

  private idOf(test: TestRef): string {
    return joinId(this.files.relative(test.file), test.name);
  }

  private keyOf(test: TestRef): string {
    const id = this.idOf(test);
    return test.key || test.project ? `${id}\0${test.project ?? ""}\0${test.key ?? ""}` : id;
  }
}
