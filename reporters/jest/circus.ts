// Follows a file's tests from inside jest-circus. A reporter gets events late, cannot skip tests, and gets only text.

import { openChannel } from "../../protocol/channel.ts";
import type { Problem, ResultEvent, RunEvent, TestRef } from "../../protocol/events.ts";
import type { JestEvent, JestExtra } from "../../protocol/jest.ts";
import { nameOf, Selection } from "../../protocol/selection.ts";
import { readSettings } from "../../protocol/settings.ts";
import type { RecordEvent } from "../../protocol/uses.ts";
import { FailureLimit } from "../shared/failure-limit.ts";
import { inspectorFor } from "../shared/inspecting.ts";
import { containFaults } from "../shared/own-faults.ts";
import { MOST_TEXT } from "../shared/problem.ts";
import { problemIn } from "./problems.ts";
import { fileRef, type GlobalConfig, idOf, type ProjectConfig, REPORTED, unitOf } from "./types.ts";
import type { Uses } from "./uses.ts";

interface Block {
  name: string;
  parent?: Block;
  children: (Block | Test)[];
}

interface Test {
  name: string;
  parent: Block;
  mode?: string;
  status?: string | null;
  errors: unknown[];
  invocations: number;
  duration?: number | null;
}

interface Hook {
  type: string;
  parent: Block;
}

interface State {
  rootDescribeBlock: Block;
  testNamePattern?: RegExp | null;
  unhandledErrors: unknown[];
  describeRetryOptions?: { has(block: Block): boolean };
}

interface CircusEvent {
  name: string;
  test?: Test;
  hook?: Hook;
  error?: unknown;
}

interface Environment {
  global: { console: Record<string, unknown> } & Record<symbol, unknown>;
  handleTestEvent?(event: CircusEvent, state: State): unknown;
}

export type TestFramework = (
  globalConfig: GlobalConfig,
  config: ProjectConfig,
  environment: Environment,
  runtime: unknown,
  file: string,
  ...rest: unknown[]
) => Promise<object>;

type Run = ReturnType<typeof joinRun>;

function joinRun(settingsPath: string) {
  const settings = readSettings<JestExtra>(settingsPath);
  const { maxfail } = settings.extra;
  return {
    settingsPath,
    send: openChannel<JestEvent | RecordEvent>(settings.events),
    records: Boolean(settings.record),
    scratch: settings.scratch,
    showsOutput: settings.showsOutput,
    selection: new Selection(settings),
    inspector: () => inspectorFor(settings),
    limit: maxfail ? new FailureLimit(settings.scratch, maxfail) : undefined,
  };
}

export function observed(framework: TestFramework, uses: Uses): TestFramework {
  let run: Run | undefined;
  let unit = "";
  return async (...args) => {
    const [{ assaySettings, collectCoverage, coverageProvider }, config, environment, , file] = args;
    if (!assaySettings) return framework(...args);
    unit = unitOf(file, config);
    if (!run)
      process.on("uncaughtExceptionMonitor", (error) =>
        run?.send({ type: "uncaught", unit, problem: problemIn([error]) }),
      );
    // A process that stays up for `mutate` has new settings for each run.
    if (run?.settingsPath !== assaySettings) run = joinRun(assaySettings);
    const observer = new FileObserver(run, file, config, environment);
    const theirs = environment.handleTestEvent?.bind(environment);
    environment.handleTestEvent = async (event, state) => {
      await theirs?.(event, state);
      observer.handle(event, state);
    };
    const start = (): Promise<object> => {
      run?.inspector()?.reach(environment.global);
      return framework(...args);
    };
    const scratch = collectCoverage && coverageProvider === "v8" ? undefined : run.scratch;
    return Object.assign(await (run.records ? uses.during(file, run.send, scratch, start) : start()), {
      [REPORTED]: true,
    });
  };
}

const testsIn = (node: Block | Test): Test[] => ("children" in node ? node.children.flatMap(testsIn) : [node]);
const titlesOf = (node: Block | Test): string[] => (node.parent ? [...titlesOf(node.parent), node.name] : []);

class FileObserver {
  private readonly unit: string;
  /** The selected tests, less those that the failure limit has cut. */
  private readonly selected = new Map<Test, TestRef>();
  private readonly errorsReported = new Map<Test, number>();
  private readonly firstTries = new Map<Test, Problem>();
  private readonly failedHooks = new Map<unknown, Hook>();
  private readonly running = new Set<Test>();
  private printed = "";
  private cut = false;

  constructor(
    private readonly run: Run,
    private readonly file: string,
    private readonly config: ProjectConfig,
    private readonly environment: Environment,
  ) {
    this.unit = unitOf(file, config);
    containFaults(this, run.send);
    this.captureConsole(environment.global.console);
  }

  handle({ name, test, hook, error }: CircusEvent, state: State): void {
    if (name === "run_start") this.select(state);
    else if (name === "run_finish") this.finish(state);
    else if (name === "run_describe_start") this.cutAtLimit();
    else if (hook) this.followHook(name, hook, error);
    else if (test && name === "test_start") this.begin(test);
    else if (test && /^test_(done|skip|todo)$/.test(name)) this.end(test, state);
  }

