import { dirname, resolve } from "node:path";
import type { RunEvent } from "./events.ts";
import { realPathOf } from "./real-fs.ts";
import type { Settings } from "./settings.ts";
import type { RecordEvent } from "./uses.ts";

/** The part of an id after `file::`, from a test's suites and its own title. */
export const nameOf = (titles: readonly string[]): string => titles.join(" > ");

export function listed(file: string, titles: readonly string[], project?: string): RunEvent {
  return {
    type: "listed",
    file,
    project,
    name: nameOf(titles),
    suite: nameOf(titles.slice(0, -1)),
    leaf: titles.at(-1) ?? "",
  };
}

/** Which files and tests were asked for. Names and paths are compared as text. */
export class Selection {
  private readonly paths: Set<string>;
  private readonly except: Set<string>;
  private readonly names: Map<string, Set<string>>;
  private readonly realPaths = new Map<string, string>();
  private readonly unaffected: Set<string>;
  private readonly later: Set<string>;

  constructor({ paths, except, names, record }: Pick<Settings, "paths" | "except" | "names" | "record">) {
    this.unaffected = new Set(record?.unaffected);
    this.later = new Set(record?.later);
    this.paths = new Set(paths);
    this.except = new Set(except);
    this.names = new Map(Object.entries(names).map(([file, wanted]) => [file, new Set(wanted)]));
  }

  keepsFile(file: string): boolean {
    if (this.paths.size === 0 && this.except.size === 0) return true;
    for (let path = this.real(file); ; path = dirname(path)) {
      if (this.paths.has(path)) return true;
      if (this.except.has(path)) return false;
      if (dirname(path) === path) return this.paths.size === 0;
    }
  }

  /** Whether a file is left out as unaffected, which is then reported. */
  skipsUnaffected(file: string, send: (event: RecordEvent) => void): boolean {
    if (this.unaffected.size === 0 || !this.unaffected.has(this.real(file))) return false;
    send({ type: "unaffectedFile", file: this.real(file) });
    return true;
  }

  /** Whether a file is new, or failed last time. */
  comesFirst(file: string): boolean {
    return !this.later.has(this.real(file));
  }

  /** A suite's name selects every test in it. */
  keepsTest(file: string, titles: readonly string[]): boolean {
    const wanted = this.names.size > 0 && this.names.get(this.real(file));
    return !wanted || enclosingNames(titles).some((name) => wanted.has(name));
  }

  /** Events for the wanted names that none of a loaded file's `tests` has. */
  missingIn(file: string, tests: readonly (readonly string[])[]): RunEvent[] {
    const wanted = this.names.get(this.real(file));
    if (!wanted) return [];
    const present = new Set(tests.flatMap(enclosingNames));
    return [...wanted]
      .filter((name) => !present.has(name))
      .map((name) => {
        const similar = [...present].filter((other) => other.endsWith(` > ${name}`)).slice(0, 1);
        return { type: "missing", file, name, similar };
      });
  }

  private real(file: string): string {
    let real = this.realPaths.get(file);
    if (real === undefined) {
      try {
        real = realPathOf(file);
      } catch {
        real = resolve(file);
      }
      this.realPaths.set(file, real);
    }
    return real;
  }
}

const enclosingNames = (titles: readonly string[]): string[] =>
  titles.map((_, index) => nameOf(titles.slice(0, index + 1)));

/** A pattern that matches where all of the given ones do, so that a call's filter narrows the test script's. */
export function allOf(...patterns: unknown[]): string | undefined {
  const given = patterns.filter(Boolean).map(String);
  return given.length > 1 ? `^${given.map((pattern) => `(?=[\\s\\S]*(?:${pattern}))`).join("")}` : given[0];
}
