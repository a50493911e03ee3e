// Starts watching for `inspect`, and tells what is seen in one test from what is seen in another.
import { openChannel } from "../../protocol/channel.ts";
import type { TestRef } from "../../protocol/events.ts";
import type { InspectSettings, Seen } from "../../protocol/inspect.ts";
import type { Inspector } from "../shared/inspecting.ts";
import { Debugger } from "./debugger.ts";
import { environments, proxies } from "./printing.ts";
import { followThreads, tellNewThreads } from "./threads.ts";

export type Report = (seen: Seen) => void;

export interface Watcher {
  /** Called as a test begins or ends, with the one that is running from then on. */
  restart(test: TestRef | undefined): void;
}

export function startInspector(
  events: string,
  inspect: InspectSettings,
  watch: (debug: Debugger, report: Report) => Watcher,
): Inspector {
  const send = openChannel(events);
  /** A subtest runs inside its parent. */
  let running: TestRef[] = [];
  let hasFailed = false;
  const debug = new Debugger((error) => {
    if (!hasFailed)
      send({
        type: "fault",
        message: String(Object(error).stack ?? error)
          .split("\n", 3)
          .join("\n"),
      });
    hasFailed = true;
  });
  proxies.targetOf = (proxy) => debug.slotsOf(proxy, "[[Target]]")[0];
  const watcher = watch(debug, (seen) => send({ type: "seen", test: running.at(-1), ...seen }));
  const become = debug.guarded((tests: TestRef[]) => {
    watcher.restart(tests.at(-1));
    running = tests;
    tellNewThreads({ events, inspect, test: tests.at(-1) });
  });
  const others = (test: TestRef): TestRef[] => running.filter(({ key }) => key !== test.key);
  tellNewThreads({ events, inspect });
  followThreads();
  process.once("exit", () => become([]));
  return {
    reach(global) {
      debug.reach(global);
      environments.add(Object(Object(global).process?.env));
    },
    begin: (test) => become([...others(test), test]),
    end: (test) => others(test).length < running.length && become(others(test)),
  };
}
