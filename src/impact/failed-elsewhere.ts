import { isWithin } from "../model/ids.ts";
import type { TestRun } from "../model/results.ts";
import type { Folder } from "../project/folder.ts";
import type { CacheEntry } from "../system/cache.ts";

/** The tests that failed in a run of part of a suite. Any record that has them as passed is no evidence. */
export class FailedElsewhere {
  private readonly entry: CacheEntry<string[]>;
  private readonly ids: string[];

  constructor({ project, path }: Folder, runner: string) {
    this.entry = project.cache.entry("failed-elsewhere", [project.root, path, runner]);
    this.ids = this.entry.get() ?? [];
  }

  /** Says whether a test, or a test file, is or holds one of them. Absent if there are none. */
  get test(): ((id: string) => boolean) | undefined {
    const ids = new Set(this.ids.flatMap((id) => [id, id.replace(/::.*/s, "")]));
    return ids.size > 0 ? (id) => ids.has(id) : undefined;
  }

  /** A run of the whole suite puts its failures in its own record. */
  update({ tests, failures, suites }: TestRun, isOfWhole: boolean): void {
    if (isOfWhole && this.ids.length === 0) return;
    const passed = tests.flatMap(({ id, outcome }) => (outcome === "passed" ? id : []));
    const exact = new Set(passed);
    const isSettled = (id: string): boolean =>
      isOfWhole
        ? Boolean(suites[0]?.attempts?.[0]?.complete)
        : exact.has(id) || (!id.includes("::") && passed.some((each) => isWithin(each, id)));
    const ids = [...this.ids.filter((id) => !isSettled(id)), ...(isOfWhole ? [] : failures.map(({ id }) => id))];
    if (ids.length > 0) this.entry.set([...new Set(ids)]);
    else if (this.ids.length > 0) this.entry.delete();
  }
}
