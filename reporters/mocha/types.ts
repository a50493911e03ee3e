// The parts of Mocha 10 to 12 that the reporter uses.

import type { EventEmitter } from "node:events";
import type { MochaExtra } from "../../protocol/mocha.ts";
import type { Settings } from "../../protocol/settings.ts";

export type MochaSettings = Settings<MochaExtra>;

export interface Suite {
  file?: string;
  tests: Runnable[];
  suites: Suite[];
  titlePath(): string[];
}

/** A test, a hook, or the stand-in for an error outside both. */
export interface Runnable {
  type?: "test" | "hook";
  title: string;
  file?: string;
  parent?: Suite;
  duration?: number;
  ctx?: { currentTest?: Runnable };
  titlePath(): string[];
  fullTitle(): string;
  /** Gives the limit in milliseconds, or sets it. 0 is none. */
  timeout(ms?: number): number;
  retriedTest?(): Runnable | undefined;
}

export interface Runner extends EventEmitter {
  total: number;
  failures: number;
  _grep: RegExp;
  _invert?: boolean;
  abort(): void;
  isParallelMode(): boolean;
}

export interface Mocha {
  files: string[];
  suite: Suite;
  options: {
    spec?: string[];
    file?: string[];
    ui?: unknown;
    bail?: boolean;
    failZero?: boolean;
    parallel?: boolean;
    /** The settings' path. Mocha hands its options to its workers. */
    assaySettings?: string;
  };
  isWorker?: boolean;
  _reporter: unknown;
  ui(name: unknown): Mocha;
  loadFilesAsync(...args: unknown[]): Promise<void>;
  /** `done` follows the global teardown. A worker's gets its results instead of a count. */
  run(done?: (failures: number) => void): Runner;
  runGlobalSetup(...args: unknown[]): Promise<unknown>;
}

export interface MochaModule {
  prototype: Mocha;
  Runnable: abstract new () => Runnable;
  utils: { stringify(value: unknown): string };
}

export const testsIn = (suite: Suite): Runnable[] => [...suite.tests, ...suite.suites.flatMap(testsIn)];
