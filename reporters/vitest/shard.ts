import type { Vitest } from "./types.ts";

/**
 * Vitest refuses more shards than files, unless `passWithNoTests` is set. That would also excuse a file that has lost
 * its tests, so it holds only until the files are dealt out, which directly follows the check.
 */
export function allowEmptyShards(config: Vitest["config"]): void {
  if (!config.shard || config.passWithNoTests) return;
  config.passWithNoTests = true;
  config.sequence.sequencer = class extends config.sequence.sequencer {
    override shard(files: unknown[]): unknown {
      config.passWithNoTests = false;
      return super.shard(files);
    }
  };
}
