// One start of a suite's runner. Every runner goes through here.

import { rmSync } from "node:fs";
import type { RunEvent } from "../../protocol/events.ts";
import { Refusal } from "../model/refusal.ts";
import { cleanUp, type Job } from "../runners/job.ts";
import type { Decoder } from "../runners/runner.ts";
import { EventFile } from "../system/event-file.ts";
import { OutputFile } from "../system/output-file.ts";
import { withScratch } from "../system/scratch.ts";
import { type Command, type StartedTree, supervise } from "../system/supervisor.ts";
import { asCalled } from "./outer-script.ts";
import { filesOf, withSettings } from "./reporter-settings.ts";
import { type Observed, Results } from "./results.ts";
import type { AnyRunner, Execution, Suite, SuiteRun } from "./suite.ts";
import { RunTracing } from "./tracing.ts";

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
    const tracing = new RunTracing(job, runner, launch);
    const command = withSettings(launch, job, tracing.settings);
    const standby = job.mayStandBy ? runner.standby?.(job, launch) : undefined;
    const watch = (started?: StartedTree): Promise<Watched> =>
      observe(runner, job, newResults(), tracing, tracing.skipsSuite ? undefined : { command, started });

    const { output, settings } = filesOf(job);
    const warm =
      !tracing.skipsSuite && standby && job.standbys?.take(standby.command, { args: standby.args, settings, output });
    let watched = await watch(warm || undefined);
    // A standby that gives up says nothing about the tests.
    if (warm && !watched.ending.stoppedFor && watched.results.tally.gaveUp) watched = await watch();
    const { results, decoder, ending } = watched;
    const { tally } = results;
    if (!job.listing) exitCode = ending.exitCode ?? 1;
    if (job.needsFloorVerdict && tally.failures.length > 0 && tally.finished && launch.checkFloor)
      tally.add({ type: "floor", state: (await launch.checkFloor()) ? "met" : "missed" });
    const late = await cleanUp(job, exitCode);
    for (const event of [...tracing.events(), ...(launch.events ?? [])]) tally.add(event);

    const result = results.conclude({ ...watched, late }, decoder);
    const { run } = result;
    const isMeasured = job.options.coverage && tally.finished && !(late?.ending ?? ending).stoppedFor;
    const measured = isMeasured ? await runner.coverage?.(job, launch) : undefined;
    if (measured) run.measured = [measured];
    tracing.save(run);
    // Once the reply is on its way.
    if (standby && run.status !== "error")
      setImmediate(() => job.standbys?.prepare(standby.command, standby.descriptor));
    return run.status === "passed" ? result : { ...result, hints: runner.language.hints?.(job) };
  } finally {
    await cleanUp(job, exitCode);
  }
}

interface Watched extends Observed {
  results: Results;
  decoder: Decoder<unknown>;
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
    for (const event of events) for (const reader of [tracing, results.tally]) reader.add(event);
  };
  if (!process) {
    add([{ type: "end", reachedAll: true }]);
    return { results, decoder, ending: { exitCode: 0 }, output: "" };
  }
  const paths = filesOf(job);
  // A standby that gave up may have written to them.
  if (!process.started) for (const path of [paths.events, paths.output]) rmSync(path, { force: true });
  const events = new EventFile<unknown>(paths.events);
  const output = new OutputFile(paths.output);
  const takeEvents = (): void => {
    for (const event of events.read()) add(decoder.decode(event));
  };
  try {
    let atStop: Omit<Observed, "ending"> | undefined;
    const ending = await supervise(process.command, {
      ...{ ...job.limits, started: process.started, stdout: output.descriptor, stderr: output.descriptor },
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
    return { results, decoder, ending, ...(atStop ?? { output: output.end() }) };
  } finally {
    events.close();
    output.close();
  }
}
