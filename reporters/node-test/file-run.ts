import { openChannel } from "../../protocol/channel.ts";
import type { ResultEvent, TestRef } from "../../protocol/events.ts";
import type { NodeTestEvent, NodeTestExtra } from "../../protocol/node-test.ts";
import { listed, nameOf, Selection } from "../../protocol/selection.ts";
import type { Settings } from "../../protocol/settings.ts";
import { FailureLimit } from "../shared/failure-limit.ts";
import { inspectorFor } from "../shared/inspecting.ts";
import { containFaults } from "../shared/own-faults.ts";
import { MOST_TEXT } from "../shared/problem.ts";
import {
  isFilteredOut,
  isHook,
  isSuite,
  skip,
  type Test,
  type TestFailure,
  testsIn,
  titlesOf,
  type Watcher,
} from "./internals.ts";
import { describe, failureOf, reasonFor, thrownIn } from "./problems.ts";

// Bound now, because tests patch these.
const { setTimeout } = globalThis;
const now = process.uptime.bind(process);

/** A listing runs no hook, so nothing closes what a file opens as it loads. */
const QUIET_LISTING_MS = 2000;

/** Selects and reports the tests of one file, from inside its process. */
export class FileRun implements Watcher {
  private readonly send: (event: NodeTestEvent) => void;
  private readonly selection: Selection;
  private readonly limit?: FailureLimit;
  private readonly pending = new Map<Test, TestRef>();
  private readonly startedAt = new Map<Test, number>();
  private readonly titles: string[][] = [];
  private readonly explained = new Set<unknown>();
  private readonly strays = new Map<unknown, ResultEvent>();
  private output = "";
  private usesRunner = false;
  private begun = false;
  private finished = false;
  private abandoned = false;
  private listingTimer?: NodeJS.Timeout;

  constructor(
    private readonly file: string,
    private readonly settings: Settings<NodeTestExtra>,
  ) {
    this.send = openChannel(settings.events);
    this.selection = new Selection(settings);
    if (settings.extra.maxfail) this.limit = new FailureLimit(settings.scratch, settings.extra.maxfail);
    containFaults(this, this.send);
    this.send({ type: "loading", file });
  }

  declared(test: Test): void {
    const { file } = this;
    if (!this.usesRunner) {
      this.usesRunner = true;
      this.send({ type: "loaded", file });
      this.send({ type: "declared", file });
    }
    if (isSuite(test)) return;
    const titles = titlesOf(test);
    this.titles.push(titles);
    if (this.settings.listing) {
      skip(test);
      this.send(listed(file, titles));
      this.listingTimer ??= setTimeout(() => this.endListing(), QUIET_LISTING_MS).unref();
      this.listingTimer.refresh();
    } else if (this.isWanted(test, titles)) {
      this.pending.set(test, { file, name: nameOf(titles), key: String(this.titles.length) });
      this.send({ type: "selected", count: 1 });
      if (!isSubtest(test)) test.timeout ??= this.settings.extra.testTimeout ?? null;
    } else {
      skip(test);
      this.send({ type: "deselected", count: 1 });
    }
  }

  entering(suite: Test): void {
    const tests = testsIn(suite);
    if (tests.some((test) => this.pending.has(test)) && !this.limit?.reached) return;
    suite.hooks.before = [];
    suite.hooks.after = [];
  }

  starting(test: Test): void {
    if (isHook(test) && this.settings.listing) test.fn = () => {};
    const ref = this.pending.get(test);
    if (!ref) return;
    if (this.limit?.reached) {
      skip(test);
      this.pending.delete(test);
      this.abandoned = true;
      this.send({ type: "stopped", reason: "Stopped at the failure limit." });
      return;
    }
    if (this.startedAt.size === 0) this.output = "";
    this.begun = true;
    this.startedAt.set(test, now());
    this.send({ type: "start", ...ref });
    inspectorFor(this.settings)?.begin(ref);
  }

  blamed(test: Test, error: TestFailure): void {
    if (this.pending.has(test) && !test.isTodo) this.explained.add(thrownIn(error));
  }

