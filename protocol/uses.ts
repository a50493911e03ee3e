// What reporters say for the record. `src/impact` decides what follows from it. Paths are absolute.

/** Stands for all files, for code that started a process or a thread, whose reads cannot be seen. */
export const ANY_FILE = "*";

/**
 * A `module` is read in order to be loaded. A `served` one is read by a compiler on behalf of some test file, or
 * loaded from Vite's output. `stat` only asks whether a path is there.
 */
export type Use = "read" | "list" | "stat" | "written" | "module" | "served";

/** What JavaScript reporters say. A use without a test `file` is the runner's, on behalf of all. */
export type RecordEvent =
  | { type: "used"; file?: string; path: string; how: Use }
  /**
   * Which functions of the module at `path` were entered, as pairs of start and end offsets in the code that V8 ran.
   * That code is in the scratch folder under the name `script`; without one, it is the file itself.
   */
  | { type: "entered"; file?: string; path: string; script?: string; entered: number[]; idle: number[] }
  /** Types are checked as modules load. */
  | { type: "checksTypes" }
  /** The runner would have run this file, and left it out as unaffected. */
  | { type: "unaffectedFile"; file: string }
  /** No file can be left out while another runs. Unless all that they use `isSeen`, any edit concerns them. */
  | { type: "needsAllFiles"; reason: string; isSeen?: boolean };

export const COVERAGE_FLOOR = "the coverage floor needs every test";

/**
 * A mention is `name` for a name of the same file, and `.name` for an attribute, an import or a string. `&` before it
 * means that it is taken as a value, and not only called or looked into. The others are:
 *
 * - `<members>`: every name of the file;
 * - `*`: every name of the project, or for an alias, of the module that it is `from`;
 * - `@.name`: every name of a module that is imported as `name`;
 * - `<modules>`: every name of a module that one of its variables names;
 * - `<attributes>`: any attribute;
 * - `<loaded>`: which modules are loaded;
 * - `>.name`: what loading a module of that name does;
 * - `./name`: a file that an import of that name may find.
 */
export interface Code {
  /** Of its syntax, without positions and comments. */
  hash: string;
  mentions: string[];
}

/** From first to last: lines in Python, and offsets in JavaScript. */
export type Span = [number, number];

export interface FunctionOutline extends Code {
  /** Its dotted name, and which of that name it is: `Till.tax#1`. */
  key: string;
  span: Span;
  /** The line on which its body begins. */
  body?: number;
}

/** Of a module or a class, without the bodies of its functions. */
export interface Statement extends Code {
  /** A hash of what only describes it, such as a docstring and annotations. */
  description?: string;
  /** `Till.tax` in a class. A JavaScript export is `.name`. */
  binds: string[];
  span?: Span;
  /**
   * An `effect` does more than bind names, and an `alias` only passes another name on. A `decorated` function may be
   * kept by its decorator, and a `conditional` one stands in an `if` or a `try`.
   */
  kind?: "effect" | "alias" | "decorated" | "conditional";
  /** The specifier of the JavaScript module that it loads. */
  loads?: string;
  /** The specifier of the JavaScript module in which an alias finds its name. */
  from?: string;
  /** The submodules that `import a.b` sets on their packages, where any other module finds them. */
  attaches?: string[];
  /** It exports all that this module does. */
  passesOn?: boolean;
}

export interface Outline {
  functions: FunctionOutline[];
  statements: Statement[];
  /** For each declaration, a hash of all that a type checker sees of it from another file. */
  types?: string[];
  /** It has an `export default`, so a default import does not stand for all its exports, as it does from CommonJS. */
  hasDefault?: boolean;
}

/**
 * By file, each global and class attribute after import: its kind and hash, then the project's functions, classes
 * (`FILE\0NAME`) and modules (`FILE`) that it holds. The kinds are `v`alue, `f`unction, `b`are function that nothing
 * in the project keeps, `?` for a value that could not all be seen, and `~` for one that was partly passed over. The file "" has `process`, `hooks` and `plugins`.
 */
export type Names = Record<string, Record<string, string[]>>;

/** By `FILE\0NAME`, the names in test files whose values have some of the same objects. */
export type Aliases = Record<string, string[]>;

/** What each owner reached. An owner is the session, a test, a shared fixture or a file's collection. */
export interface Reach {
  /** By key: its file, its first line, and whether it has a name. */
  code: Record<number, [string, number, boolean]>;
  /** Keys of code, and other units as `src/impact/units.ts` spells them. */
  sets: (number | string)[][];
  owners: Record<string, number>;
  /** By file, pairs of a top-level line that ran and its set. */
  lines: Record<string, number[]>;
}

interface Findings {
  /** Null for a file that is gone or does not compile. */
  outlines: Record<string, Outline | null>;
  reach: Reach;
}

/** The file in the scratch folder in which a reporter waits for the answer to a question. */
export const answerFile = (question: number): string => `answer-${question}`;

/** What Python reporters say. With xdist, every worker says it. */
export type TraceEvent =
  /** Every test file is imported. The answer lists those whose tests need not be collected. */
  | ({
      type: "imported";
      question: number;
      names: Names;
      aliases: Aliases;
      byModule: boolean;
      testFiles: string[];
    } & Findings)
  /** Each test's file, name, and a hash of its marks, parameters and fixtures. The answer lists those to leave out. */
  | { type: "collected"; question: number; files: string[]; tests: [string, string, string][] }
  | ({
      type: "reached";
      /** False if a test turned the tracing off. */
      isWhole: boolean;
      written: string[];
      /** In order: the tests that may have altered a name, that name, and its new hash. `?` begins an opaque one. */
      writes: [string[], string, string][];
      /** By name, what the values that were written hold, as in `Names`. */
      holds: Record<string, string[]>;
      /** Names and shared fixtures that tests may alter unseen. */
      hidden: string[];
      /** Tests that a plugin skipped. */
      undeclaredSkips?: string[];
    } & Findings)
  /** The run can neither use nor change the record. */
  | { type: "unrepeatable"; reason: string };
