import type { Finding } from "../model/findings.ts";
import type { Folder } from "../project/folder.ts";
import type { Captured } from "../system/capture.ts";
import type { Env } from "../system/environment.ts";
import type { Place } from "../trees/tree.ts";

export const CHECK_KINDS = ["lint", "format", "types"] as const;
export type CheckKind = (typeof CHECK_KINDS)[number];

export const PYTHON_FILES = /\.(pyi?|ipynb)$/;
export const SCRIPT_FILES = /\.([cm]?[jt]sx?|vue|svelte|astro)$/;

export interface CheckJob extends Place {
  /** Paths from the working folder, each safe on a command line. Empty for the whole package. */
  paths: string[];
  /** The paths came from a glob or from git, so the project's excludes apply to them. */
  keepExcludes: boolean;
  /** Files named outright, which a checker that takes no paths has to refuse unless its config covers them. */
  mustCover?: string[];
}

export interface Program {
  /** Where it was found. */
  source: string;
  /** The project's interpreter, for a checker of Python. */
  python?: string;
  run(args: string[], env?: Env): Promise<Captured>;
}

export interface Report extends Pick<Captured, "exitCode" | "stderr"> {
  /** With paths from the working folder, or absolute. Absent if the checker's output could not be read. */
  findings?: Finding[];
  /** Something that the reply must say. */
  note?: string;
}

/** A linter, formatter or type checker. It must never write into the project. */
export interface Checker {
  /** What `--with` takes, and what a reply calls it. */
  name: string;
  tool: string;
  kind: CheckKind;
  /** The files that it reads. */
  files: RegExp;
  /**
   * Which paths it can be given; by default all. `named`: only paths named outright, because it ignores its excludes
   * for any file on its command line. `config`: none. For other paths, it checks the whole package.
   */
  takes?: "named" | "config";
  /** Its config covers no inner package that has one of its own. */
  perPackage?: boolean;
  /** The rules of the findings at which it stops, before it has looked at any type. */
  stopsAt?: RegExp;
  needsConfig?: boolean;
  isConfiguredIn(folder: Folder): boolean;
  /** Refuses, with the command that installs it, if it is missing. */
  program(place: Place): Program | Promise<Program>;
  check(program: Program, job: CheckJob): Promise<Report>;
}
