import type { TestRef } from "../../protocol/events.ts";

export interface ProjectConfig {
  /** `name` before Jest 28. */
  id?: string;
  name?: string;
  displayName?: { name: string };
}

export interface GlobalConfig {
  randomize?: boolean;
  seed?: number;
  collectCoverage?: boolean;
  coverageProvider?: string;
  reporters?: [string, unknown][];
  /** The settings' path. Jest hands this config to its workers, and leaves it out of the transform cache's key. */
  assaySettings?: string;
}

/** Marks a file's result whose tests were reported as they ran. */
export const REPORTED = "assayReported";

export const idOf = (config: ProjectConfig): string | undefined => config.id ?? config.name;

export const unitOf = (file: string, config: ProjectConfig): string => `${idOf(config)} ${file}`;

export const fileRef = (file: string, config: ProjectConfig): TestRef => ({ file, project: config.displayName?.name });