  ended(test: Test): void {
    const ref = this.pending.get(test);
    if (ref) this.reportTest(test, ref);
    else if (isSuite(test) || !test.parent) this.reportGroup(test);
    if (!test.parent) this.finished = true;
  }

  printed(text: string): void {
    this.output = (this.output + text).slice(-MOST_TEXT);
  }

  /** An error that nothing of the project's own caught. */
  uncaught(error: unknown, phase: string): void {
    if (this.strays.has(error)) return;
    const result: ResultEvent = {
      type: "result",
      file: this.file,
      outcome: "error",
      phase: this.begun ? phase : "load",
      problem: describe(error),
      outsideTests: true,
    };
    this.strays.set(error, result);
    this.send({ type: "suspect", result });
  }

  drained(): void {
    if (!this.usesRunner) this.finished = true;
  }

  exiting(code: number): void {
    const { file } = this;
    const strays = [...this.strays].filter(([error]) => !this.explained.has(error) && (code !== 0 || !this.usesRunner));
    for (const [, result] of strays) this.send(result);
    if (strays.length === 0 && !this.finished && this.startedAt.size === 0) {
      const problem = { ...describe(new Error()), message: `process.exit(${code}) ended the file early.` };
      this.send({ type: "result", file, outcome: "error", phase: "exit", problem, outsideTests: true });
    }
    // Subtests are declared only by a parent that runs well.
    if (this.finished && code === 0 && !this.abandoned && !this.settings.listing)
      for (const event of this.selection.missingIn(file, this.titles)) this.send(event);
    this.send({ type: "loaded", file });
    this.send({ type: "exited", file });
  }

  private isWanted(test: Test, titles: string[]): boolean {
    const name = nameOf(titles);
    const holdsWanted = this.settings.names[this.file]?.some((wanted) => wanted.startsWith(`${name} > `));
    if (!holdsWanted && !this.selection.keepsTest(this.file, titles)) return false;
    if (isSubtest(test)) return true;
    const { keywords, namePattern } = this.settings.extra;
    return (
      (!keywords || new RegExp(keywords).test(name)) &&
      (!namePattern || [...titles, titles.join(" ")].some((text) => new RegExp(namePattern).test(text)))
    );
  }

  private reportTest(test: Test, ref: TestRef): void {
    inspectorFor(this.settings)?.end(ref);
    const seconds = now() - (this.startedAt.get(test) ?? now());
    this.pending.delete(test);
    this.startedAt.delete(test);
    this.explained.add(thrownIn(reasonFor(test)));
    if (isFilteredOut(test)) {
      this.send({ type: "finish", ...ref });
      this.send({ type: "selected", count: -1 });
      this.send({ type: "deselected", count: 1 });
    } else if (test.skipped || test.isTodo || test.passed) {
      const outcome = test.skipped || test.isTodo ? "skipped" : "passed";
      const output = outcome === "passed" && this.settings.showsOutput ? this.output : undefined;
      this.send({ type: "result", ...ref, seconds, outcome, output });
    } else {
      const { phase, problem } = failureOf(test);
      const outcome = test.error?.failureType === "cancelledByParent" ? "error" : "failed";
      const output = test.error?.failureType === "subtestsFailed" ? undefined : this.output;
      this.send({ type: "result", ...ref, seconds, outcome, phase, problem: problem && { ...problem, output } });
      this.limit?.count();
    }
    if (this.pending.size === 0) this.send({ type: "idle", file: this.file });
  }

  /** A failure of a suite or of the file's own hooks, unless its tests have already reported it. */
  private reportGroup(group: Test): void {
    const thrown = thrownIn(group.error);
    const isDerived = /^(subtestsFailed|cancelledByParent)$/.test(group.error?.failureType ?? "");
    if (!group.error || isDerived || group.isTodo || this.explained.has(thrown)) return;
    this.explained.add(thrown);
    const name = nameOf(titlesOf(group)) || undefined;
    this.send({ type: "result", file: this.file, name, outcome: "error", ...failureOf(group), outsideTests: true });
  }

  private endListing(): void {
    this.finished = true;
    process.exit();
  }
}

const isSubtest = ({ parent }: Test): boolean => Boolean(parent?.parent && (!isSuite(parent) || isSubtest(parent)));
