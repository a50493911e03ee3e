import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { Refusal } from "../model/refusal.ts";
import { firstLine } from "../model/text.ts";
import { capture, type Limits } from "./capture.ts";
import type { Env } from "./environment.ts";
import { upwards } from "./files.ts";

const REPOSITORY_VARIABLE = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|OBJECT_DIRECTORY)$/;

export const repositoryOf = (folder: string): string | undefined =>
  upwards(folder).find((each) => existsSync(join(each, ".git")));

/** A git hook sets these, and they would turn a command in any other folder on the user's repository. */
export const withoutRepository = (env: Env): Env =>
  Object.fromEntries(Object.entries(env).filter(([name]) => !REPOSITORY_VARIABLE.test(name)));

/** Runs git in one folder. It takes no optional locks. */
export class Git {
  constructor(
    readonly folder: string,
    private readonly env: Env,
    private readonly limits: Limits,
  ) {}

  /** What the command prints. */
  async run(args: string[], variables: Env = {}): Promise<string> {
    const env = { ...this.env, ...variables, GIT_OPTIONAL_LOCKS: "0" };
    const result = await capture({ program: "git", args, cwd: this.folder, env }, this.limits);
    if (result.exitCode === 0) return result.stdout;
    const reason = result.startError ?? result.stoppedFor ?? firstLine(result.stderr.trim());
    throw new Refusal(`git ${args.find((arg) => /^[a-z][a-z-]+$/.test(arg))} failed: ${reason}`);
  }

  /** The absolute paths that a command with `-z` lists. */
  async paths(args: string[], variables?: Env): Promise<string[]> {
    return (await this.run(args, variables)).split("\0").flatMap((name) => (name ? resolve(this.folder, name) : []));
  }

  /** A folder stands for all that it holds. */
  untracked(...flags: string[]): Promise<string[]> {
    return this.paths(["ls-files", "-z", "--others", "--directory", "--exclude-standard", ...flags]);
  }

  async workTrees(): Promise<string[]> {
    if (!repositoryOf(this.folder)) return [];
    const listing = await this.run(["worktree", "list", "--porcelain"]).catch(() => "");
    return [...listing.matchAll(/^worktree (.+)$/gm)].map((match) => resolve(match[1] ?? ""));
  }
}
