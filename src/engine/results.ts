import type { Frame } from "../../protocol/events.ts";
import { projectFrames } from "../model/failures.ts";
import type { Refusal } from "../model/refusal.ts";
import type { TestRun } from "../model/results.ts";
import { type Attempt, decide, type Ending, isGreen } from "../model/status.ts";
import { Tally } from "../model/tally.ts";
import { joinLines, plain, some } from "../model/text.ts";
import { SourceFiles } from "../project/source-files.ts";
import type { LateFailure } from "../runners/job.ts";
import type { Decoder } from "../runners/runner.ts";
import { refusedWithin } from "../system/capture.ts";
import { explain } from "./explain.ts";
import { noteUnreached, passedOver } from "./named-tests.ts";
import { ownFaultIn } from "./own-fault.ts";
import type { Execution, Suite, SuiteRun } from "./suite.ts";

/** Characters of whole failures that a run keeps in memory and stores. */
const FAILURE_ROOM = 4_000_000;
const FLOOR_LIFTED = "The coverage floor was not applied: it is for the whole suite.";

/** What was seen of a process, apart from its events. */
export interface Observed {
  ending: Ending;
  output: string;
  /** Taken just before it was stopped. */
  stacks?: Frame[][];
  late?: LateFailure;
}

/** Turns the events of one start of a runner, and the way that it ended, into a result. It starts nothing. */
export class Results {
  readonly tally: Tally;
  private readonly files: SourceFiles;

  constructor(
    private readonly suite: Suite,
    private readonly execution: Execution,
    private readonly started = performance.now(),
  ) {
    this.files = new SourceFiles(suite.folder);
    this.tally = new Tally(this.files, execution.unabridged ? Number.POSITIVE_INFINITY : FAILURE_ROOM);
  }

  soFar(): TestRun {
    return this.resultOf(this.tally.attempt(undefined, "failure")).run;
  }

  refused(refusal: Refusal): SuiteRun {
    const attempt = this.tally.attempt(refusedWithin(this.execution.limits, refusal), "error");
    return this.resultOf(attempt, this.files.tidy(refusal.message));
  }

  conclude(observed: Observed, decoder: Pick<Decoder, "readExit">): SuiteRun {
    const { suite, execution, tally, files } = this;
    const { options, allowsMissing } = execution;
    const { late } = observed;
    const ending = late?.ending ?? observed.ending;
    const exit = decoder.readExit(ending.exitCode, plain(observed.output).trim());
    this.addNotes(late);
    if (tally.finished && tally.failures.length === 0 && !options.shard && !options.changed_only && !suite.step?.shared)
      noteUnreached(suite, tally, files);
    const fault = !tally.finished && !exit.diagnosis && ownFaultIn(observed.output);
    if (fault) tally.add({ type: "fault", message: fault });

    const attempt = tally.attempt(ending, exit.meaning);
    attempt.fatal ||= tally.missing.length > 0 && !allowsMissing;
    attempt.complete &&= attempt.failures < (options.maxfail ?? Infinity) && !late?.ending;
    // A failure that is now skipped, as behind an `.only`, has not been rerun.
    if (allowsMissing) attempt.outcomes -= tally.counts.skipped;
    const status = decide({ attempts: [attempt] });
    const output = files.tidy(exit.output).trim();
    const stacks = (observed.stacks ?? exit.stacks ?? [])
      .map((stack) => projectFrames(stack.map((frame) => files.locate(frame))))
      .filter((stack) => stack.length > 0);
    const message = explain({
      ...{ runner: suite.runner.name, status, ending, tally, output, stacks, diagnosis: exit.diagnosis },
      lateFailure: late?.ending && late.message,
      timeoutSeconds: execution.limits.seconds,
    });
    const { keywords, markers, testNamePattern, shard, changed_only } = options;
    const mayLeaveOut = keywords || markers || testNamePattern || shard || changed_only;
    const leftOut = isGreen(status) && !mayLeaveOut && passedOver(suite, tally, files);
    return this.resultOf(attempt, joinLines(message, leftOut), output);
  }

  private addNotes(late: LateFailure | undefined): void {
    const { execution, tally, files } = this;
    const notes = [
      tally.floors.lifted > 0 && execution.isNarrowed && FLOOR_LIFTED,
      !late?.ending && late?.message,
      files.unmapped.size > 0 &&
        `Line numbers in ${some([...files.unmapped])} are those of compiled code: source maps are off.`,
    ];
    for (const message of notes) if (message) tally.add({ type: "note", message });
  }

  private resultOf(attempt: Attempt, message?: string, output = ""): SuiteRun {
    const { suite, tally } = this;
    const { counts, tests, failures, flaky, listed, seed, snapshots, staleBuild, uncaptured } = tally;
    const attempts = [attempt];
    const exitCode = attempt.ending?.exitCode;
    const summary = { framework: suite.runner.name, status: decide({ attempts }), counts, exitCode, message };
    const details = { attempts, seed, snapshots, staleBuild, uncaptured, command: suite.step?.command };
    const isInspectable = suite.runner.options.includes("inspect");
    return {
      run: {
        ...{ ...summary, tests, failures, flaky, listed, output },
        seconds: (performance.now() - this.started) / 1000,
        suites: [{ ...summary, ...details, folder: suite.folder.shown, isInspectable }],
        warnings: [...tally.warnings.values()],
      },
      interrupted: [...tally.running.values(), ...tally.blocked],
      missing: tally.missing.map(({ id }) => id),
      reached: [...tally.reached],
      uncollected: tally.uncollected,
    };
  }
}
