import { join } from "node:path";
import type { Frame, RunEvent } from "../../protocol/events.ts";
import { projectFrames } from "../model/failures.ts";
import { Refusal } from "../model/refusal.ts";
import type { Progress, TestRun } from "../model/results.ts";
import { decideStatus, type Ending, type RunStatus } from "../model/status.ts";
import { Tally } from "../model/tally.ts";
import { some } from "../model/text.ts";
import { SourceFiles } from "../project/source-files.ts";
import { EventFile } from "../system/event-file.ts";
import { withoutRepository } from "../system/git.ts";
import { OutputFile } from "../system/output-file.ts";
import { withScratch } from "../system/scratch.ts";
import { supervise } from "../system/supervisor.ts";
import { explain, missedFloor } from "./explain.ts";
import { asCalled } from "./javascript/outer-script.ts";
import { noteUnreached, passedOver } from "./named-tests.ts";
import { ownFaultIn } from "./own-fault.ts";
import type { Job, LateFailure, Launch, Runner, Suite } from "./runner.ts";

/** Characters of whole failures that a run keeps in memory and stores. */
const FAILURE_ROOM = 4_000_000;

export interface Drive
  extends Pick<
    Job,
    | "options"
    | "listing"
    | "verbosity"
    | "lenient"
    | "record"
    | "liftsFloor"
    | "showsOutput"
    | "outer"
    | "standbys"
    | "workspace"
    | "limits"
  > {
  timeoutSeconds: number;
  /** Keep every failure whole, whatever memory that takes. */
  unabridged?: boolean;
  onProgress?(progress: Progress): void;
}

export interface SuiteRun {
  run: TestRun;
  /** Ids of the tests that were cut off, and of those asked for that do not exist. */
  interrupted: string[];
  missing: string[];
  /** The test files that the runner took up. */
  reached: string[];
  /** What may explain a run that is not green. */
  hints(): (string | undefined)[];
  /** The runner got to the end of all that was selected. */
  complete: boolean;
}

interface Observed {
  ending: Ending;
  stacks: Frame[][];
  output: string;
}

/** Starts a suite's runner and turns its events and its ending into a result. Every runner goes through here. */
export function driveSuite(suite: Suite, drive: Drive): Promise<SuiteRun> {
  const { runner, home, targets, except, step } = suite;
  const started = performance.now();
  const files = new SourceFiles(drive.workspace, home);
  const tally = new Tally(files, drive.unabridged ? Number.POSITIVE_INFINITY : FAILURE_ROOM);

  const finish = (status: RunStatus, message?: string, exitCode?: number, output = ""): SuiteRun => {
    const summary = { framework: runner.name, status, counts: tally.counts, exitCode, message };
    const { tests, failures, flaky, listed, seed, snapshots, staleBuild, uncaptured } = tally;
    const seconds = (performance.now() - started) / 1000;
    const cutShort = tally.isCutShort || undefined;
    const suites = [
      {
        ...summary,
        cutShort,
        floorMissed: missedFloor(output) ? true : undefined,
        ...{ seed, snapshots, staleBuild, uncaptured },
        folder: drive.workspace.relative(home),
        command: step?.command,
      },
    ];
    return {
      run: {
        ...summary,
        seconds,
        suites,
        tests,
        failures,
        flaky,
        listed,
        warnings: [...tally.warnings.values()],
        output,
      },
      interrupted: [...tally.running.values(), ...tally.blocked],
      missing: tally.missing.map(({ id }) => id),
      reached: [...tally.reached],
      hints: () => [],
      complete: tally.finished && tally.unrun === 0 && (status === "passed" || status === "failed"),
    };
  };

  return withScratch(async (scratch) => {
    const job: Job = {
      ...drive,
      home,
      targets,
      except,
      step: step && asCalled(step, drive.outer),
      scratch,
      events: join(scratch, "events"),
      output: join(scratch, "output"),
      afterwards: [],
    };
    const soFar = (): TestRun => finish("running").run;
    const onTick = (): void => drive.onProgress?.({ ...tally.progress, soFar });
    const { launch, late, observed, isVoid } = await runJob(runner, job, tally, onTick);
    const { stacks, output: printed } = observed;
    const ending = late?.ending ?? observed.ending;
    if (isVoid) {
      const cold = await driveSuite(suite, { ...drive, standbys: undefined });
      launch.after?.(cold.run);
      return cold;
    }
    for (const event of launch.known ?? []) tally.add(event);
    if (late && !late.ending) tally.add({ type: "note", message: late.message });
    if (job.options.changed_only && !runner.options.includes("changed_only")) {
      tally.add({ type: "note", message: `Ran everything: Assay keeps no record for ${runner.name}.` });
    }
    if (files.unmapped.size > 0) {
      const message = `Line numbers in ${some([...files.unmapped])} are those of compiled code: source maps are off.`;
      tally.add({ type: "note", message });
    }
    const output = (launch.quieten?.(files.tidy(printed)) ?? files.tidy(printed)).trim();
    if (
      tally.finished &&
      tally.failures.length === 0 &&
      !job.options.shard &&
      !job.options.changed_only &&
      !step?.shared
    )
      noteUnreached(job, tally, files);
    const diagnosis = launch.diagnose?.(output);
    const fault = !tally.finished && !diagnosis && ownFaultIn(printed);
    if (fault) tally.add({ type: "fault", message: fault });
    const facts = tally.facts(ending, launch.exitMeaning(ending.exitCode ?? -1));
    // A failure that is now skipped, as behind an `.only`, has not been rerun.
    if (drive.lenient) facts.outcomes -= tally.counts.skipped;
    const status = decideStatus({ ...facts, fatal: facts.fatal || (tally.missing.length > 0 && !drive.lenient) });
    const message = explain({
      runner: runner.name,
      status,
      ending,
      tally,
      output,
      stacks: stacks
        .map((stack) => projectFrames(stack.map((frame) => files.locate(frame))))
        .filter((stack) => stack.length > 0),
      diagnosis,
      lateFailure: late?.ending && late.message,
      timeoutSeconds: drive.timeoutSeconds,
    });
    const result = finish(
      status,
      [message, (status === "passed" || status === "no_tests") && passedOver(job, tally, files)]
        .filter(Boolean)
        .join("\n") || undefined,
      ending.exitCode,
      output,
    );
    const measured = tally.finished && !ending.stoppedFor ? await launch.measured?.() : undefined;
    if (measured) result.run.measured = [measured];
    launch.after?.(result.run);
    return { ...result, hints: launch.unlessGreen ?? result.hints };
  }).catch((error) => {
    // One suite that cannot start does not take the results of the others with it.
    if (error instanceof Refusal)
      return finish(performance.now() < drive.limits.deadline ? "error" : "timeout", files.tidy(error.message));
    throw error;
  });
}

