import { openChannel } from "../../protocol/channel.ts";
import type { Outcome, Problem, ProvisionalEvent, ResultEvent } from "../../protocol/events.ts";
import type { PlaywrightExtra } from "../../protocol/playwright.ts";
import { listed, nameOf, Selection } from "../../protocol/selection.ts";
import { type Settings, takeSettings } from "../../protocol/settings.ts";
import { containFaults } from "../shared/own-faults.ts";
import { MOST_TEXT } from "../shared/problem.ts";
import { isSerial, watchLoading } from "./internals.ts";
import { describe, phaseOf, problemIn, textOf } from "./problems.ts";
import { fileOf, refOf, type Suite, type TestCase, type TestError, type TestResult, titlesOf } from "./tests.ts";

const OUTCOMES = { expected: "passed", flaky: "passed", unexpected: "failed", skipped: "skipped" } as const;

/** Of the "v2" kind, whose errors are not held back until the tests begin. */
export default class Reporter {
  private readonly settings: Settings<PlaywrightExtra>;
  private readonly send: (event: ProvisionalEvent) => void;
  private readonly selection: Selection;
  private readonly files = new Map<string, Suite>();
  private readonly wantedById = new Map<string, boolean>();
  private readonly unconfirmed = new Map<string, ResultEvent>();
  private readonly reported = new Set<string>();
  private readonly printed = new Map<string, string>();
  private configFile = "";
  private sharded = false;
  private begun = false;
  private loadFailed = false;

  constructor() {
    delete process.env.PW_TEST_REPORTER;
    const settings = takeSettings<PlaywrightExtra>();
    if (!settings) throw new Error("This reporter is started by Assay.");
    this.settings = settings;
    this.send = openChannel(settings.events);
    this.selection = new Selection(settings);
    containFaults(this, this.send);
    watchLoading(settings.extra.folder, {
      loading: (file, suite) => {
        this.send({ type: "loaded" });
        this.send({ type: "loading", file });
        this.files.set(file, suite);
      },
      isWanted: (test) => {
        const wanted = this.isWanted(test);
        this.wantedById.set(test.id, wanted);
        return wanted;
      },
    });
  }

  version(): string {
    return "v2";
  }

  printsToStdio(): boolean {
    return this.settings.listing;
  }

  onConfigure(config: { configFile?: string; rootDir: string; shard: unknown }): void {
    this.sharded = Boolean(config.shard);
    this.configFile = config.configFile ?? config.rootDir;
  }

  onBegin(root: Suite): void {
    this.begun = true;
    this.send({ type: "loaded" });
    const tests = root.allTests();
    if (this.loadFailed) this.reportAbandoned();
    else if (tests.length > 0 && this.wantedById.size === 0)
      this.send({ type: "fatal", message: "This version of Playwright is too new for Assay to select its tests." });
    else if (this.settings.listing) this.list(tests);
    else this.reportSelection(tests);
  }

  onTestBegin(test: TestCase): void {
    if (!this.reported.has(test.id)) this.send({ type: "start", ...refOf(test) });
  }

  onStdOut(chunk: string | Buffer, test?: TestCase): void {
    if (test) this.printed.set(test.id, `${this.printed.get(test.id) ?? ""}${chunk}`.slice(-MOST_TEXT));
  }

  onStdErr(chunk: string | Buffer, test?: TestCase): void {
    this.onStdOut(chunk, test);
  }

