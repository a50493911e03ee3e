import { cpSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Patch } from "../model/finding-ages.ts";
import { Refusal } from "../model/refusal.ts";
import type { Limits } from "../system/capture.ts";
import { isFile } from "../system/files.ts";
import { git, repositoryOf } from "../system/git.ts";
import { withScratch } from "../system/scratch.ts";

/** The lines of a file that differ from the base, or `all` for a new file. */
export type ChangedLines = ReadonlySet<number> | "all";

/** How a folder differs from a commit: staged, unstaged and untracked changes alike. Paths are absolute. */
export class WorkTreeChanges {
  private constructor(
    private readonly folder: string,
    /** Nothing in a repository with no commit yet. */
    readonly commit: string | undefined,
    private readonly index: string,
    private readonly limits: Limits,
  ) {}

  static async since(base: string | undefined, folder: string, limits: Limits): Promise<WorkTreeChanges> {
    if (!repositoryOf(folder))
      throw new Refusal(`Changes are found with git, and ${folder} is not in a git repository.`);
    const ask = (...args: string[]): Promise<string> => git(args, folder, limits);
    try {
      const answer = await ask(
        "rev-parse",
        "--git-path",
        "index",
        "--verify",
        "--end-of-options",
        `${base ?? "HEAD"}^{commit}`,
      );
      const [index = "", commit] = answer.split(/\r?\n/);
      return new WorkTreeChanges(folder, commit, resolve(folder, index), limits);
    } catch (error) {
      // This fails too if git itself does. A branch that exists but names no commit is damage, not an empty history.
      const branch = (await ask("symbolic-ref", "HEAD")).trim();
      if (base && base !== "HEAD") throw new Refusal(`base: git knows no commit "${base}".`);
      if (await ask("for-each-ref", branch)) throw error;
      return new WorkTreeChanges(folder, undefined, "", limits);
    }
  }

  /** Removed files too. */
  async paths(): Promise<string[]> {
    const tracked = this.commit
      ? this.names("diff", "-z", "--name-only", "--no-renames", "--relative", this.commit, "--")
      : [];
    return [...new Set((await Promise.all([tracked, this.newFiles()])).flat())];
  }

  /** The changed files that still exist. */
  async files(): Promise<string[]> {
    return (await this.paths()).filter(isFile);
  }

  /** By each tracked file that differs. */
  async patches(): Promise<Map<string, Patch>> {
    const plainPatch = ["-U0", "--inter-hunk-context=0", "--no-color", "--no-ext-diff", "--no-textconv", "--no-prefix"];
    const text = this.commit ? await this.git("diff", ...plainPatch, "-M", "--relative", this.commit, "--") : "";
    const patches = new Map<string, Patch>();
    for (const section of text.split(/^diff --git /m)) {
      const named = (line: RegExp): string | undefined => {
        const name = line.exec(section)?.[1];
        return name && join(this.folder, unquoted(name));
      };
      const hunks = [...section.matchAll(/^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/gm)].map(
        ([, oldFirst, removed = 1, first, added = 1]) => ({
          ...{ oldFirst: Number(oldFirst), removed: Number(removed) },
          ...{ first: Number(first), added: Number(added) },
        }),
      );
      const file = named(/^(?:rename to|\+\+\+) (.+?)\t?$/m);
      if (file) patches.set(file, { renamedFrom: named(/^rename from (.+)$/m), hunks });
    }
    return patches;
  }

  async lines(): Promise<Map<string, ChangedLines>> {
    const changed = new Map<string, ChangedLines>();
    for (const [file, { hunks }] of await this.patches()) {
      const lines = hunks.flatMap(({ first, added }) => Array.from({ length: added }, (_, n) => first + n));
      if (hunks.length > 0) changed.set(file, new Set(lines));
    }
    for (const file of await this.newFiles()) changed.set(file, "all");
    return changed;
  }

  private newFiles(): Promise<string[]> {
    return this.names("ls-files", "-z", "--others", "--exclude-standard", ...(this.commit ? [] : ["--cached"]));
  }

  private async names(...args: string[]): Promise<string[]> {
    return (await this.git(...args)).split("\0").flatMap((name) => (name ? join(this.folder, name) : []));
  }

  /** `git diff` rewrites the index, whatever it is told about locks, so it gets a copy. */
  private git(...args: string[]): Promise<string> {
    if (args[0] !== "diff") return git(args, this.folder, this.limits);
    return withScratch(async (scratch) => {
      const GIT_INDEX_FILE = join(scratch, "index");
      // Git compares files with the index's own time.
      if (isFile(this.index)) cpSync(this.index, GIT_INDEX_FILE, { preserveTimestamps: true });
      return git(["-c", "core.splitIndex=false", ...args], this.folder, this.limits, {
        ...process.env,
        GIT_INDEX_FILE,
      });
    });
  }
}

const ESCAPES: Record<string, string> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };

/** A patch quotes an unusual name as C would, byte by byte. */
function unquoted(name: string): string {
  if (!name.startsWith('"')) return name;
  const bytes = Buffer.from(name.slice(1, -1))
    .toString("latin1")
    .replace(/\\([0-7]{3}|.)/g, (_, code: string) =>
      code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : (ESCAPES[code] ?? code),
    );
  return Buffer.from(bytes, "latin1").toString();
}
