import type { Outcome, Problem, RunEvent, TestRef } from "../../protocol/events.ts";
import { MOST_MS_LOOKING } from "../../protocol/inspect.ts";
import { listed, nameOf, Selection } from "../../protocol/selection.ts";
import { FailureLimit } from "../shared/failure-limit.ts";
import { inspectorFor } from "../shared/inspecting.ts";
import { containFaults } from "../shared/own-faults.ts";
import { captured, restartCapture } from "./output.ts";
import { describe, wasReported } from "./problems.ts";
import {
  type Mocha,
  type MochaModule,
  type MochaSettings,
  type Runnable,
  type Runner,
  type Suite,
  testsIn,
} from "./types.ts";

type Send = (event: RunEvent) => void;

const cwd = process.cwd();
const kindOf = (hook: Runnable): string => /^"(\w+ \w+)" hook/.exec(hook.title)?.[1] ?? "";

/** Workers report their own tests. That leaves the main process with the workers that die. */
export function observeWorkers(runner: Runner, library: MochaModule, send: Send): void {
  runner.prependListener("fail", (failed: object, error: { file?: string }) => {
    if (!(failed instanceof library.Runnable) || wasReported(error)) return;
    const file = error.file ?? cwd;
    send({ type: "result", file, outcome: "error", phase: "crash", problem: describe(error), outsideTests: true });
  });
}

function keepOnly(suite: Suite, kept: ReadonlySet<Runnable>): void {
  suite.tests = suite.tests.filter((test) => kept.has(test));
  for (const inner of suite.suites) keepOnly(inner, kept);
}

/** Selects and reports the tests that run in this process. */
export class Observer {
  private readonly keys = new Map<Runnable, string>();
  private readonly ended = new Set<Runnable>();
  private readonly limit?: FailureLimit;
  /** Taken before `.only` removes any. */
  private readonly defined: Runnable[];
  private test?: TestRef;
  private hook?: TestRef;

  constructor(
    private readonly mocha: Mocha,
    private readonly runner: Runner,
    private readonly library: MochaModule,
    private readonly settings: MochaSettings,
    private readonly send: Send,
    private readonly inShard: (file: string) => boolean,
  ) {
    const { maxfail } = settings.extra;
    this.limit = maxfail ? new FailureLimit(settings.scratch, maxfail) : undefined;
    this.defined = testsIn(mocha.suite);
    containFaults(this, send);
  }

  /** Outcomes are taken ahead of the project's reporter, which prints and rewrites errors. */
  listen(): void {
    this.runner
      .prependOnceListener("start", () => this.select())
      .on("test", (test) => this.beginTest(test))
      .on("hook", (hook) => this.beginHook(hook))
      .on("hook end", () => this.endHook())
      .prependListener("pass", (test) => this.endTest(test, "passed"))
      .prependListener("pending", (test) => this.endTest(test, "skipped"))
      .prependListener("retry", (test, error) => this.retry(test, error))
      .prependListener("fail", (failed, error) => this.fail(failed, error));
    this.warnOfRejections();
    this.inspect();
  }

  private inspect(): void {
    const inspector = inspectorFor(this.settings);
    if (!inspector) return;
    this.runner
      .on("test", (test) => {
        // Mocha's usual limit leaves too little room for the time that looking takes.
        if (test.timeout() && this.settings.inspect) test.timeout(test.timeout() + MOST_MS_LOOKING);
        inspector.begin(this.refOf(test));
      })
      .on("test end", (test) => inspector.end(this.refOf(test)));
  }

  /** Mocha lets an unhandled rejection pass in silence, and hands it to other listeners a second time. */
  private warnOfRejections(): void {
    let last: unknown;
    const warn = (reason: unknown, promise: unknown): void => {
      if (promise === last) return;
      last = promise;
      const { message, frames = [] } = describe(reason);
      const { file, line } = frames.findLast((frame) => !/node_modules|^node:/.test(frame.file)) ?? {};
      this.send({ type: "warning", message: `Unhandled rejection: ${message}`, file, line, notable: true });
    };
    process.on("unhandledRejection", warn);
    this.runner.once("end", () => process.off("unhandledRejection", warn));
  }

