import { cpSync } from "node:fs";
import { join, resolve } from "node:path";
import { parsePatch } from "diff";
import type { Patch } from "../model/finding-ages.ts";
import { Refusal } from "../model/refusal.ts";
import type { Env } from "../system/environment.ts";
import { isFile } from "../system/files.ts";
import { type Git, repositoryOf } from "../system/git.ts";
import { withScratch } from "../system/scratch.ts";

/** The lines of a file that differ from the base, or `all` for a new file. */
export type ChangedLines = ReadonlySet<number> | "all";

/** How a folder differs from a commit: staged, unstaged and untracked changes alike. Paths are absolute. */
export class WorkTreeChanges {
  private constructor(
    private readonly git: Git,
    /** Nothing in a repository with no commit yet. */
    readonly commit: string | undefined,
    private readonly index: string,
  ) {}

  static async since(base: string | undefined, git: Git): Promise<WorkTreeChanges> {
    const { folder } = git;
    if (!repositoryOf(folder))
      throw new Refusal(`Changes are found with git, and ${folder} is not in a git repository.`);
    const ask = (...args: string[]): Promise<string> => git.run(args);
    try {
      const revision = `${base ?? "HEAD"}^{commit}`;
      const answer = await ask("rev-parse", "--git-path", "index", "--verify", "--end-of-options", revision);
      const [index = "", commit] = answer.split(/\r?\n/);
      return new WorkTreeChanges(git, commit, resolve(folder, index));
    } catch (error) {
      // This fails too if git itself does. A branch that exists but names no commit is damage, not an empty history.
      const branch = (await ask("symbolic-ref", "HEAD")).trim();
      if (base && base !== "HEAD") throw new Refusal(`base: git knows no commit "${base}".`);
      if (await ask("for-each-ref", branch)) throw error;
      return new WorkTreeChanges(git, undefined, "");
    }
  }

  /** Removed files too. */
  async paths(): Promise<string[]> {
    const tracked = this.diff((...command) => this.git.paths(...command), ["-z", "--name-only", "--no-renames"]);
    return [...new Set((await Promise.all([tracked, this.newFiles()])).flatMap((paths) => paths ?? []))];
  }

  /** The changed files that still exist. */
  async files(): Promise<string[]> {
    return (await this.paths()).filter(isFile);
  }

  /** By each tracked file that differs. A removed file has its former path. */
  async patches(): Promise<Map<string, Patch>> {
    const plain = ["-U0", "--inter-hunk-context=0", "--no-color", "--no-ext-diff", "--no-textconv", "-M"];
    const flags = [...plain, "--src-prefix=a/", "--dst-prefix=b/", "--submodule=short"];
    return patchesIn((await this.diff((...command) => this.git.run(...command), flags)) ?? "", this.git.folder);
  }

  async lines(): Promise<Map<string, ChangedLines>> {
    const changed = new Map<string, ChangedLines>();
    for (const [file, { hunks }] of await this.patches()) {
      const lines = hunks.flatMap(({ first, added }) => Array.from({ length: added }, (_, n) => first + n));
      if (hunks.length > 0 && isFile(file)) changed.set(file, new Set(lines));
    }
    for (const file of await this.newFiles()) changed.set(file, "all");
    return changed;
  }

  private newFiles(): Promise<string[]> {
    return this.git.paths(["ls-files", "-z", "--others", "--exclude-standard", ...(this.commit ? [] : ["--cached"])]);
  }

  /** `git diff` rewrites the index, whatever it is told about locks, so it gets a copy. */
  private async diff<T>(run: (args: string[], variables: Env) => Promise<T>, flags: string[]): Promise<T | undefined> {
    const { commit } = this;
    if (!commit) return undefined;
    return withScratch((scratch) => {
      const GIT_INDEX_FILE = join(scratch, "index");
      // Git compares files with the index's own time.
      if (isFile(this.index)) cpSync(this.index, GIT_INDEX_FILE, { preserveTimestamps: true });
      return run(["-c", "core.splitIndex=false", "diff", ...flags, "--relative", commit, "--"], { GIT_INDEX_FILE });
    });
  }
}

function patchesIn(diff: string, folder: string): Map<string, Patch> {
  const patches = new Map<string, Patch>();
  for (const { oldFileName = "", newFileName, isDelete, isRename, hunks } of parsePatch(diff)) {
    if (!newFileName) continue;
    const pathOf = (name: string): string => join(folder, name.slice("a/".length));
    patches.set(pathOf(isDelete ? oldFileName : newFileName), {
      renamedFrom: isRename ? pathOf(oldFileName) : undefined,
      // The library numbers an empty range by the line after it, and git by the line before.
      hunks: hunks.map(({ oldStart, oldLines: removed, newStart, newLines: added }) => ({
        ...{ oldFirst: oldStart - Number(removed === 0), removed },
        ...{ first: newStart - Number(added === 0), added },
      })),
    });
  }
  return patches;
}
