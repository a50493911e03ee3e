import { splitId } from "../model/ids.ts";
import type { Since, TestRun } from "../model/results.ts";
import type { Project } from "../project/project.ts";
import type { CacheEntry } from "../system/cache.ts";

/** A test may have failed at the base for want of something that has come since, such as a database. */
const LONGEST_KEPT_MS = 15 * 60 * 1000;

type Stored = Record<string, { id: string; ages: Since[]; at: number } | undefined>;

/** What `verify` has lately found out at the base, by a key for all that the answer rests on. */
export class KnownAges {
  private readonly entry: CacheEntry<Stored>;
  private readonly stored: Stored;

  constructor({ cache, root }: Project) {
    this.entry = cache.entry("ages", root);
    const all = Object.entries(this.entry.get() ?? {});
    this.stored = Object.fromEntries(
      all.filter(([, each]) => Math.abs(Date.now() - (each?.at ?? 0)) < LONGEST_KEPT_MS),
    );
  }

  get(key: string): Since[] | undefined {
    return this.stored[key]?.ages;
  }

  add(found: readonly { key: string; id: string; ages: Since[] }[]): void {
    for (const { key, id, ages } of found) this.stored[key] = { id, ages, at: Date.now() };
    if (found.length > 0) this.entry.set(this.stored);
  }

  /** Once a test has passed, its next failure needs a proof of its own. */
  forgetPassed({ tests }: TestRun): void {
    const all = Object.entries(this.stored);
    if (all.length === 0) return;
    const passed = new Set(tests.flatMap(({ id, outcome }) => (outcome === "passed" ? [id, splitId(id).file] : [])));
    const kept = all.filter(([, each]) => !passed.has(each?.id ?? ""));
    if (kept.length < all.length) this.entry.set(Object.fromEntries(kept));
  }
}
