import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { Refusal } from "../model/refusal.ts";
import { firstLine } from "../model/text.ts";
import { capture, type Limits } from "./capture.ts";
import { isInside, upwards } from "./files.ts";

export const repositoryOf = (folder: string): string | undefined =>
  upwards(folder).find((each) => existsSync(join(each, ".git")));

/** What a git command prints. It takes no optional locks. */
export async function git(args: string[], cwd: string, limits: Limits, variables = process.env): Promise<string> {
  const env = { ...variables, GIT_OPTIONAL_LOCKS: "0" };
  const result = await capture({ program: "git", args, cwd, env }, limits);
  if (result.exitCode === 0) return result.stdout;
  const reason = result.startError ?? result.stoppedFor ?? firstLine(result.stderr.trim());
  throw new Refusal(`git ${args.find((arg) => /^[a-z][a-z-]+$/.test(arg))} failed: ${reason}`);
}

/** A git hook sets these, and they would turn a command in any other folder on the user's repository. */
export const withoutRepository = (env: NodeJS.ProcessEnv): NodeJS.ProcessEnv =>
  Object.fromEntries(
    Object.entries(env).filter(
      ([name]) => !/^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|OBJECT_DIRECTORY)$/.test(name),
    ),
  );

export async function workTreesOf(folder: string, limits: Limits): Promise<string[]> {
  if (!repositoryOf(folder)) return [];
  const listing = await git(["worktree", "list", "--porcelain"], folder, limits).catch(() => "");
  return [...listing.matchAll(/^worktree (.+)$/gm)].map((match) => resolve(match[1] ?? ""));
}

/** Absolute paths. A folder stands for all that it holds. */
export async function untrackedIn(top: string, flags: string[], limits: Limits): Promise<string[]> {
  const listing = await git(["ls-files", "-z", "--others", "--directory", "--exclude-standard", ...flags], top, limits);
  return listing.split("\0").flatMap((name) => (name ? resolve(top, name) : []));
}

/** Those of `paths` that git ignores, and of which it tracks nothing. */
export async function ignoredAmong(paths: readonly string[], top: string, limits: Limits): Promise<string[]> {
  const literal = paths.map((path) => `:(literal)${path}`);
  const ignored = await untrackedIn(top, ["--ignored", "--", ...literal], limits).catch(() => []);
  return paths.filter((path) => ignored.some((each) => isInside(path, each)));
}
