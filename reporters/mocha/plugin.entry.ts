// Loaded by `--require` into Mocha and its workers. It joins the run, since Mocha has room for only one reporter.
import { openChannel } from "../../protocol/channel.ts";
import type { MochaExtra } from "../../protocol/mocha.ts";
import { readSettings, takeSettings } from "../../protocol/settings.ts";
import { inspectorFor } from "../shared/inspecting.ts";
import { exitIfHeldOpen } from "../shared/open-handles.ts";
import { problemOf } from "../shared/problem.ts";
import { extendSpec, loadEach, narrowFiles } from "./files.ts";
import { Observer, observeWorkers } from "./observer.ts";
import { sliceOf } from "./shard.ts";
import type { Mocha, MochaModule, MochaSettings, Runner } from "./types.ts";
import { leaveOutIfUnaffected, traceUses } from "./uses.ts";

const MOCHA = /[\\/]lib[\\/]mocha\.c?js$/;

const library: MochaModule = Object.values(require.cache).find((each) => MOCHA.test(each?.filename ?? ""))?.exports;
let unclaimed = takeSettings<MochaExtra>();
let joined: { settings: MochaSettings; send: ReturnType<typeof openChannel> } | undefined;
if (unclaimed?.record) traceUses(unclaimed);
if (unclaimed) inspectorFor(unclaimed);

// The constructor calls `ui`. The first instance is the command line's; any that a test makes is left alone.
const { ui } = library.prototype;
library.prototype.ui = function (name) {
  if (unclaimed) {
    this.options.assaySettings = unclaimed.path;
    extendSpec(this, unclaimed);
    unclaimed = undefined;
  }
  const path = this.options.assaySettings;
  if (path && !Object.hasOwn(this, "run")) join(this, path);
  return ui.call(this, name);
};

function join(mocha: Mocha, settingsPath: string): void {
  if (!joined) {
    const settings = readSettings<MochaExtra>(settingsPath);
    joined = { settings, send: openChannel(settings.events) };
    if (settings.record) traceUses(settings);
    inspectorFor(settings);
  }
  const { settings, send } = joined;
  const { loadFilesAsync, run, runGlobalSetup } = mocha;
  let narrowed = false;
  let inShard = (_file: string): boolean => true;
  const narrowOnce = (): void => {
    // `isWorker` is not yet set when the constructor joins.
    if (narrowed || mocha.isWorker) return;
    narrowed = true;
    narrowFiles(mocha, settings);
    if (settings.extra.shard) inShard = sliceOf(mocha.files, settings.extra.shard);
    // In one process the other shards' files still load, because a root hook in any file serves them all.
    if (mocha.options.parallel) mocha.files = mocha.files.filter(inShard);
  };

  mocha.loadFilesAsync = (...args) => {
    narrowOnce();
    return loadEach(mocha, () => loadFilesAsync.apply(mocha, args), settings, send);
  };

  mocha.runGlobalSetup = (...args) =>
    runGlobalSetup.apply(mocha, args).catch((error) => {
      send({ type: "fatal", message: "Global setup failed", problem: problemOf(error) });
      throw error;
    });

  mocha.run = (done) => {
    narrowOnce();
    leaveOutIfUnaffected(mocha, settings);
    if (settings.listing) {
      mocha._reporter = class {};
      Object.assign(mocha.options, { enableGlobalSetup: false, enableGlobalTeardown: false, failZero: false });
    }
    const runner: Runner = run.call(mocha, (failures) => {
      if (!mocha.isWorker && failures > 0) exitIfHeldOpen("mocha", send);
      if (mocha.options.failZero && runner.total === 0) send({ type: "empty" });
      done?.(failures);
    });
    if (runner.isParallelMode()) observeWorkers(runner, library, send);
    else new Observer(mocha, runner, library, settings, send, inShard).listen();
    // In parallel, a file that Mocha bails before is never loaded, so its tests are in no count.
    const end = (): void => send({ type: "end", reachedAll: !mocha.options.bail || runner.failures === 0 });
    if (!mocha.isWorker) runner.prependListener("end", end);
    return runner;
  };
}
