// For `mutate`: ts-jest checks types in every run, which takes longer than most tests do.

import { openChannel } from "../../protocol/channel.ts";
import { type MutatingSettings, type ProbeLine, TYPES_SKIPPED } from "../../protocol/mutants.ts";

const TS_JEST = /[\\/]ts-jest[\\/]/;

export interface Transforming {
  transform?: [files: string, transformer: string, options?: object][];
}

export function transpilingOnly(config: Transforming, { log }: MutatingSettings): Transforming {
  if (!config.transform?.some(([, transformer]) => TS_JEST.test(transformer))) return config;
  openChannel<ProbeLine>(log)(["hit", "", TYPES_SKIPPED]);
  const transform = config.transform.map(([files, transformer, options]): [string, string, object | undefined] => [
    files,
    transformer,
    TS_JEST.test(transformer) ? { ...options, isolatedModules: true, diagnostics: false } : options,
  ]);
  return Object.freeze({ ...config, transform });
}
