import { existsSync } from "node:fs";
import { isAbsolute, join, relative, resolve, sep } from "node:path";
import { Refusal } from "../model/refusal.ts";
import { cacheFolder, digest } from "../system/cache.ts";
import type { Limits } from "../system/capture.ts";
import { attempt, isFolder, isInside, realPath, realPathSoFar } from "../system/files.ts";
import { repositoryOf, workTreesOf } from "../system/git.ts";
import { writeProblem } from "../system/writing.ts";

/** What a temporary copy of a repository stands for. */
export interface Original {
  workspace: Workspace;
  /** The top of the repository, and of the copy. */
  top: string;
  copy: string;
}

/** The root, and the folders outside it that calls may name. This guards against mistakes; it is no sandbox. */
export class Workspace {
  readonly root: string;
  /** Why that is the root. */
  readonly reason: string;
  readonly interpreter?: string;
  private readonly allowed: string[];
  private workTrees: string[] = [];

  constructor(
    { root, allow = [] }: { root?: string; allow?: string[] },
    readonly original?: Original,
  ) {
    const variable = ["ASSAY_PROJECT_DIR", "PYTHON_MCP_PROJECT_DIR"].find((name) => process.env[name]);
    this.root = existingFolder(root || (variable && process.env[variable]) || ".", "The root");
    this.reason = root ? "--root" : variable ? `$${variable}` : "the working folder";
    this.allowed = allow.map((folder) => existingFolder(folder, "--allow"));
  }

  /** The same, for a call that names the interpreter for all that it starts. */
  withInterpreter(interpreter: string | undefined): Workspace {
    return interpreter ? Object.assign(new Workspace({ root: this.root, allow: this.allowed }), { interpreter }) : this;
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
    if (!this.areaOf(real)) this.workTrees = (await workTreesOf(this.root, limits)).map(realPath);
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

  /**
   * Where a tool keeps its state for `key` between runs. A copy's goes when the copy does.
   * A tool fails if it cannot write there, so it gets `scratch` when the cache is read-only or full.
   */
  stateFor(tool: string, key: string, scratch: string): string {
    const folder = this.original ? join(this.original.copy, "..", `.${tool}`) : cacheFolder(tool);
    return join(writeProblem(folder) ? scratch : folder, digest(key));
  }

  /** How far up from `path` its project reaches: to the top of its repository, if it is in one. */
  topOf(path: string): string {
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
