// One start of a suite's runner. Every runner goes through here.

import { rmSync } from "node:fs";
import type { RunEvent } from "../../protocol/events.ts";
import { Refusal } from "../model/refusal.ts";
import { cleanUp, type Job } from "../runners/job.ts";
import type { Decoder, Launch, Standby } from "../runners/runner.ts";
import { EventFile } from "../system/event-file.ts";
import { OutputFile } from "../system/output-file.ts";
import { withScratch } from "../system/scratch.ts";
import { type Command, type StartedTree, supervise } from "../system/supervisor.ts";
import { asCalled } from "./outer-script.ts";
import { filesOf, leftBehindIn, withSettings } from "./reporter-settings.ts";
import { type Observed, Results } from "./results.ts";
import type { AnyRunner, Execution, Suite, SuiteRun } from "./suite.ts";
import { RunTracing } from "./tracing.ts";

const MOST_NARROW_ROUNDS = 3;
/** A reporter that has asked which tests to leave out does nothing until it is answered. */
const QUESTION_TICK_MS = 2;

export async function runAttempt(suite: Suite, execution: Execution): Promise<SuiteRun> {
  const { runner, folder, targets, except, step } = suite;
  const { options, listing, outer } = execution;
  const started = performance.now();
  try {
    const interpreter = await runner.language.interpreter({ ...execution, folder }, options.interpreter);
    const mayStandBy = Boolean(execution.standbys && runner.standby) && !listing && !options.coverage;
    const scope = { folder, targets, except, step: step && asCalled(step, outer) };
    return await withScratch((scratch) => {
      const job = { ...execution, ...scope, interpreter, scratch, mayStandBy, cleanUps: [] };
      return runJob(runner, job, () => new Results(suite, execution, started));
    });
  } catch (error) {
    // One suite that cannot start does not take the results of the others with it.
    if (error instanceof Refusal) return new Results(suite, execution, started).refused(error);
    throw error;
  }
}

async function runJob(runner: AnyRunner, job: Job & Execution, newResults: () => Results): Promise<SuiteRun> {
  // Where no test ran, a teardown that follows only a success has to run all the same.
  let exitCode = 0;
  try {
    const launch = await runner.command(job);
    const standby = job.mayStandBy ? runner.standby?.(job, launch) : undefined;
    const { tracing, ...watched } = await runEnough(runner, job, { launch, standby, newResults });
    const { results, decoder, ending } = watched;
    const { tally } = results;
    const hasFailures = tally.finished && tally.failures.length > 0;
    if (!job.listing) exitCode = job.excusesFailures && hasFailures ? 0 : (ending.exitCode ?? 1);
    if (job.needsFloorVerdict && tally.finished && ending.exitCode !== 0 && launch.checkFloor)
      tally.add({ type: "floor", state: (await launch.checkFloor()) ? "met" : "missed" });
    const late = await cleanUp(job, exitCode);
    for (const event of [...tracing.events(), ...(launch.events ?? [])]) tally.add(event);

    const result = results.conclude({ ...watched, late }, decoder);
    const { run } = result;
    const isMeasured = job.options.coverage && tally.finished && !(late?.ending ?? ending).stoppedFor;
    const measured = isMeasured ? await runner.coverage?.(job, launch) : undefined;
    if (measured) run.measured = [measured];
    await tracing.save(run);
    // Once the reply is on its way.
    if (standby && run.status !== "error")
      setImmediate(() => job.standbys?.prepare(standby.command, standby.descriptor));
    return run.status === "passed" ? result : { ...result, hints: runner.language.hints?.(job) };
  } finally {
    await cleanUp(job, exitCode);
  }
}

interface Start {
  launch: Launch;
  standby?: Standby;
  newResults(): Results;
}

