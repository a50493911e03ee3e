import { setTimeout as sleep } from "node:timers/promises";
import { runSuite } from "../../assertions/run-suite.ts";
import { FilePoller } from "../../assertions/watch/file-poller.ts";
import { messageOf, Refusal } from "../../model/refusal.ts";
import { attempt, statOf } from "../../system/files.ts";
import { surviveHangUp } from "../terminal.ts";
import { type Reply, WatchLoop } from "../watch/loop.ts";
import { BadFlag, type Flags } from "./flags.ts";
import { Screen, shown } from "./watch-screen.ts";
import { foundTargets, namedTargets, type Watched } from "./watch-targets.ts";

const DEFAULT_INTERVAL_MS = 250;
/** A large tree is polled less often, so that polling takes a small share of one core. */
const PAUSE_PER_POLL = 20;

export async function watch(flags: Flags, shutdown: AbortSignal): Promise<void> {
  const suite = flags.needed("suite");
  const interval = flags.milliseconds("interval");
  if (interval !== undefined && interval <= 0) throw new BadFlag("--interval must be more than 0");
  const missing = flags.list("watch").find((path) => !statOf(path));
  if (missing) throw new Refusal(`--watch names ${missing}, which does not exist`);
  const ending = new AbortController();
  const signal = AbortSignal.any([shutdown, ending.signal]);
  const options = flags.runOptions(signal);
  // The reader has left, or the terminal is closed.
  process.stdout.on("error", () => ending.abort());
  surviveHangUp();

  const named = (): Watched[] => namedTargets(suite, options.fixture, flags.list("watch"));
  const poller = new FilePoller();
  poller.poll(named());
  function poll(targets?: Watched[]): void {
    const changes = poller.poll(targets).map(({ path, kind }) => ({ name: shown(path), kind }));
    if (changes.length > 0) loop.onChanges(changes);
  }

  const screen = new Screen();
  let found: Watched[] = [];
  async function verify(_full: boolean, signal: AbortSignal): Promise<Reply> {
    const cases = attempt(() => flags.cases());
    // While the suite cannot be read, its servers are taken to be the same.
    if (cases?.some(({ assertion }) => assertion)) found = await foundTargets(cases, { ...options, signal });
    const targets = [...named(), ...found];
    poll(targets);
    screen.showTargets(targets);
    try {
      return screen.reportOn(await runSuite(cases ?? flags.cases(), { ...options, signal }));
    } catch (error) {
      return { data: { status: "error" }, text: `error: ${messageOf(error)}` };
    }
  }
  const loop = new WatchLoop({ verify, settle: async () => poll(), show: (state) => screen.show(state) });

  async function keepPolling(): Promise<void> {
    for (let took = 0; ; ) {
      await sleep(interval ?? Math.max(DEFAULT_INTERVAL_MS, took * PAUSE_PER_POLL), null, { signal }).catch(() => {});
      if (signal.aborted) return;
      const started = performance.now();
      poll();
      took = performance.now() - started;
    }
  }
  await Promise.all([loop.run(signal), keepPolling()]).finally(() => ending.abort());
}