  private captureConsole(console: Record<string, unknown>): void {
    for (const method of ["_log", "_logError"]) {
      const write = console[method];
      if (typeof write !== "function") continue;
      console[method] = (type: string, message: string) => {
        this.printed = `${this.printed}${message}\n`;
        if (this.printed.length > 2 * MOST_TEXT) this.printed = this.printed.slice(-MOST_TEXT);
        return write.call(console, type, message);
      };
    }
  }

  private refOf(node: Block | Test, key: string | number): TestRef {
    const name = node.parent && nameOf(titlesOf(node));
    return { ...fileRef(this.file, this.config), name, key: `${idOf(this.config)} ${key}` };
  }

  private select({ rootDescribeBlock, testNamePattern }: State): void {
    const { file, unit } = this;
    const tests = testsIn(rootDescribeBlock);
    for (const [index, test] of tests.entries()) {
      const titles = titlesOf(test);
      if (!this.run.selection.keepsTest(file, titles)) test.mode = "skip";
      else if (testNamePattern?.test(titles.join(" ")) ?? true) this.selected.set(test, this.refOf(test, index));
    }
    const events: RunEvent[] = [
      { type: "loaded", file },
      ...this.run.selection.missingIn(file, tests.map(titlesOf)),
      { type: "selected", count: this.selected.size },
      { type: "deselected", count: tests.length - this.selected.size },
    ];
    this.run.send({ type: "collected", unit, events });
  }

  /** Jest's own `bail` looks only between files. */
  private cutAtLimit(starting?: Test): void {
    if (this.cut || !this.run.limit?.reached) return;
    this.cut = true;
    for (const test of this.selected.keys()) {
      if (test.invocations > (test === starting ? 1 : 0)) continue;
      test.mode = "skip";
      this.selected.delete(test);
    }
    this.run.send(this.run.limit.stopped);
  }

  private followHook(event: string, hook: Hook, error: unknown): void {
    if (event === "hook_failure") this.failedHooks.set(error, hook);
    if (!hook.type.endsWith("All")) return;
    const type = event === "hook_start" ? "began" : "ended";
    this.run.send({ type, unit: this.unit, test: this.refOf(hook.parent, "hook") });
  }

  private begin(test: Test): void {
    this.cutAtLimit(test);
    const ref = this.selected.get(test);
    if (!ref) return;
    // What a failed beforeAll printed belongs to the tests that it fails.
    if (this.running.size === 0 && test.errors.length === 0) this.printed = "";
    this.running.add(test);
    this.run.send({ type: "began", unit: this.unit, test: ref });
    this.run.inspector()?.begin(ref);
  }

  private end(test: Test, state: State): void {
    this.running.delete(test);
    const ref = this.selected.get(test);
    if (ref) this.run.inspector()?.end(ref);
    if (this.report(test) === "failed" && !this.mayBeRetried(test, state)) this.run.limit?.count();
  }

  private mayBeRetried(test: Test, { describeRetryOptions }: State): boolean {
    const isRetried = (block?: Block): boolean =>
      block !== undefined && (describeRetryOptions?.has(block) || isRetried(block.parent));
    return test.invocations <= Number(this.environment.global[Symbol.for("RETRY_TIMES")]) || isRetried(test.parent);
  }

  private report(test: Test): ResultEvent["outcome"] | undefined {
    const ref = this.selected.get(test);
    if (!ref) return undefined;
    const outcome = test.status !== "done" ? "skipped" : test.errors.length > 0 ? "failed" : "passed";
    const result: ResultEvent = { type: "result", ...ref, outcome, seconds: (test.duration ?? 0) / 1000 };
    if (outcome === "failed") {
      result.phase = this.hookBehind(test.errors[0])?.type;
      result.problem = this.problemWithOutput(test.errors);
      if (!this.firstTries.has(test)) this.firstTries.set(test, result.problem);
    } else if (outcome === "passed" && this.run.showsOutput) result.output = this.printed.slice(-MOST_TEXT);
    this.errorsReported.set(test, test.errors.length);
    const firstTry = outcome === "passed" ? this.firstTries.get(test) : undefined;
    this.run.send({ type: "ended", unit: this.unit, test: ref, result, firstTry });
    return outcome;
  }

  private finish({ unhandledErrors, rootDescribeBlock }: State): void {
    // A test can still fail after its end, as by calling `done` again.
    for (const [test, count] of this.errorsReported) if (test.errors.length !== count) this.report(test);
    for (const [index, error] of unhandledErrors.entries()) {
      const hook = this.hookBehind(error);
      const test = this.refOf(hook?.parent ?? rootDescribeBlock, `error ${index}`);
      const phase = hook?.type ?? "unhandled error";
      const problem = this.problemWithOutput([error]);
      const result: ResultEvent = { type: "result", ...test, outcome: "error", phase, problem, outsideTests: true };
      this.run.send({ type: "ended", unit: this.unit, test, result });
    }
  }

  private hookBehind(error: unknown): Hook | undefined {
    return this.failedHooks.get(Array.isArray(error) ? error[0] : error);
  }

  private problemWithOutput(errors: readonly unknown[]): Problem {
    return { ...problemIn(errors), output: this.printed.slice(-MOST_TEXT) || undefined };
  }
}
