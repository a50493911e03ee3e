// Reruns failed tests in one copy of the work tree, with some hunks of the change undone.

import { mkdirSync } from "node:fs";
import { devNull } from "node:os";
import { join, resolve } from "node:path";
import { OutOfTime } from "../model/blame.ts";
import type { TryOutcome } from "../model/culprit-search.ts";
import { splitId } from "../model/ids.ts";
import { Refusal } from "../model/refusal.ts";
import type { Failure, TestRun } from "../model/results.ts";
import { outcomeOf } from "../model/try-outcomes.ts";
import type { Target } from "../runners/job.ts";
import { Cache } from "../system/cache.ts";
import { isFile } from "../system/files.ts";
import { Standbys } from "../system/standbys.ts";
import type { Copy } from "../trees/copy.ts";
import { type FileHunk, UndoableChange } from "../trees/undoable-change.ts";
import { type Base, doubtAboutRead } from "./base.ts";
import { escapesFrom, leavesCopy, runTargetsInCopy } from "./base-runs.ts";

/** A try may take this many times as long as the tests did with the whole change, and some seconds more. */
const SLOWER = 3;
const SPARE_SECONDS = 3;
/** The first run in a copy fills its caches. */
const FIRST_SPARE_SECONDS = 60;
/** For a test that fails at once, and takes long to pass. */
const LONGEST_WAIT_SECONDS = 60;

interface Setting {
  base: Base;
  scope: string;
  /** Today's. */
  tests: TestRun;
  mayStandBy: boolean;
}

export class BlameRuns {
  private readonly change: UndoableChange;
  private readonly standbys?: Standbys;
  private readonly temporary: string;
  private seconds?: number;
  private hasWaited = false;
  private hasLeftCopy = false;
  /** The tests of the latest try, if it undid something. */
  private lastTried?: readonly Failure[];

  constructor(
    private readonly copy: Copy,
    private readonly setting: Setting,
  ) {
    this.change = new UndoableChange(copy.tree, setting.base.top);
    this.standbys = setting.mayStandBy ? new Standbys({ isEager: true }) : undefined;
    this.temporary = join(copy.tree.fromWorkTree(setting.base.top), "..", ".tmp");
    mkdirSync(this.temporary, { recursive: true });
    copy.suspects.start();
  }

  /** The first call is to undo nothing: its time sets the limit for the others. */
  async run(undone: readonly FileHunk[], failures: readonly Failure[]): Promise<Map<string, TryOutcome>> {
    const { limits } = this.setting.base;
    const isOver = (): boolean => limits.signal.aborted || performance.now() >= limits.deadline;
    if (isOver()) throw new OutOfTime();
    this.change.undo(undone);
    this.lastTried = undone.length > 0 ? failures : this.lastTried;
    const started = performance.now();
    const seconds = this.seconds ?? this.setting.tests.seconds * SLOWER + FIRST_SPARE_SECONDS;
    const runs = await this.execute(failures, seconds);
    if (isOver()) throw new OutOfTime();
    if (undone.length === 0) this.lastTried = undefined;
    this.seconds ??= ((performance.now() - started) / 1000) * SLOWER + SPARE_SECONDS;
    this.hasLeftCopy ||= runs.some((run) => run.failures.some((each) => leavesCopy(each, this.setting.base)));
    return new Map(failures.map((each) => [each.id, this.targetOf(each) ? outcomeOf(each, runs) : "missing"]));
  }

  waitLonger(): boolean {
    const left = (this.setting.base.limits.deadline - performance.now()) / 1000;
    const longer = Math.min(LONGEST_WAIT_SECONDS, left / 8);
    if (this.hasWaited || longer <= (this.seconds ?? 0)) return false;
    [this.seconds, this.hasWaited] = [longer, true];
    return true;
  }

  /** Why undoing a hunk in the copy may not have changed what ran. */
  async doubt(): Promise<string | undefined> {
    const { base } = this.setting;
    if (this.hasLeftCopy) return "there it runs the work tree's code";
    return (await escapesFrom(this.copy.tree, base))[0]?.reason ?? doubtAboutRead(this.copy, base.project);
  }

  /** A generator such as Prisma's writes to the user's packages, so the last build has to be of the whole change. */
  async close(): Promise<void> {
    this.standbys?.close();
    if (!this.lastTried || !this.copy.tree.hasBuilt) return;
    this.change.undo([]);
    await this.execute(this.lastTried.slice(0, 1), this.seconds ?? FIRST_SPARE_SECONDS, Infinity);
  }

  private targetOf({ id }: Failure): Target | undefined {
    const { file, name } = splitId(id);
    const path = this.copy.tree.fromWorkTree(resolve(this.setting.base.project.root, file));
    return isFile(path) ? { path, names: name ? [name] : undefined } : undefined;
  }

  private async execute(
    failures: readonly Failure[],
    seconds: number,
    latest = this.setting.base.limits.deadline,
  ): Promise<TestRun[]> {
    const { base, scope } = this.setting;
    const { temporary, standbys } = this;
    const deadline = Math.min(latest, performance.now() + seconds * 1000);
    const limits = { ...base.limits, seconds: Math.round(seconds), deadline };
    const targets = failures.flatMap((each) => this.targetOf(each) ?? []);
    if (targets.length === 0) return [];
    try {
      // What the runners keep for this copy goes when it does.
      const env = { ...this.copy.tree.project.env, TMPDIR: temporary, TMP: temporary, TEMP: temporary };
      // Undoing may have changed a config. With no cache, a run also cannot outdate the notes that the next standby has read.
      const tree = this.copy.tree.reopened({ env, cache: new Cache({ XDG_CACHE_HOME: devNull }) });
      const { results } = await runTargetsInCopy(tree, targets, tree.fromWorkTree(scope), base, { limits, standbys });
      return [...results.values()].map(({ run }) => run);
    } catch (error) {
      // Without some hunk there may be no runner.
      if (error instanceof Refusal) return [];
      throw error;
    }
  }
}
