// A unit is something that a test can depend on: its kind, then its parts. The Python reporters spell them alike.

/** The units that one owner reached. Owners that reached the same may share a list, so it is never altered. */
export type Uses = readonly string[];

/** The runner and its plugins, outside any test. Every test depends on it. */
export const SESSION = "session";
/** Owns the descriptions that an installed library has read, and may remember. No test depends on it. */
export const LIBRARIES = "libraries";
/** Every file of the project, for code that started a process. */
export const ANY_FILE = "any";
/** Every file but prose and those of the other language, for a run whose tests cannot be told apart. */
export const OWN_FILES = "own files";
/** Every source file that nothing was seen to load. */
export const UNUSED_SOURCES = "unused sources";
/** Every name of the project, for code that looks names up in modules that it does not spell out. */
export const ANY_NAME = "*";
/** Which modules are loaded. */
export const LOADED = "<loaded>";
/** The variables, working folder and search path, as a name that tests can alter. */
const PROCESS = "\0process";

export const unit = {
  read: (path: string): string => `read\0${path}`,
  list: (folder: string): string => `list\0${folder}`,
  stat: (path: string): string => `stat\0${path}`,
  function: (file: string, key: string): string => `function\0${file}\0${key}`,
  statement: (file: string, hash: string): string => `statement\0${file}\0${hash}`,
  /** What loading it does. */
  module: (file: string): string => `module\0${file}`,
  /** What a name stands for, when it is called or looked into. */
  value: (file: string, name: string): string => `value\0${file}\0${name}`,
  /** Its value, and also what only describes it, such as its docstring. */
  name: (file: string, name: string): string => `name\0${file}\0${name}`,
  /** The docstring and annotations of a function or class, by its qualified name, or of a module, by its file. */
  description: (name: string): string => `description\0\0${name}`,
  /** An object within a name's value, which a test is given as a parameter. */
  part: (file: string, name: string): string => `part\0${file}\0${name}`,
  /** A name that stands for a module, one of whose names has changed. */
  holder: (file: string, name: string): string => `holder\0${file}\0${name}`,
  /** Every name of a module. */
  members: (file: string): string => `members\0${file}`,
  /** The modules that import something as `.name`. */
  imports: (name: string): string => `imports\0${name}`,
  /** Which tests a file has. */
  collect: (file: string): string => `collect\0${file}`,
  /** In JavaScript a whole file is one test, with no name. */
  test: (file: string, name = ""): string => `test\0${file}\0${name}`,
};

/** For code that read a description, where the tracer could not tell whose. */
export const SOME_DESCRIPTION = unit.description("");

/** Its kind, its file and the rest. */
export const partsOf = (given: string): string[] => given.split("\0");
export const fileOf = (given: string): string => partsOf(given)[1] ?? "";

export const union = (one: Uses = [], other: Uses = []): Uses =>
  one === other || other.length === 0 ? one : [...new Set([...one, ...other])];

/** A name that tests share is `FILE\0NAME`. Any other kind of state has no file, and then its unit. */
export const unitOfState = (name: string): string =>
  name === PROCESS ? SESSION : name.startsWith("\0") ? name.slice(1) : `value\0${name}`;

export function describeState(name: string, shown: (path: string) => string): string {
  const [file, own = "", rest = ""] = partsOf(name);
  if (file) return `${own} in ${shown(file)}`;
  if (name === PROCESS) return "the environment or the working folder";
  return own === "read" ? shown(rest) : `the fixture ${rest.split(" ")[0]}`;
}
