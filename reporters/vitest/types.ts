// The parts of the main process of Vitest 2 to 5 that the reporter uses.
import type { SnapshotSummary } from "../shared/snapshots.ts";
import type { Task } from "./tasks.ts";

interface ViteServer {
  config: { configFileDependencies?: string[]; server: { fs: { allow: string[] } } };
}

/** Its server is `server` in Vitest 2, and `vite` since. */
interface Served {
  vite?: ViteServer;
  server?: ViteServer;
}

export const viteOf = (owner: Served): ViteServer | undefined => owner.vite ?? owner.server;

export interface Project extends Served {
  config: {
    setupFiles: string[];
    isolate?: boolean;
    poolOptions?: Record<string, { isolate?: boolean } | undefined>;
    bail?: number;
    browser?: { enabled?: boolean };
    typecheck?: { enabled?: boolean };
    sequence: { shuffle?: unknown };
  };
  globTestFiles(...args: unknown[]): Promise<string[] | Record<string, string[]>>;
}

/** An array in Vitest 2. */
export type Specification = { moduleId?: string; 1?: string };
interface Sequencer {
  sort(files: Specification[]): Promise<Specification[]>;
  shard(files: unknown[]): unknown;
}

export interface Vitest extends Served {
  projects: Project[];
  config: {
    testNamePattern?: RegExp;
    root: string;
    passWithNoTests?: boolean;
    shard?: unknown;
    sequence: { sequencer: new (...args: unknown[]) => Sequencer; seed?: number };
    bail?: number;
    coverage?: { enabled?: boolean; thresholds?: object; reportOnFailure?: boolean };
  };
  coverageProvider?: { options?: { reportOnFailure?: boolean }; checkThresholds?(...args: unknown[]): unknown } | null;
  state: { idMap: Map<string, Task>; getFiles(): Task[] };
  snapshot: { summary: SnapshotSummary };
}