  private select(): void {
    const { mocha, runner, settings, send } = this;
    const selection = new Selection(settings);
    const candidates = testsIn(mocha.suite);
    const all = [...new Set([...this.defined, ...candidates])];
    const inTargets = (test: Runnable): boolean => selection.keepsFile(test.file ?? cwd);
    if (settings.listing) {
      for (const test of all.filter(inTargets)) send(listed(test.file ?? cwd, test.titlePath()));
      keepOnly(mocha.suite, new Set());
      return;
    }
    const titles = new Map(mocha.files.map((file): [string, string[][]] => [file, []]));
    for (const test of all) titles.get(test.file ?? cwd)?.push(test.titlePath());
    for (const [file, tests] of titles) for (const event of selection.missingIn(file, tests)) send(event);

    const pattern = new RegExp(settings.extra.namePattern ?? "");
    const isOurs = (test: Runnable): boolean => this.inShard(test.file ?? cwd);
    const selected = candidates.filter(
      (test) =>
        isOurs(test) &&
        inTargets(test) &&
        selection.keepsTest(test.file ?? cwd, test.titlePath()) &&
        pattern.test(test.fullTitle()) &&
        (test.fullTitle().search(runner._grep) === -1) === Boolean(runner._invert),
    );
    send({ type: "selected", count: selected.length });
    send({ type: "deselected", count: all.filter(isOurs).length - selected.length });
    keepOnly(mocha.suite, new Set(this.limit?.reached ? [] : selected));
    runner.total = selected.length;
  }

  private refOf(test: Runnable): TestRef {
    const original = test.retriedTest?.() ?? test;
    const key = this.keys.get(original) ?? String(this.keys.size);
    this.keys.set(original, key);
    return { file: test.file ?? cwd, name: nameOf(test.titlePath()), key };
  }

  /** The id that would run a hook again: that of its test, or of its suite. */
  private hookRef(hook: Runnable): TestRef {
    const test = hook.ctx?.currentTest;
    if (test && kindOf(hook).endsWith("each")) return { ...this.refOf(test), key: "hook" };
    const name = nameOf(hook.parent?.titlePath() ?? []) || undefined;
    return { file: hook.file ?? hook.parent?.file ?? test?.file ?? this.mocha.files[0] ?? cwd, name, key: "hook" };
  }

  private beginTest(test: Runnable): void {
    restartCapture();
    this.test = this.refOf(test);
    this.send({ type: "start", ...this.test });
  }

  private endTest(test: Runnable, outcome: Outcome, problem?: Problem): void {
    this.test = undefined;
    this.ended.add(test.retriedTest?.() ?? test);
    const seconds = (test.duration ?? 0) / 1000;
    const output = outcome === "passed" && this.settings.showsOutput ? captured() : undefined;
    this.send({ type: "result", ...this.refOf(test), outcome, seconds, problem, output });
    this.stopAtLimit();
  }

  private beginHook(hook: Runnable): void {
    if (this.test) return;
    restartCapture();
    this.hook = this.hookRef(hook);
    this.send({ type: "start", ...this.hook });
  }

  private endHook(): void {
    if (this.hook) this.send({ type: "finish", ...this.hook });
    this.hook = undefined;
  }

  private retry(test: Runnable, error: unknown): void {
    this.send({ type: "retry", ...this.refOf(test), problem: this.problemOf(error) });
  }

  private fail(failed: Runnable, error: unknown): void {
    const problem = this.problemOf(error);
    this.limit?.count();
    if (failed.type === "test") {
      this.endTest(failed, "failed", problem);
      return;
    }
    const phase = failed.type === "hook" ? `${kindOf(failed)} hook` : "uncaught error";
    this.endHook();
    if (this.test) this.send({ type: "finish", ...this.test });
    this.test = undefined;
    this.send({ type: "result", ...this.hookRef(failed), outcome: "error", phase, problem, outsideTests: true });
    const inSuite = failed.type === "hook" && failed.parent ? testsIn(failed.parent) : [];
    for (const test of inSuite) if (!this.ended.has(test)) this.send({ type: "blocked", ...this.refOf(test) });
    this.stopAtLimit();
  }

  private stopAtLimit(): void {
    if (!this.limit?.reached) return;
    this.send(this.limit.stopped);
    this.runner.abort();
  }

  private problemOf(error: unknown): Problem {
    return { ...describe(error, this.library.utils.stringify), output: captured() };
  }
}
