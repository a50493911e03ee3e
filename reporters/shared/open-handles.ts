import type { RunEvent } from "../../protocol/events.ts";

// Bound now, because tests patch these.
const { setTimeout } = globalThis;
const exit = process.exit.bind(process);

const GRACE_MILLISECONDS = 3000;

/**
 * For a runner that has failed and has nothing left to do, its teardown and reports included. A failing test often
 * skips the line that closes its server, and waiting for the timeout would only delay the same failures.
 */
export function exitIfHeldOpen(runner: string, send: (event: RunEvent) => void): void {
  setTimeout(() => {
    send({ type: "note", message: `An open handle kept ${runner} alive after its failures, so it was ended.` });
    // The runner sets its own code as the process exits.
    exit(1);
  }, GRACE_MILLISECONDS).unref();
}
