// Every use of Playwright's private API. Its reporter API says nothing while files load, and cannot select
// tests by name ahead of `test.only`, nor at all in older versions.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Suite, suitesOf, type TestCase } from "./tests.ts";

interface InnerSuite extends Suite {
  _entries: (InnerSuite | TestCase)[];
  _parallelMode?: string;
  _deepClone(): InnerSuite;
}

export interface Watcher {
  /** `suite` fills as the file loads. */
  loading(file: string, suite: Suite): void;
  isWanted(test: TestCase): boolean;
}

export function watchLoading(folder: string, watcher: Watcher): void {
  const unbundled = join(folder, "lib/common/test.js");
  const exported = existsSync(unbundled) ? require(unbundled) : require(join(folder, "lib/common/index.js")).test;
  const prototype: InnerSuite = exported.Suite.prototype;

  const seen = new Set<string>();
  Object.defineProperty(prototype, "_requireFile", {
    get: () => "",
    set(this: Suite, value: string) {
      if (!value) return;
      Object.defineProperty(this, "_requireFile", { value, writable: true, enumerable: true });
      if (this.type === "file" && !seen.has(value) && seen.add(value)) watcher.loading(value, this);
    },
  });

  // Playwright filters a copy of each project, so that one on which others depend still runs whole.
  const clone = prototype._deepClone;
  prototype._deepClone = function () {
    const copy = clone.call(this);
    if (this.type === "project") prune(copy, watcher);
    return copy;
  };
}

function prune(suite: InnerSuite, watcher: Watcher): boolean {
  suite._entries = suite._entries.filter((entry) =>
    "_entries" in entry ? prune(entry, watcher) : watcher.isWanted(entry),
  );
  return suite._entries.length > 0;
}

/** A serial group is retried whole, with the tests that had passed. */
export const isSerial = (test: TestCase): boolean =>
  suitesOf(test).some((suite) => (suite as InnerSuite)._parallelMode === "serial");
