// Runs in each Vitest worker, through a setup file. The main process hears of tests late, and never if one spins.
import { openChannel } from "../shared/channel.ts";
import { Selection } from "../shared/selection.ts";
import { readSettings } from "../shared/settings.ts";
import type { RecordEvent } from "../shared/uses.ts";
import { hasTags, refOf, resultOf, type Task, titlesOf, type VitestEvent, type VitestExtra } from "./tasks.ts";
import { traceWorker, type WorkerState } from "./uses.ts";

interface Hooks {
  beforeLoad?(state: WorkerState): void;
  beforeFile(file: Task): void;
  beforeTest(test: Task): void;
}

let hooks: Hooks | undefined;

export function hooksFor(settingsPath: string): Hooks {
  hooks ??= createHooks(settingsPath);
  return hooks;
}

function createHooks(settingsPath: string): Hooks {
  const settings = readSettings<VitestExtra>(settingsPath);
  const send = openChannel<VitestEvent | RecordEvent>(settings.events);
  const selection = new Selection(settings);
  const started = new Set<Task>();
  let failures = 0;

  /** Vitest's name pattern spans all files, so exact names are applied here. Returns whether anything in `task` runs. */
  function skipUnwanted(task: Task): boolean {
    const wanted = task.tasks
      ? task.tasks.map(skipUnwanted).includes(true)
      : selection.keepsTest(task.file.filepath, titlesOf(task)) && hasTags(task, settings.extra.tags);
    if (!wanted && task !== task.file) task.mode = "skip";
    return wanted;
  }

  return {
    beforeLoad: settings.record && traceWorker(send),
    beforeFile(file) {
      if (settings.extra.tags || Object.keys(settings.names).length > 0) skipUnwanted(file);
    },
    beforeTest(test) {
      // A test's result is final only once its own hooks are over.
      for (const earlier of started) {
        const result = earlier === test ? undefined : resultOf(earlier);
        if (!result) continue;
        started.delete(earlier);
        if (result.outcome === "failed") failures++;
        send({ type: "provisional", result });
      }
      // Vitest's own count for `bail` lags behind quick tests.
      if (failures >= Number(settings.extra.options.bail)) test.context.skip();
      started.add(test);
      send({ type: "start", ...refOf(test) });
    },
  };
}
