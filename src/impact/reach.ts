// What the record says of which tests reached some lines.

import { join } from "node:path";
import type { FunctionOutline } from "../../protocol/uses.ts";
import { joinId, splitId } from "../model/ids.ts";
import type { Folder } from "../project/folder.ts";
import type { Project } from "../project/project.ts";
import { newestFirst, readText, realPath, statOf } from "../system/files.ts";
import type { Knowledge } from "./knowledge.ts";
import { readRecord, type SuiteRecord } from "./record.ts";
import { changesBetween, takeSnapshot } from "./snapshot.ts";
import { ANY_FILE, partsOf, type Uses, unit } from "./units.ts";

/** Lines of a file as it is today. */
export interface Lines {
  path: string;
  first: number;
  last: number;
}

export interface Reach {
  /** It ran in the test itself; or it may have, as while a module loaded or in a shared fixture; or it did not. */
  by: "test" | "maybe" | "none";
  /** From 0 to 1: how much the tests that ran it are the ones that fail (the Ochiai score). */
  score: number;
}

/** Files are stamped by a clock that lags the system's. */
const CLOCK_LAG_MS = 50;

/** The newest first. */
function recordsSince(time: number, project: Project): SuiteRecord[] {
  const folder = project.cache.folder("records");
  return newestFirst(folder).flatMap(({ name, written }) => {
    const record = written >= time - CLOCK_LAG_MS ? readRecord(join(folder, name)) : "missing";
    return typeof record === "string" ? [] : record;
  });
}

export class RecordedReach {
  private readonly starts = new Map<string, number[]>();
  private readonly byOthers: Set<string>;
  private readonly counts = new Map<string, { failed: number; all: number }>();
  private readonly failed: number;

  private constructor(
    private readonly known: Knowledge,
    private readonly project: Project,
  ) {
    this.byOthers = new Set([...new Set(known.owners.values())].flat());
    const tests = [...known.tests.values()];
    this.failed = tests.filter(({ state }) => state === "failed").length;
    for (const { uses, state } of tests)
      for (const each of uses) {
        const count = this.counts.get(each) ?? { failed: 0, all: 0 };
        count.all++;
        if (state === "failed") count.failed++;
        this.counts.set(each, count);
      }
  }

  /** The records that were written since `time`, and so are of the files as they are. */
  static since(time: number, project: Project): RecordedReach[] {
    return recordsSince(time, project).map((record) => new RecordedReach(record.knowledge(), project));
  }

  /** That of a whole suite, if it was green on the files as they are. `changed` are some that were written lately. */
  static ofSuite(name: string, folder: Folder, changed: readonly string[]): RecordedReach | undefined {
    const since = changed.reduce((latest, path) => Math.max(latest, statOf(path)?.ctimeMs ?? 0), 0);
    const record = recordsSince(since, folder.project).find(({ head }) => head.suite === name);
    if (!record?.head.whole) return undefined;
    const { snapshot } = record.head;
    const now = takeSnapshot(realPath(folder.top), snapshot, (path) => folder.gitIgnore.isBulky(path));
    const isCurrent = now && changesBetween(snapshot, now).every(({ path }) => folder.gitIgnore.ignores(path));
    return isCurrent ? new RecordedReach(record.knowledge(), folder.project) : undefined;
  }

  /** For lines in functions: their tests' ids, and at least one. Nothing if any test may depend on them, or none loaded them. */
  testsReaching(all: readonly Lines[]): string[] | undefined {
    const { known, project } = this;
    const units = new Set([ANY_FILE]);
    for (const lines of all) {
      const path = realPath(lines.path);
      const { functions } = this.functionsAt({ ...lines, path });
      if (functions.length === 0 || known.grain === "module") return undefined;
      for (const { key } of functions) units.add(unit.function(path, key));
    }
    // In JavaScript, what a test file does as it loads is among its own uses.
    if ([...units].some((each) => this.byOthers.has(each))) return undefined;
    const reaching = [...known.tests].filter(([, { uses }]) => uses.some((each) => units.has(each)));
    return (reaching.length > 0 ? reaching : [...known.tests].slice(0, 1)).map(([test]) => {
      const [, file = "", name] = partsOf(test);
      return joinId(project.relative(file), name);
    });
  }

  /** Nothing if this record does not know what the test ran. */
  of(test: string): ((lines: Lines) => Reach) | undefined {
    const { file, name } = splitId(test);
    const path = realPath(join(this.project.root, file));
    const uses: Uses = this.known.tests.get(unit.test(path, this.known.grain === "file" ? "" : name))?.uses ?? [];
    if (uses.length === 0) return undefined;
    const own = new Set(uses);
    return (lines) => this.reach({ ...lines, path: realPath(lines.path) }, own);
  }

  private reach(lines: Lines, own: ReadonlySet<string>): Reach {
    const { path } = lines;
    const { functions, isInside } = this.functionsAt(lines);
    const units = [unit.read(path), ...functions.map(({ key }) => unit.function(path, key))];
    const scores = units.filter((each) => own.has(each)).map((each) => this.scoreOf(each));
    if (scores.length > 0) return { by: "test", score: Math.max(...scores) };
    const isLoaded = this.known.outlines.has(path) && (!isInside || this.known.grain === "module");
    const mayHaveRun = isLoaded || own.has(ANY_FILE) || units.some((each) => this.byOthers.has(each));
    return { by: mayHaveRun ? "maybe" : "none", score: 0 };
  }

  private scoreOf(reached: string): number {
    const { failed = 0, all = 1 } = this.counts.get(reached) ?? {};
    return failed / Math.sqrt(Math.max(1, this.failed) * all);
  }

  /** The innermost function that holds all the lines, or else every one that has some of them. */
  private functionsAt({ path, first, last }: Lines): { functions: FunctionOutline[]; isInside: boolean } {
    const all = (this.known.outlines.get(path)?.functions ?? []).map((outline) => {
      const [start = 0, end = 0] = outline.span.map((place) => this.lineAt(path, place));
      return { outline, start, end };
    });
    const touched = all.filter(({ start, end }) => start <= last && first <= end);
    // The first line of a function is also run when it is defined.
    const [around] = touched.filter(({ start, end }) => start < first && last <= end).sort((a, b) => b.start - a.start);
    return { functions: (around ? [around] : touched).map(({ outline }) => outline), isInside: Boolean(around) };
  }

  /** JavaScript's outlines count characters, and Python's lines. */
  private lineAt(path: string, place: number): number {
    if (this.known.grain !== "file") return place;
    const starts =
      this.starts.get(path) ?? [...(readText(path) ?? "").matchAll(/^|(?<=\n)/g)].map(({ index }) => index);
    this.starts.set(path, starts);
    return starts.findLastIndex((start) => start <= place) + 1;
  }
}
