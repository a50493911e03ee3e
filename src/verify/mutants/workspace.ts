// One copy of the work tree, whose source files are rewritten between runs of its tests.

import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { devNull } from "node:os";
import { dirname, join, resolve } from "node:path";
import type { TestRef } from "../../../protocol/events.ts";
import type { MutatingSettings, ProbeLine } from "../../../protocol/mutants.ts";
import type { AnyRunner, Suite } from "../../engine/suite.ts";
import { OutOfTime } from "../../model/blame.ts";
import { combineRuns, revised } from "../../model/combine.ts";
import { groupBy } from "../../model/group-by.ts";
import { joinId, splitId } from "../../model/ids.ts";
import type { PlacedMutant } from "../../model/mutants/likeliest.ts";
import { Refusal } from "../../model/refusal.ts";
import type { TestRun } from "../../model/results.ts";
import { isSnapshotFile } from "../../model/snapshots.ts";
import type { Target } from "../../runners/job.ts";
import { Cache } from "../../system/cache.ts";
import { attempt, isInside, readText, realPathSoFar } from "../../system/files.ts";
import { Standbys } from "../../system/standbys.ts";
import { borrowBytecode } from "../../trees/bytecode.ts";
import type { Copy } from "../../trees/copy.ts";
import { entriesUnder, removeLeftovers } from "../../trees/leftovers.ts";
import type { Base } from "../base.ts";
import { runTargetsInCopy } from "../base-runs.ts";
import type { Change, SourceFile } from "./change.ts";
import { markedText, markerOf, UNMUTATED } from "./versions.ts";

const LAST_BUILD_SECONDS = 60;

export interface Setting {
  base: Base;
  change: Change;
  /** The call's `path`. */
  scope: string;
  mayStandBy: boolean;
}

export interface RunRequest extends Omit<MutatingSettings, "log"> {
  seconds?: number;
  maxfail?: number;
  signal?: AbortSignal;
}

export interface CopyRun {
  run: TestRun;
  /** Ids of the tests that were cut off, and of those that do not exist. */
  interrupted: string[];
  missing: string[];
}

type Content = string | Uint8Array | null;

export class Workspace {
  /** As in `MutatingSettings`, for the runs that do not say. */
  skipsTypes = true;
  /** A folder beside the copy. */
  readonly scratch: string;
  readonly log: string;
  private readonly temporary: string;
  private readonly standbys?: Standbys;
  private readonly today = new Map<string, Content>();
  private readonly written = new Map<string, Content>();
  /** Those of the copy before a mutant ran. */
  private entries = new Set<string>();
  private hadMutant = false;
  private quickestRunMs = 0;

  private constructor(
    readonly copy: Copy,
    readonly setting: Setting,
    /** The changed files as the base has them. */
    readonly atBase: ReadonlyMap<string, Content>,
  ) {
    this.scratch = dirname(copy.tree.fromWorkTree(setting.base.top));
    this.log = join(this.scratch, ".probes");
    this.temporary = join(this.scratch, ".tmp");
    this.standbys = setting.mayStandBy ? new Standbys({ isEager: true }) : undefined;
    mkdirSync(this.temporary);
    copy.suspects.start();
  }

  static async of(setting: Setting): Promise<Workspace> {
    const { base, change } = setting;
    const atBase = new Map<string, Content>();
    const copy = await base.copyWith({
      changed: base.written,
      onCheckOut(inCopy) {
        for (const path of change.code) atBase.set(path, contentOf(inCopy(path)));
      },
    });
    borrowBytecode(copy.tree, await base.ignored(), change.code);
    return new Workspace(copy, setting, atBase);
  }

  /** Gives each source file the text that `textOf` says, or else today's. */
  rewrite(textOf: (source: SourceFile) => string | undefined): void {
    const texts = this.setting.change.sources.flatMap((each) => {
      const text = textOf(each);
      return text === undefined ? [] : [[each.path, text] as const];
    });
    this.layOver(new Map(texts));
  }

  /** Puts a mutant in place, or none, and empties the log. Its `marker` will show that it was loaded. */
  put(mutant?: PlacedMutant): { source?: SourceFile; marker: string } {
    const source = this.setting.change.sources.find(({ file }) => file === mutant?.file);
    this.rewrite((each) =>
      mutant && each === source
        ? markedText(each, mutant.key, this.log, mutant)
        : markedText(each, UNMUTATED, this.log),
    );
    this.takeLog();
    if (mutant || this.hadMutant) this.tidy();
    this.hadMutant = Boolean(mutant);
    return { source, marker: mutant && source ? markerOf(source, mutant.key) : "" };
  }

  /** Removes what a mutant's run has left. A snapshot that the work tree lacks goes too, since it is no test yet. */
  private tidy(): void {
    const { tree } = this.copy;
    const folders = [tree.fromWorkTree(this.setting.base.top), this.temporary];
    const isNewSnapshot = (path: string): boolean =>
      isSnapshotFile(tree.project.relative(path)) && !existsSync(tree.toWorkTree(path));
    if (!this.hadMutant)
      this.entries = new Set(folders.flatMap((each) => entriesUnder(each)).filter((path) => !isNewSnapshot(path)));
    for (const folder of folders) removeLeftovers(folder, this.entries);
  }

