export interface ShardConfig {
  shard?: unknown;
  passWithNoTests?: boolean;
  sequence: { sequencer: new (...args: never[]) => object };
}

type Sequencer = new (...args: never[]) => { shard(files: unknown[]): unknown };

/**
 * Vitest refuses more shards than files, unless `passWithNoTests` is set. That would also excuse a file that has lost
 * its tests, so it holds only until the files are dealt out, which directly follows the check.
 */
export function allowEmptyShards(config: ShardConfig): void {
  if (!config.shard || config.passWithNoTests) return;
  config.passWithNoTests = true;
  config.sequence.sequencer = class extends (config.sequence.sequencer as Sequencer) {
    override shard(files: unknown[]): unknown {
      config.passWithNoTests = false;
      return super.shard(files);
    }
  };
}
