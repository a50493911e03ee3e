import { chmodSync, cpSync, lstatSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { messageOf, Refusal } from "../model/refusal.ts";
import { entriesOf, isFolder, realPath } from "../system/files.ts";

/** A private copy of a fixture, under the same name, without its symbolic links. */
export class FixtureCopy {
  readonly path: string;
  private readonly scratch = realpathSync(mkdtempSync(join(tmpdir(), "assay-fixture-")));

  constructor(private readonly original: string) {
    this.path = join(this.scratch, basename(resolve(original)));
    try {
      this.copy();
    } catch (error) {
      this.remove();
      throw new Refusal(`the fixture could not be copied: ${messageOf(error)}`);
    }
  }

  /** Differs once anything in the copy has been written. */
  get state(): string {
    const describe = (path: string): string[] => {
      const stats = lstatSync(path, { throwIfNoEntry: false });
      const inside = stats?.isDirectory() ? entriesOf(path).flatMap(({ name }) => describe(join(path, name))) : [];
      return [`${path} ${stats?.size} ${stats?.ctimeMs}`, ...inside];
    };
    return describe(this.path).join("\n");
  }

  remove(): void {
    makeWritable(this.scratch);
    rmSync(this.scratch, { recursive: true, force: true, maxRetries: 3 });
  }

  private copy(): void {
    cpSync(realPath(this.original), this.path, {
      recursive: true,
      filter: (path) => !lstatSync(path).isSymbolicLink(),
    });
  }
}

/** Nothing can be deleted from a folder that is read-only. */
function makeWritable(folder: string): void {
  if (!isFolder(folder)) return;
  chmodSync(folder, lstatSync(folder).mode | 0o700);
  for (const entry of entriesOf(folder)) if (entry.isDirectory()) makeWritable(join(folder, entry.name));
}
