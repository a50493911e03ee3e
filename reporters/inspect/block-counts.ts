// V8's own count of how often a position was reached. A breakpoint takes a thousand times as long.
import type { Profiler } from "node:inspector";
import type { Debugger } from "./debugger.ts";

export interface Counted {
  scriptId: string;
  offset: () => number;
  count: number;
}

export class BlockCounts {
  readonly watched: Counted[] = [];

  /** It must come before the scripts are compiled. */
  constructor(private readonly debug: Debugger) {
    debug.post("Profiler.enable");
    debug.post("Profiler.startPreciseCoverage", { callCount: true, detailed: true });
  }

  /** Reading sets all of V8's counters back, so every position is brought up to date. */
  update(): void {
    const scripts = this.debug.post<Profiler.TakePreciseCoverageReturnType>("Profiler.takePreciseCoverage")?.result;
    for (const each of this.watched) {
      const offset = each.offset();
      const ranges = scripts
        ?.find(({ scriptId }) => scriptId === each.scriptId)
        ?.functions.flatMap((one) => one.ranges);
      // Inner ranges follow those around them.
      each.count +=
        ranges?.findLast(({ startOffset, endOffset }) => startOffset <= offset && offset < endOffset)?.count ?? 0;
    }
  }
}
