import { randomInt } from "node:crypto";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { type Cache, digest } from "./cache.ts";
import { attempt, entriesOf, newestFirst, readJson } from "./files.ts";
import { writeAtomically } from "./writing.ts";

const RUNS_PER_ROOT = 20;
const RUNS_IN_ALL = 200;
const BYTES_IN_ALL = 256 * 1024 * 1024;
const ITEMS_PER_WRITE = 500;

export interface StoredRun {
  id: string;
  kind: string;
}

/** The recent results of one root, for `details`. Several servers may share it. */
export class RunStore {
  private readonly folder: string;
  private readonly prefix: string;

  constructor({ root, cache }: { root: string; cache: Cache }) {
    this.folder = cache.folder("runs");
    this.prefix = `${digest(root)}-`;
  }

  /** Returns the run's id, or nothing if the cache cannot be written: the answer matters more than its copy. */
  save(kind: string, result: object, id = this.newId()): string | undefined {
    const write = (): string => {
      writeAtomically(this.pathOf({ id, kind }), jsonPieces(result));
      attempt(() => this.prune());
      return id;
    };
    const saved = attempt(write);
    if (saved) return saved;
    // On a full disk this makes room. It also stops an older run from being taken for the latest.
    for (const older of this.list()) attempt(() => rmSync(this.pathOf(older)));
    return attempt(write);
  }

  newId(): string {
    const names = entriesOf(this.folder).map(({ name }) => name);
    // Digits cost fewer tokens than letters.
    const id = String(randomInt(100_000, 1_000_000));
    return names.some((name) => name.startsWith(this.prefix + id)) ? this.newId() : id;
  }

  /** Newest first. */
  list(): StoredRun[] {
    return newestFirst(this.folder).flatMap(({ name }) => {
      const [, id, kind] = (name.startsWith(this.prefix) && /-(\d+)\.(\w+)\.json$/.exec(name)) || [];
      return id && kind ? [{ id, kind }] : [];
    });
  }

  load<Result>(run: StoredRun): Result | undefined {
    return readJson(this.pathOf(run));
  }

  private pathOf({ id, kind }: StoredRun): string {
    return join(this.folder, `${this.prefix}${id}.${kind}.json`);
  }

  private prune(): void {
    let bytes = 0;
    let own = 0;
    for (const [index, { name, size }] of newestFirst(this.folder).entries()) {
      bytes += size;
      const tooManyHere = name.startsWith(this.prefix) && ++own > RUNS_PER_ROOT;
      if (index > 0 && (tooManyHere || index >= RUNS_IN_ALL || bytes > BYTES_IN_ALL)) {
        rmSync(join(this.folder, name), { force: true });
      }
    }
  }
}

/** An object's JSON in pieces, so that a large run is never in memory twice. */
function* jsonPieces(object: object): Generator<string> {
  let lead = "{";
  for (const [key, value] of Object.entries(object)) {
    if (value === undefined) continue;
    yield `${lead}${JSON.stringify(key)}:`;
    lead = ",";
    if (!Array.isArray(value) || value.length <= ITEMS_PER_WRITE) {
      yield JSON.stringify(value);
      continue;
    }
    for (let at = 0; at < value.length; at += ITEMS_PER_WRITE) {
      yield (at === 0 ? "[" : ",") + JSON.stringify(value.slice(at, at + ITEMS_PER_WRITE)).slice(1, -1);
    }
    yield "]";
  }
  yield "}";
}
