// The project's coverage thresholds.
import type { RunEvent } from "../../protocol/events.ts";
import type { Settings } from "../../protocol/settings.ts";
import type { Vitest } from "./types.ts";

type Send = (event: RunEvent) => void;

export const hasFloor = ({ config: { coverage } }: Vitest): boolean =>
  Boolean(coverage?.enabled) && Object.keys(coverage?.thresholds ?? {}).length > 0;

export function prepareFloor(vitest: Vitest, { liftsFloor, needsFloorVerdict }: Settings, send: Send): void {
  if (!hasFloor(vitest)) return;
  const { coverage = {} } = vitest.config;
  send({ type: "floor", state: liftsFloor ? "lifted" : "applies" });
  // Emptied in place, because the coverage provider may already hold the object.
  if (liftsFloor) for (const key of Object.keys(coverage.thresholds ?? {})) delete Object(coverage.thresholds)[key];
  else if (needsFloorVerdict)
    for (const options of [coverage, vitest.coverageProvider?.options ?? {}]) options.reportOnFailure = true;
}

/** The check says nothing but sets the exit code, which a failed test has set already. */
export function watchFloor(vitest: Vitest, send: Send): void {
  const provider = vitest.coverageProvider;
  const check = provider?.checkThresholds;
  if (!provider || !check || !hasFloor(vitest)) return;
  provider.checkThresholds = (...args) => {
    const earlier = process.exitCode;
    process.exitCode = 0;
    try {
      const result = check.apply(provider, args);
      send({ type: "floor", state: process.exitCode ? "missed" : "met" });
      return result;
    } finally {
      process.exitCode ||= earlier;
    }
  };
}
