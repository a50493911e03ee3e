import type { RunEvent } from "../../protocol/events.ts";
import { unit } from "./units.ts";

export interface TestOutcome {
  count: number;
  skipped: number;
  /** Also if it passed only on a second try. */
  hasFailed: boolean;
  failedToLoad: boolean;
}

/** These may be any test's doing. */
const STRAY = /unhandled|uncaught|crash/;

/** How each test ended, or with `byFile` each test file. */
export class Outcomes {
  readonly tests = new Map<string, TestOutcome>();
  /** Tests that began, whether or not they ended. */
  readonly begun = new Set<string>();
  /** A failure that rerunning its test alone need not bring back. */
  hasStrayFailure = false;
  /** Python files that skipped themselves, and those that failed outside any test. */
  skippedFiles = 0;
  readonly brokenFiles = new Set<string>();

  constructor(
    private readonly byFile: boolean,
    private readonly real: (path: string) => string,
  ) {}

  add(event: RunEvent): void {
    if (event.type === "start") this.begun.add(this.idOf(event));
    else if (event.type === "retry") this.of(this.idOf(event)).hasFailed = true;
    else if (this.byFile && (event.type === "loading" || event.type === "loaded") && event.file)
      this.of(unit.test(this.real(event.file)));
    if (event.type !== "result") return;
    const { outcome, phase = "" } = event;
    const hasFailed = outcome === "failed" || outcome === "error";
    // A shared fixture's teardown falls on whichever test is last.
    this.hasStrayFailure ||= hasFailed && (STRAY.test(phase) || (!this.byFile && /teardown|cleanup/i.test(phase)));
    if (!this.byFile && (phase === "load" || event.outsideTests)) {
      if (hasFailed) this.brokenFiles.add(this.real(event.file));
      else this.skippedFiles++;
      return;
    }
    const test = this.of(this.idOf(event));
    test.count++;
    test.skipped += Number(outcome === "skipped");
    test.hasFailed ||= hasFailed;
    test.failedToLoad ||= hasFailed && (phase === "load" || Boolean(event.outsideTests));
  }

  private idOf({ file, name }: { file: string; name?: string }): string {
    return unit.test(this.real(file), this.byFile ? "" : name);
  }

  private of(id: string): TestOutcome {
    const test = this.tests.get(id) ?? { count: 0, skipped: 0, hasFailed: false, failedToLoad: false };
    this.tests.set(id, test);
    this.begun.add(id);
    return test;
  }
}
