import type { Finding } from "../model/findings.ts";
import type { Folder } from "../project/folder.ts";
import type { Captured } from "../system/capture.ts";
import type { Env } from "../system/environment.ts";
import type { Place } from "../trees/tree.ts";

export const CHECK_KINDS = ["lint", "format", "types"] as const;
export type CheckKind = (typeof CHECK_KINDS)[number];

export const PYTHON_FILES = /\.(pyi?|ipynb)$/;
export const SCRIPT_FILES = /\.([cm]?[jt]sx?|vue|svelte|astro)$/;

/** A flag with its value. */
export type Flag = string[];

/** One way in which a project runs a checker. */
export interface CheckCommand {
  checker: Checker;
  /** What a reply calls it. */
  tool: string;
  /** The working folder. */
  folder: Folder;
  /** Where the project states it, such as `the lint script`. Absent if there is only a config. */
  source?: string;
  subcommand?: string;
  flags: Flag[];
  /** Files, folders and globs, as the checker gets them. */
  paths: string[];
  env?: Record<string, string>;
  hook?: Hook;
  /** The words that start the program, where a setting gives more than its name. */
  launcher?: string[];
  /** Only CI runs it, or a command that is not for checking, so a developer may lack its program. */
  isIncidental?: boolean;
  /** It comes from the `commands` setting. */
  isSetting?: boolean;
}

/** What pre-commit adds to a command. */
export interface Hook {
  /** Whether it would pass a file to the command. Absent if it passes none. */
  passes?(file: string): boolean;
  /** These name the environment that pre-commit installs for it. */
  repo: string;
  rev: string;
  dependencies: string[];
}

export interface CheckJob extends Place, Pick<CheckCommand, "subcommand" | "flags"> {
  /** Paths from the working folder, each safe on a command line. Empty for the whole package. */
  paths: string[];
  /**
   * Where the paths are from. `stated`: the project's own command. `named`: the caller, so excludes do not apply.
   * `found`: a glob or git, so they do.
   */
  origin: "stated" | "named" | "found";
  /** Files named outright, for a checker that takes no paths. */
  mustCover?: string[];
}

export interface Program {
  /** Where it was found. */
  source: string;
  /** How to start it from a shell in the working folder. */
  words: string[];
  /** Something that the reply must say of it. */
  note?: string;
  /** The project's interpreter, for a checker of Python. */
  python?: string;
  run(args: string[], more?: { env?: Env; input?: string; cwd?: string }): Promise<Captured>;
}

export interface Report extends Pick<Captured, "exitCode" | "stderr"> {
  /** With paths from the working folder, or absolute. Absent if it stopped before checking, or cannot be understood. */
  findings?: Finding[];
  /** Something that the reply must say. */
  note?: string;
  /** Why it left part of the project unchecked. */
  cutShort?: string;
  /** Those of `mustCover` that its config leaves out. */
  uncovered?: string[];
  /** Its config makes a warning fail the check. */
  failsOnWarnings?: boolean;
  /** Any exit code but 0 means findings. */
  isDecidedByExit?: boolean;
}

/** How to read a checker's command line. */
export interface Syntax {
  /** The words that choose this checker, where its program has several jobs. */
  subcommands?: RegExp;
  /** The flags whose value could be taken for a path to check. */
  valued?: RegExp;
  /** The flags that write, watch, cache or change the report. */
  dropped?: RegExp;
  /** With one of these flags, the command is not this check. */
  other?: RegExp;
}

/** A linter, formatter or type checker. It must never write into the project. */
export interface Checker {
  /** Its program. It is what `--with` takes. */
  name: string;
  tool: string;
  kind: CheckKind;
  /** The npm package that has its program, and whether a Python package has. */
  npm?: string;
  isPython?: boolean;
  /** Those of a command that Assay runs just as it is written. */
  ownArguments?: string[];
  syntax: Syntax;
  /** The files that it reads, and those that it reads if its config says so. */
  files: RegExp;
  mayRead?: RegExp;
  /** Whether it can be given a file of `mayRead` that its config does not cover. */
  skipsUncovered?(folder: Folder): boolean;
  /**
   * Which paths it can be given; by default all. `named`: only paths named outright, because it ignores its excludes
   * for any file on its command line. `config`: none. For other paths, it checks the whole package.
   */
  takes?: "named" | "config";
  /** Its config covers no inner package that has one of its own. */
  perPackage?: boolean;
  /** For a checker that takes no paths: whether one command checks all that another does. */
  includes?(outer: CheckCommand, inner: CheckCommand): boolean;
  /** The rules of the findings at which it stops, before it has looked at any type. */
  stopsAt?: RegExp;
  needsConfig?: boolean;
  /** Where the project runs this checker, a config for one of these tools does not make that one run too. */
  replaces?: string[];
  isConfiguredIn(folder: Folder): boolean;
  /** Whether a config asks for this job, where the project's commands run only the program's other one. */
  hasOwnConfig?(folder: Folder): boolean;
  check(program: Program, job: CheckJob): Promise<Report>;
  /** The arguments that apply its safe fixes, without paths. */
  fix?(flags: Flag[]): string[];
  /** The arguments with which a formatter prints the formatted form of its standard input. */
  printFormatted?(file: string, flags: Flag[]): string[];
}