  /** Files that an earlier call changed, and this one does not, are put back. */
  layOver(contents: ReadonlyMap<string, Content>): void {
    for (const path of new Set([...this.written.keys(), ...contents.keys()])) {
      const target = this.copy.tree.fromWorkTree(path);
      // Installed packages are links to the user's own.
      if (!isInside(realPathSoFar(target), this.scratch)) continue;
      if (!this.today.has(path)) this.today.set(path, contentOf(target));
      const content = (contents.has(path) ? contents : this.today).get(path) ?? null;
      if (content === this.written.get(path)) continue;
      this.written.set(path, content);
      if (content === null) attempt(() => rmSync(target));
      else {
        mkdirSync(dirname(target), { recursive: true });
        writeFileSync(target, content);
      }
    }
  }

  /** Empties the log. */
  takeLog(): ProbeLine[] {
    const lines = readText(this.log)?.split("\n") ?? [];
    writeFileSync(this.log, "");
    return lines.flatMap((line) => attempt((): ProbeLine[] => [JSON.parse(line)]) ?? []);
  }

  idOf({ file, name }: TestRef): string {
    return joinId(this.setting.base.project.relative(this.copy.tree.toWorkTree(file)), name);
  }

  refOf(id: string): TestRef {
    const { file, name } = splitId(id);
    return { file: this.copy.tree.fromWorkTree(resolve(this.setting.base.project.root, file)), name };
  }

  /** After a build, it leaves time for the last one. */
  private get deadline(): number {
    return this.setting.base.limits.deadline - (this.copy.tree.hasBuilt ? this.quickestRunMs : 0);
  }

  secondsLeft(): number {
    return this.setting.base.limits.signal.aborted ? 0 : (this.deadline - performance.now()) / 1000;
  }

  /** `ids` are of tests, files or folders. It throws `OutOfTime` at the call's deadline. */
  async run(ids: readonly string[], request: RunRequest = {}): Promise<CopyRun> {
    if (this.secondsLeft() <= 0) throw new OutOfTime();
    const started = performance.now();
    const result = await this.execute(ids, request);
    if (this.secondsLeft() <= 0 && /timeout|error/.test(result.run.status)) throw new OutOfTime();
    if (result.run.counts.total > 0)
      this.quickestRunMs = Math.min(this.quickestRunMs || Infinity, performance.now() - started);
    return result;
  }

  private async execute(ids: readonly string[], request: RunRequest, latest = this.deadline): Promise<CopyRun> {
    const { base, scope } = this.setting;
    const { seconds = Infinity, maxfail, signal = base.limits.signal, ...mutating } = request;
    const deadline = Math.min(latest, performance.now() + seconds * 1000);
    const limits = { signal, deadline, seconds: Math.round(Math.min(seconds, base.limits.seconds)) };
    const { temporary, standbys, log } = this;
    const targets = [
      ...groupBy(
        ids.map((id) => this.refOf(id)),
        ({ file }) => file,
      ),
    ].map(
      ([path, tests]): Target => ({
        path,
        names: tests.every(({ name }) => name) ? tests.map(({ name = "" }) => name) : undefined,
      }),
    );
    // What the runners keep for this copy goes when it does. With no cache, nothing of the user's is written.
    const env = { ...this.copy.tree.project.env, TMPDIR: temporary, TMP: temporary, TEMP: temporary };
    const tree = this.copy.tree.reopened({ env, cache: new Cache({ XDG_CACHE_HOME: devNull }) });
    const options = {
      maxfail,
      interpreter: base.project.interpreter,
      mutating: { skipsTypes: this.skipsTypes, ...mutating, log },
    };
    try {
      const more = { limits, standbys, options, excusesFailures: true, accepts: this.accepts };
      const { results, scripts, unrun } = await runTargetsInCopy(tree, targets, tree.fromWorkTree(scope), base, more);
      const all = [...results.values()];
      const failure = scripts.find((each) => each.failure)?.failure?.message;
      return {
        run: revised(combineRuns(all.map(({ run }) => run)), { suitesUnrun: unrun > 0 }, failure),
        interrupted: all.flatMap(({ interrupted }) => interrupted),
        missing: all.flatMap(({ missing }) => missing),
      };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return { run: revised(combineRuns([]), { hasGaps: true }, error.message), interrupted: [], missing: [] };
    }
  }

  private readonly accepts = ({ runner }: Suite): boolean => canMutate(runner, this.setting.change);

  /** A generator such as Prisma's writes to the user's packages, so the last build has to be of today's code. */
  async close(test?: string): Promise<void> {
    this.standbys?.close();
    try {
      if (!test || !this.copy.tree.hasBuilt) return;
      this.layOver(new Map());
      await this.execute([test], { seconds: LAST_BUILD_SECONDS }, Infinity);
    } finally {
      await this.copy.remove();
    }
  }
}

export const canMutate = ({ options, language }: AnyRunner, { sources }: Change): boolean =>
  options.includes("mutating") && sources.some((each) => each.language === language.name);

const contentOf = (path: string): Content => attempt(() => readFileSync(path)) ?? null;
