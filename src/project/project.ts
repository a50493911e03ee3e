import { existsSync } from "node:fs";
import { dirname, isAbsolute, relative, resolve, sep } from "node:path";
import { Refusal } from "../model/refusal.ts";
import { Cache } from "../system/cache.ts";
import type { Limits } from "../system/capture.ts";
import type { Env } from "../system/environment.ts";
import { attempt, isFolder, isInside, realPath, realPathSoFar } from "../system/files.ts";
import { Git } from "../system/git.ts";
import { isLinkedWorkTree, repositoryOf } from "../system/repository.ts";
import { Folder } from "./folder.ts";

export interface ProjectOptions {
  root?: string;
  allow?: string[];
  env: Env;
  /** The interpreter that a call names for all that it starts. */
  interpreter?: string;
  /** The repository's linked work trees, as far as they are known. */
  workTrees?: string[];
  /** In place of the user's. */
  cache?: Cache;
}

/**
 * The index of a project's folders, for one call: each file that it is asked about is read once.
 * It also knows which paths a call may name. That guards against mistakes; it is no sandbox.
 */
export class Project {
  readonly root: string;
  /** Why that is the root. */
  readonly reason: string;
  /** False where the root is only the working folder. */
  readonly isRootGiven: boolean;
  readonly env: Env;
  readonly cache: Cache;
  readonly interpreter?: string;
  private readonly allowed: string[];
  private readonly workTrees: string[];
  private readonly folders = new Map<string, Folder>();

  constructor(private readonly options: ProjectOptions) {
    const { root, allow = [], env, interpreter, workTrees = [] } = options;
    const variable = ["ASSAY_PROJECT_DIR", "PYTHON_MCP_PROJECT_DIR"].find((name) => env[name]);
    this.root = existingFolder(root || (variable && env[variable]) || ".", "The root");
    this.reason = root ? "--root" : variable ? `$${variable}` : "the working folder";
    this.isRootGiven = Boolean(root || variable);
    this.allowed = allow.map((folder) => existingFolder(folder, "--allow"));
    this.env = env;
    this.cache = options.cache ?? new Cache(env);
    this.interpreter = interpreter;
    this.workTrees = workTrees;
  }

  /** An empty index of the same project, for another call. */
  reopened(interpreter?: string): Project {
    return new Project({ ...this.options, workTrees: this.workTrees, interpreter });
  }

  /** The same settings with another root, and more folders that calls may name. */
  movedTo(root: string, allow: string[] = []): Project {
    return new Project({ root, allow: [...this.allowed, ...allow], env: this.env });
  }

  folder(path: string): Folder {
    const known = this.folders.get(path) ?? new Folder(path, this);
    this.folders.set(path, known);
    return known;
  }

  /** The folder that a path is, or that holds it. */
  folderOf(path: string): Folder {
    return this.folder(isFolder(path) ? path : dirname(path));
  }

  git(folder: string, limits: Limits): Git {
    return new Git(folder, this.env, limits);
  }

  /** A path as replies give it. */
  relative(path: string): string {
    return relative(this.root, path).replaceAll(sep, "/") || ".";
  }

  /** The absolute form of an existing path that a call names in `argument`, from `nearer` or else from the root. */
  async resolve(given: string, argument: string, limits: Limits, nearer = "."): Promise<string> {
    const path = [resolve(this.root, nearer, given)].find(existsSync) ?? resolve(this.root, given);
    if (!existsSync(path)) {
      const hint = given.startsWith("-") ? "Runner options go in args." : `Paths start from the root, ${this.root}.`;
      throw new Refusal(`${argument}: "${given}" does not exist. ${hint}`);
    }
    const real = realPath(path);
    if (!this.areaOf(real))
      this.workTrees.splice(0, Infinity, ...(await this.git(this.root, limits).workTrees()).map(realPath));
    if (!this.areaOf(real)) {
      throw new Refusal(
        `${argument}: "${given}" is outside the root, ${this.root}. Start Assay with --allow DIR to permit it.`,
      );
    }
    // A link inside the project keeps its own place, where its configuration applies.
    return this.areaOf(path) ? path : real;
  }

  /** A path or glob as one from the root. It starts from `nearer` if its first folder is there. */
  relativePattern(pattern: string, nearer = "."): string {
    if (isAbsolute(pattern)) return this.relative(this.areaOf(pattern) ? pattern : realPathSoFar(pattern));
    const isNearer = existsSync(resolve(this.root, nearer, pattern.split("/")[0] ?? ""));
    return isNearer ? this.relative(resolve(this.root, nearer, pattern)) : pattern;
  }

  /** The root, allowed folder or linked work tree that holds `path`. */
  areaOf(path: string): string | undefined {
    // The root's own work tree may reach above the root.
    const linked = this.workTrees.filter((tree) => !isInside(this.root, tree));
    return [this.root, ...this.allowed, ...linked].find((area) => isInside(path, area));
  }

  /** How far up from `path` its project reaches: to the top of its repository, if it is in one. */
  topOf(path: string): string {
    // A call's path may be asked about before the linked work trees are known.
    const linked = !this.areaOf(path) && repositoryOf(path);
    if (linked && isLinkedWorkTree(linked)) return linked;
    const area = this.areaOf(path) ?? this.root;
    return repositoryOf(area) ?? area;
  }
}

function existingFolder(given: string, what: string): string {
  const folder = attempt(() => resolve(given));
  if (!folder) throw new Refusal(`${what}: the working folder is gone or cannot be read. Give an absolute path.`);
  if (!isFolder(folder)) throw new Refusal(`${what}: ${folder} is not a folder.`);
  return realPath(folder);
}