/** A run that leaves tests out may show that more are needed. It is then made again, so that all share one process. */
async function runEnough(
  runner: AnyRunner,
  job: Job & Execution,
  start: Start,
): Promise<Watched & { tracing: RunTracing }> {
  let everything: string | undefined;
  for (let round = 1, { standby } = start; ; round++, standby = undefined) {
    const trace = (): Promise<RunTracing> => RunTracing.start(job, runner, start.launch, everything);
    let tracing = await trace();
    let watched = await runOnce(runner, job, { ...start, standby }, tracing);
    // A standby that gives up says nothing about the tests.
    if (watched.wasWarm && !watched.ending.stoppedFor && watched.results.tally.gaveUp) {
      tracing = await trace();
      watched = await runOnce(runner, job, { ...start, standby: undefined }, tracing);
    }
    const wider = tracing.hasLeftOut && (await tracing.widen(watched.results.conclude(watched, watched.decoder).run));
    if (!wider) return { ...watched, tracing };
    everything = wider.everything ?? (round >= MOST_NARROW_ROUNDS ? "the tests kept needing others" : undefined);
  }
}

async function runOnce(runner: AnyRunner, job: Job & Execution, start: Start, tracing: RunTracing): Promise<Watched> {
  const { launch, standby, newResults } = start;
  if (tracing.skipsSuite) return observe(runner, job, newResults(), tracing);
  const command = withSettings(launch, job, tracing.settings);
  const { output, settings } = filesOf(job);
  const started =
    standby && job.standbys?.take(standby.command, { args: standby.args, settings, output }, standby.descriptor);
  return { ...(await observe(runner, job, newResults(), tracing, { command, started })), wasWarm: Boolean(started) };
}

interface Watched extends Observed {
  results: Results;
  decoder: Pick<Decoder, "readExit">;
  wasWarm?: boolean;
}

/** With no `process`, every test is unaffected and nothing starts. */
async function observe(
  runner: AnyRunner,
  job: Job & Execution,
  results: Results,
  tracing: RunTracing,
  process?: { command: Command; started?: StartedTree },
): Promise<Watched> {
  const decoder = runner.decoder(job);
  const add = (events: Iterable<RunEvent>): void => {
    for (const event of events) {
      for (const reader of [tracing, results.tally]) reader.add(event);
      job.onEvent?.(event);
    }
  };
  if (!process) {
    add([{ type: "end", reachedAll: true }]);
    return {
      results,
      decoder: { readExit: () => ({ meaning: "success", output: "" }) },
      ending: { exitCode: 0 },
      output: "",
    };
  }
  const paths = filesOf(job);
  // An earlier start may have written to them.
  if (!process.started)
    for (const path of [paths.events, paths.output, ...leftBehindIn(job)]) rmSync(path, { force: true });
  const events = new EventFile<unknown>(paths.events);
  const output = new OutputFile(paths.output);
  const takeEvents = (): void => {
    for (const event of events.read()) add(decoder.decode(event));
  };
  try {
    let atStop: Omit<Observed, "ending"> | undefined;
    const ending = await supervise(process.command, {
      ...{ ...job.limits, started: process.started, stdout: output.descriptor, stderr: output.descriptor },
      quickTick: { everyMs: QUESTION_TICK_MS, whileTrue: () => tracing.expectsQuestion, run: takeEvents },
      onTick() {
        takeEvents();
        output.trim();
        job.onProgress?.({ ...results.tally.progress, soFar: () => results.soFar() });
      },
      // What the runner says while it is being stopped is an effect of the stop, and is not read.
      async beforeStop(processes, why) {
        takeEvents();
        const printed = output.end();
        const stacks = why === "timeout" && (await runner.language.stacksOf?.(processes, job.scratch));
        atStop = { output: printed, stacks: stacks || [] };
      },
    });
    if (!atStop) takeEvents();
    add(decoder.flush());
    if (!atStop && events.damaged > 0)
      add([{ type: "fatal", message: "Some results were lost: Assay's event file was damaged." }]);
    // To the runner, a run whose tests are all unaffected has none.
    if (tracing.hasLeftOut && decoder.readExit(ending.exitCode, "").meaning === "no_tests") ending.exitCode = 0;
    return { results, decoder, ending, ...(atStop ?? { output: output.end() }) };
  } finally {
    events.close();
    output.close();
  }
}