  onTestEnd(test: TestCase, attempt: TestResult): void {
    const output = this.printed.get(test.id);
    this.printed.delete(test.id);
    if (this.reported.has(test.id)) return;
    const ref = refOf(test);
    // Playwright's "did not run", after a failure that the test depends on.
    if (attempt.status === "skipped" && test.expectedStatus !== "skipped") {
      this.send({ type: "blocked", ...ref });
      return;
    }
    const asExpected = attempt.status === test.expectedStatus;
    const problem = asExpected ? undefined : { ...problemFor(attempt), output };
    const outcome: Outcome = attempt.status === "interrupted" ? "error" : OUTCOMES[test.outcome()];
    const result: ResultEvent = {
      type: "result",
      ...ref,
      outcome,
      seconds: test.results.reduce((sum, { duration }) => sum + Math.max(duration, 0), 0) / 1000,
      phase: problem && phaseOf(attempt),
      problem,
      output: !problem && this.settings.showsOutput ? output : undefined,
      countedApart: test.outcome() === "flaky",
    };
    if (problem && (attempt.retry < test.retries || result.countedApart)) this.send({ type: "retry", ...ref, problem });
    if (attempt.retry >= test.retries || (asExpected && !isSerial(test))) {
      this.reported.add(test.id);
      this.unconfirmed.delete(test.id);
      this.send(result);
    } else {
      this.unconfirmed.set(test.id, result);
      this.send({ type: "provisional", result });
    }
  }

  onError(error: TestError): void {
    const text = textOf(error);
    if (/^Testing stopped early/.test(text)) {
      this.send({ type: "stopped", reason: text });
      return;
    }
    const problem = describe(error);
    if (!this.begun && this.files.size === 0) {
      this.send({ type: "fatal", message: "Playwright could not start", problem });
      return;
    }
    const blamed = [...this.files.keys()].find(
      (file) => problem.frames?.some((frame) => frame.file === file) || text.includes(file),
    );
    const file = blamed ?? error.location?.file ?? this.configFile;
    this.loadFailed ||= !this.begun;
    const phase = this.begun ? "outside tests" : "load";
    this.send({ type: "result", file, outcome: "error", phase, problem, outsideTests: true });
  }

  onEnd(): void {
    for (const result of this.unconfirmed.values()) this.send(result);
    this.send({ type: "end", reachedAll: this.begun });
  }

  // Older versions call every hook of a "v2" reporter.
  onStepBegin(): void {}
  onStepEnd(): void {}
  onExit(): void {}

  private isWanted(test: TestCase): boolean {
    const { keywords, grep, tags } = this.settings.extra;
    const file = fileOf(test);
    const titles = titlesOf(test);
    const extraTags = grep ? test.tags.filter((tag) => !nameOf(titles).includes(tag)) : [];
    return (
      this.selection.keepsFile(file) &&
      this.selection.keepsTest(file, titles) &&
      (!keywords || new RegExp(keywords).test(nameOf(titles))) &&
      (!tags || new RegExp(tags).test(test.tags.join(" "))) &&
      (!grep || grepPattern(grep).test([...test.titlePath(), ...extraTags].join(" ")))
    );
  }

  private list(tests: readonly TestCase[]): void {
    for (const test of tests.filter((each) => this.isWanted(each)))
      this.send(listed(fileOf(test), titlesOf(test), refOf(test).project));
  }

  private reportSelection(tests: readonly TestCase[]): void {
    for (const [file, suite] of this.files) {
      for (const event of this.selection.missingIn(file, suite.allTests().map(titlesOf))) this.send(event);
    }
    for (const { id } of tests) this.wantedById.delete(id);
    this.send({ type: "selected", count: tests.length });
    // What `test.only` or the script's --grep leaves out is deselected too; the other shards are not.
    const leftOut = [...this.wantedById.values()].filter((wanted) => !wanted || !this.sharded);
    this.send({ type: "deselected", count: leftOut.length });
  }

  private reportAbandoned(): void {
    if (this.settings.listing) {
      this.list([...this.files.values()].flatMap((suite) => suite.allTests()));
      return;
    }
    this.send({ type: "selected", count: [...this.wantedById.values()].filter(Boolean).length });
    this.send({ type: "stopped", reason: "Playwright runs no test until every file loads." });
  }
}

const problemFor = (attempt: TestResult): Problem =>
  attempt.errors.length > 0
    ? problemIn(attempt)
    : { message: attempt.status === "passed" ? "Expected to fail, but passed." : "Stopped before it ended." };

/** As Playwright reads `--grep`. */
function grepPattern(text: string): RegExp {
  const [, source, flags] = /^\/(.*)\/([gi]*)$/.exec(text) ?? [];
  return source === undefined ? new RegExp(text, "i") : new RegExp(source, flags);
}
