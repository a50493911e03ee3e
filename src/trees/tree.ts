import { delimiter, isAbsolute, join } from "node:path";
import type { Folder } from "../project/folder.ts";
import { editableFolders } from "../project/installed-python.ts";
import type { Interpreter } from "../project/interpreter.ts";
import { Project, type ProjectOptions } from "../project/project.ts";
import { activated } from "../project/python.ts";
import { digest } from "../system/cache.ts";
import type { Limits } from "../system/capture.ts";
import type { Env } from "../system/environment.ts";
import { isFolder, isInside, moved, realPath } from "../system/files.ts";
import { reporterPath } from "../system/installation.ts";
import { writeProblem } from "../system/writing.ts";

/** Where a run happens, and the time that it has. */
export interface Place {
  tree: Tree;
  /** A folder of that tree, which is the working folder. */
  folder: Folder;
  limits: Limits;
}

interface Origin {
  project: Project;
  /** The top of the repository, and of the copy. */
  top: string;
  copy: string;
  hasBuilt?: boolean;
}

/**
 * The files that a run sees: the user's work tree, or a temporary copy (`copy.ts`).
 * A copy has no interpreters or installed packages of its own, and uses those of the work tree.
 */
export class Tree {
  constructor(
    readonly project: Project,
    private readonly origin?: Origin,
  ) {}

  get isCopy(): boolean {
    return this.origin !== undefined;
  }

  /** Whether a test script's set-up has run in this copy. It may have written to the work tree's packages. */
  get hasBuilt(): boolean {
    return Boolean(this.origin?.hasBuilt);
  }

  noteBuild(): void {
    if (this.origin) this.origin.hasBuilt = true;
  }

  /** The same tree with an empty index, for when its files have changed. */
  reopened(options: Pick<ProjectOptions, "env" | "cache">): Tree {
    return new Tree(new Project({ ...options, root: this.project.root }), this.origin);
  }

  fromWorkTree(path: string): string {
    return this.origin ? moved(path, this.origin.top, this.origin.copy) : path;
  }

  toWorkTree(path: string): string {
    return this.origin ? moved(path, this.origin.copy, this.origin.top) : path;
  }

  /** The work tree's folder that one of this tree stands for. Interpreters are looked for there. */
  original(folder: Folder): Folder {
    return this.origin?.project.folder(this.toWorkTree(folder.path)) ?? folder;
  }

  /** The variables with which `python` imports this tree, wherever its editable installs lead. */
  pythonVariables(python: Interpreter, folder: Folder): Env {
    const env = activated(python, folder);
    if (!this.origin) return env;
    const { top, copy } = this.origin;
    const editable = editableFolders(python.path).filter((each) => isInside(realPath(each), top));
    const folders = [...(env.PYTHONPATH?.split(delimiter).filter(Boolean) ?? []), ...editable]
      .map((each) => (isAbsolute(each) ? this.fromWorkTree(realPath(each)) : each))
      .filter((each) => !isAbsolute(each) || isFolder(each));
    const PYTHONPATH = [reporterPath("python/assay_copy"), ...folders].join(delimiter);
    return { ...env, PYTHONPATH, ASSAY_COPY: JSON.stringify([top, copy, this.escapesFile]) };
  }

  /** Where a copy's Python notes each time that it may have reached the work tree. */
  get escapesFile(): string {
    return join(this.origin?.copy ?? "", "..", ".escapes");
  }

  /**
   * Where a tool keeps its state for `key` between runs. A copy's goes when the copy does.
   * A tool fails if it cannot write there, so it gets `scratch` when the cache is read-only or full.
   */
  stateFor(tool: string, key: string, scratch: string): string {
    const folder = this.origin ? join(this.origin.copy, "..", `.${tool}`) : this.project.cache.folder(tool);
    return join(writeProblem(folder) ? scratch : folder, digest(key));
  }
}
