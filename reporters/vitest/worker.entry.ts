// Runs in each Vitest worker, through a setup file. The main process gets events late, and none during a busy loop.
import { openChannel } from "../../protocol/channel.ts";
import type { ProvisionalEvent } from "../../protocol/events.ts";
import { Selection } from "../../protocol/selection.ts";
import { readSettings, type Settings } from "../../protocol/settings.ts";
import type { RecordEvent } from "../../protocol/uses.ts";
import type { VitestExtra } from "../../protocol/vitest.ts";
import { inspectorFor } from "../shared/inspecting.ts";
import { containFaults } from "../shared/own-faults.ts";
import { refOf, resultOf, skipUnwanted, type Task } from "./tasks.ts";
import { traceWorker, type WorkerState } from "./uses.ts";

class Hooks {
  private readonly send: (event: ProvisionalEvent | RecordEvent) => void;
  private readonly selection: Selection;
  private readonly trace?: (state: WorkerState) => void;
  private readonly started = new Set<Task>();
  private failures = 0;

  constructor(private readonly settings: Settings<VitestExtra>) {
    this.send = openChannel(settings.events);
    this.selection = new Selection(settings);
    this.trace = settings.record && traceWorker(this.send, settings.scratch);
    containFaults(this, this.send);
  }

  beforeLoad(state: WorkerState, global: object): void {
    this.trace?.(state);
    inspectorFor(this.settings)?.reach(global);
    // Vitest 5 puts source maps in its scripts only for a debugger.
    if (this.settings.inspect) Object(Object(state.config).inspector).openInMainProcess = true;
  }

  beforeFile(file: Task): void {
    const { names, extra } = this.settings;
    if (extra.tags || Object.keys(names).length > 0) skipUnwanted(file, this.selection, extra.tags);
  }

  beforeTest(test: Task, onFinished: (then: () => void) => void): "run" | "skip" {
    // A test's result is final only once its own hooks are over.
    for (const earlier of this.started) {
      const result = earlier === test ? undefined : resultOf(earlier);
      if (!result) continue;
      this.started.delete(earlier);
      if (result.outcome === "failed") this.failures++;
      this.send({ type: "provisional", result });
    }
    // Vitest's own count for `bail` lags behind quick tests.
    if (this.failures >= Number(this.settings.extra.options.bail)) return "skip";
    this.started.add(test);
    this.send({ type: "start", ...refOf(test) });
    const inspector = inspectorFor(this.settings);
    if (inspector) {
      const ref = refOf(test);
      inspector.begin(ref);
      onFinished(() => inspector.end(ref));
    }
    return "run";
  }
}

let hooks: Hooks | undefined;

export function hooksFor(settingsPath: string): Hooks {
  hooks ??= new Hooks(readSettings(settingsPath));
  return hooks;
}
