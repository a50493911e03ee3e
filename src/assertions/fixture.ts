import { cpSync, type Dirent, lstatSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { messageOf, Refusal } from "../model/refusal.ts";
import { entriesOf, realPath } from "../system/files.ts";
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
      cpSync(realPath(original), this.path, { recursive: true, filter });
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
