import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import picomatch from "picomatch";
import { GitIgnore } from "../../project/git-ignore.ts";
import { isNamedAs } from "../../project/ignore.ts";
import type { Env } from "../../system/environment.ts";
import { attempt, upwards } from "../../system/files.ts";
import type { Git } from "../../system/git.ts";
import { isLinkedWorkTree } from "../../system/repository.ts";

/** The swap, lock and backup files of Vim, Emacs, JetBrains, Sublime Text, Kate and GNOME's editors. */
const isEditorFile = picomatch(
  [".*.sw[a-px]", "*~", "4913", ".#*", "#*#", "*___jb_{tmp,old}___", ".subl*.tmp", "*.kate-swp", ".goutputstream-*"],
  { dot: true },
);

const isEnvironmentFolder = (folder: string): boolean =>
  ["pyvenv.cfg", "conda-meta"].some((name) => existsSync(join(folder, name)));

/** What is left out whatever the ignore files say. */
export function isNeverWatched(path: string, isFolder: boolean): boolean {
  const name = basename(path);
  if (isNamedAs(name, "state", "cache", "installed")) return true;
  return isFolder ? isEnvironmentFolder(path) || isLinkedWorkTree(path) : isEditorFile(name);
}

/** What `assay watch` leaves out of a folder, by the ignore files as they were when it was read. */
export class Unwatched {
  private constructor(
    private readonly top: string,
    private readonly gitIgnore: GitIgnore,
    /** The files that git tracks although a pattern matches them, and their folders. */
    private readonly tracked: ReadonlySet<string>,
  ) {}

  /** Outside a repository git answers nothing, and the `.gitignore` files alone apply. */
  static async read(git: Git, env: Env): Promise<Unwatched> {
    const top = git.folder;
    const ask = async (...args: string[]): Promise<string> => (await git.run(args).catch(() => "")).trim();
    const [personal, local, tracked] = await Promise.all([
      ask("config", "--path", "core.excludesFile"),
      ask("rev-parse", "--git-path", "info/exclude"),
      git.paths(["ls-files", "-z", "--cached", "--ignored", "--exclude-standard"]).catch(() => []),
    ]);
    const config = env.XDG_CONFIG_HOME || join(attempt(homedir) ?? top, ".config");
    const excludes = [personal || join(config, "git", "ignore"), local].filter(Boolean);
    const gitIgnore = new GitIgnore(top, excludes);
    return new Unwatched(top, gitIgnore, new Set(tracked.flatMap((file) => upwards(file, top))));
  }

  /** The files and folders that git has begun to track since `former` was read, although a pattern matches them. */
  trackedSince(former: Unwatched): string[] {
    return [...this.tracked].filter((path) => !former.tracked.has(path));
  }

  /** For an entry of a folder that is watched. */
  hasEntry(path: string, isFolder: boolean): boolean {
    if (path === this.top || this.tracked.has(path)) return false;
    return this.gitIgnore.ignores(path, isFolder) || isNeverWatched(path, isFolder);
  }

  /** A new folder is watched before the file that marks it as an environment is written. */
  hasFile(path: string): boolean {
    return this.hasEntry(path, false) || upwards(dirname(path), this.top).some((each) => this.hasEntry(each, true));
  }
}