interface Ran {
  launch: Launch;
  observed: Observed;
  /** A standby gave up, which says nothing about the tests. */
  isVoid: boolean;
  late?: LateFailure;
}

async function runJob(runner: Runner, job: Job, tally: Tally, onTick: () => void): Promise<Ran> {
  let ran: Ran | undefined;
  try {
    const launch = await runner.prepare(job);
    if (job.workspace.original) launch.command.env = withoutRepository(launch.command.env);
    const observed = await observe(launch, job, tally, onTick);
    const isVoid = Boolean(launch.started) && !observed.ending.stoppedFor && (tally.stale || tally.isSilent);
    ran = { launch, observed, isVoid };
    return ran;
  } finally {
    // Where no test ran, a teardown that follows only a success has to run all the same.
    const exitCode = !ran || ran.isVoid || job.listing ? 0 : (ran.observed.ending.exitCode ?? 1);
    for (const finish of job.afterwards) {
      const late = await finish(exitCode);
      if (ran) ran.late ??= late;
    }
  }
}

async function observe(launch: Launch, job: Job, tally: Tally, onTick: () => void): Promise<Observed> {
  const events = new EventFile<RunEvent>(job.events);
  const output = new OutputFile(job.output);
  const takeEvents = (): void => {
    for (const raw of events.read()) for (const event of launch.translate?.(raw) ?? [raw]) tally.add(event);
  };
  try {
    let atStop: Omit<Observed, "ending"> | undefined;
    const ending = await supervise(launch.command, {
      ...job.limits,
      started: launch.started,
      stdout: output.descriptor,
      stderr: output.descriptor,
      onTick() {
        takeEvents();
        output.trim();
        onTick();
      },
      // What the runner says while it is being stopped is an effect of the stop, and is not read.
      async beforeStop(tree, why) {
        takeEvents();
        const printed = output.end();
        atStop = { output: printed, stacks: why === "timeout" ? ((await launch.stuckStacks?.(tree)) ?? []) : [] };
      },
    });
    if (!atStop) takeEvents();
    for (const event of launch.flush?.() ?? []) tally.add(event);
    if (atStop) return { ending, ...atStop };
    if (events.damaged > 0)
      tally.add({ type: "fatal", message: "Some results were lost: Assay's event file was damaged." });
    const printed = output.end();
    return { ending, output: printed, stacks: launch.crashStacks?.(printed) ?? [] };
  } finally {
    events.close();
    output.close();
  }
}
