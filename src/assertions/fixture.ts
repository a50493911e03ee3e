import { cpSync, type Dirent, lstatSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { messageOf, Refusal } from "../model/refusal.ts";
import { attempt, entriesOf, realPath } from "../system/files.ts";
import { makeScratch, removeScratchSync } from "../system/scratch.ts";

/** The first file of a fixture, the nearest to its top, as an argument names it. */
export function fileInFixture(fixture: string | undefined): string | undefined {
  if (!fixture) return undefined;
  const folders = [""];
  for (const folder of folders) {
    const entries = entriesOf(join(fixture, folder)).filter(({ name }) => !name.startsWith("."));
    const names = (isWanted: (entry: Dirent) => boolean): string[] =>
      entries.flatMap((entry) => (isWanted(entry) ? `${folder}/${entry.name}` : [])).sort();
    const [file] = names((entry) => entry.isFile());
    if (file) return `{{fixture}}${file}`;
    folders.push(...names((entry) => entry.isDirectory()));
  }
  return "{{fixture}}/TODO";
}

/** A private copy of a fixture, under the same name, without its symbolic links. */
export class FixtureCopy {
  readonly path: string;
  private readonly scratch = makeScratch();

  constructor(original: string) {
    this.path = join(this.scratch, basename(resolve(original)));
    try {
      const filter = (path: string): boolean => !lstatSync(path).isSymbolicLink();
      cpSync(realPath(original), this.path, { recursive: true, preserveTimestamps: true, filter });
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
    removeScratchSync(this.scratch);
  }
}

/** The copies for a run of `wanted` assertions. It makes the next and removes the last while a server is starting. */
export class FixtureCopies {
  private spare?: FixtureCopy;
  private readonly used: FixtureCopy[] = [];

  constructor(
    private readonly original: string,
    private wanted: number,
  ) {}

  take(): FixtureCopy {
    const copy = this.spare ?? new FixtureCopy(this.original);
    this.spare = undefined;
    this.wanted--;
    return copy;
  }

  giveBack(copy: FixtureCopy): void {
    this.used.push(copy);
  }

  catchUp(): void {
    for (const copy of this.used.splice(0)) copy.remove();
    // A copy that fails is reported by the assertion that needs it.
    if (this.wanted > 0) this.spare ??= attempt(() => new FixtureCopy(this.original));
  }

  close(): void {
    for (const copy of [this.spare, ...this.used.splice(0)]) copy?.remove();
    [this.spare, this.wanted] = [undefined, 0];
  }
}
