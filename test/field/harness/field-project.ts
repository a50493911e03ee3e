import type { Files } from "../../support/index.ts";
import type { Runner } from "./runners/runner.ts";

/** A shell command to run in the project's folder, or files to write there. */
export type Step = string | Files;

export interface Edit {
  file: string;
  from: string;
  to: string;
}

/** A project of the field suite: how to make it, how its people test it, and how to break it. */
export interface FieldProject {
  name: string;
  /** Whether `.ci/run` includes it. */
  ci?: boolean;
  /** Makes the project and installs what it needs. The result is cached until a step changes. */
  install: Step[];
  /** Written over each copy. */
  files?: Files;
  /** Globs of files that no copy gets: tests that are slow or reach the network. */
  without?: string[];
  runner: Runner;
  /** The project's own test command, ready to take the runner's arguments. */
  command: string[];
  /** What a person runs for a few tests, and in which folder, where `command` cannot be narrowed. */
  narrowed?: { command: string[]; folder?: string };
  /** The test to run alone, and arguments that both sides pass to the runner with it. */
  one: { id: string; args?: string[] };
  /** A change to the source that fails some tests and not others, whatever the clock or the random inputs. */
  edit: Edit;
}
