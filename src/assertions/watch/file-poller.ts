import { fstatSync, type Stats } from "node:fs";
import { join } from "node:path";
import { attempt, entriesOf, statOf } from "../../system/files.ts";

/** A file, or a folder at any depth. It need not exist. */
export interface Target {
  path: string;
  /** An ignored folder is not entered. */
  ignores(path: string, isFolder: boolean): boolean;
}

export interface FileChange {
  path: string;
  kind: "added" | "changed" | "removed";
}

type Stamps = Map<string, string>;

const identityOf = ({ dev, ino }: Stats): string => `${dev}:${ino}`;

/**
 * Finds changes by comparing the files' sizes and times. Unlike events, that survives a folder that is deleted and built
 * again, and tells exactly whether a file changed before a run ended.
 */
export class FilePoller {
  private targets: readonly Target[] = [];
  private stamps: Stamps = new Map();
  /** A report that is redirected into a watched folder must not cause the next run. */
  private readonly ownOutput = [1, 2].map((descriptor) => attempt(() => identityOf(fstatSync(descriptor))));

  /** What has changed since the last call. From then on it looks at `targets`, whose other files are no changes. */
  poll(targets = this.targets): FileChange[] {
    // The new targets first, so that no save falls between the two.
    const next = this.scan(targets);
    const [before, now] = [this.stamps, targets === this.targets ? next : this.scan(this.targets)];
    this.targets = targets;
    this.stamps = next;
    return [...new Set([...now.keys(), ...before.keys()])]
      .filter((path) => before.get(path) !== now.get(path))
      .map((path) => ({ path, kind: !before.has(path) ? "added" : now.has(path) ? "changed" : "removed" }));
  }

  private scan(targets: readonly Target[]): Stamps {
    const stamps: Stamps = new Map();
    const visit = (path: string, target: Target, above: readonly string[]): void => {
      const stats = statOf(path);
      if (!stats || (path !== target.path && target.ignores(path, stats.isDirectory()))) return;
      const identity = identityOf(stats);
      if (stats.isFile() && !this.ownOutput.includes(identity))
        stamps.set(path, `${identity} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`);
      // A link may lead to a folder above itself.
      if (stats.isDirectory() && !above.includes(identity))
        for (const { name } of entriesOf(path)) visit(join(path, name), target, [...above, identity]);
    };
    for (const target of targets) visit(target.path, target, []);
    return stamps;
  }
}
