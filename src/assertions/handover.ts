import type { Judged } from "../model/assertion-results.ts";
import type { Workbench } from "./workbench.ts";

/** A server must have been seen to take this many times as long to start as to end. */
const MARGIN = 5;

/**
 * Lets one server end while the next starts, where the first is gone long before the second is up. That needs the same
 * server, with a fixture of its own to keep its state in. Otherwise the next one waits.
 */
export class Handover {
  private ending: Promise<void> = Promise.resolve();
  private last?: Workbench;
  private endsQuickly = false;
  private hasClashed = false;

  /** Runs an assertion on `bench`, whose server may have to be started. */
  async run(bench: Workbench, judge: () => Promise<Judged>): Promise<Judged> {
    const isSame = JSON.stringify(bench.server) === JSON.stringify(this.last?.server);
    if (isSame && this.endsQuickly && bench.hasOwnFixture && !this.hasClashed) {
      const result = await judge();
      if (result.status !== "FAIL" || bench.startMs !== undefined) return result;
      // It did not start, perhaps for a lock that the last one still held. No request was made.
      this.hasClashed = true;
      await bench.close();
    }
    await this.ending;
    if (!isSame) this.endsQuickly = false;
    return judge();
  }

  /** Begins to close `bench`. */
  async close(bench: Workbench): Promise<void> {
    await this.ending;
    const { startMs } = bench;
    const began = performance.now();
    this.last = bench;
    this.ending = bench.close().then(() => {
      if (startMs !== undefined) this.endsQuickly = (performance.now() - began) * MARGIN < startMs;
    });
  }

  async finish(): Promise<void> {
    await this.ending;
  }
}
