import { isAbsolute } from "node:path";
import { holdsProjects, isInProject } from "../engine/project-signs.ts";
import type { Project } from "../project/project.ts";
import { attempt, isFolder, realPath } from "../system/files.ts";
import { log } from "../system/log.ts";
import { RunStore } from "../system/run-store.ts";
import { parseArguments } from "../tools/arguments.ts";
import { details } from "../tools/details.ts";
import type { LongCalls } from "../tools/long-calls.ts";

/** Chooses each call's root, for a server that was given none and started in no project. */
export class RootChoice {
  private latest?: { key: string; project: Project };
  private readonly used = new Set<string>();
  private isAdrift?: boolean;

  constructor(
    private readonly started: Project,
    private readonly longCalls?: LongCalls,
  ) {}

  /** Settled by the first call that asks, so that the server's start reads no folder. */
  get isNeeded(): boolean {
    const { started } = this;
    this.isAdrift ??= !started.isRootGiven && attempt(() => !isInProject(started.reopened().folder(started.root)));
    return Boolean(this.isAdrift);
  }

  /** The project for a call, given the paths of the client's roots. */
  projectFor(roots: string[], tool?: string, given?: unknown): Project {
    const named = [...roots, this.started.env.CLAUDE_PROJECT_DIR ?? ""].filter((each) => isAbsolute(each));
    const folders = [...new Set(named.filter(isFolder).map(realPath))];
    const project = (folders.length > 0 && this.isNeeded && attempt(() => this.among(folders))) || this.started;
    this.used.add(project.root);
    const former = tool === details.name && this.used.size > 1 && attempt(() => this.ofRun(given, project));
    return former || project;
  }

  private among(folders: string[]): Project {
    const index = this.started.reopened();
    const isProject = (path: string): boolean => isInProject(index.folder(path)) || holdsProjects(index.folder(path));
    // Even an empty folder that the user has opened is a better root than one that the client happened to be in.
    const root = (folders.length > 1 && folders.find(isProject)) || (folders[0] as string);
    // A path belongs to the first folder that holds it, so the inner ones come first.
    const others = folders.filter((each) => each !== root).sort((a, b) => b.length - a.length);
    const key = JSON.stringify([root, others]);
    if (this.latest?.key !== key) {
      // It is kept, because it remembers the linked work trees.
      this.latest = { key, project: this.started.movedTo(root, others) };
      log("INFO", `the root is ${root}, from the client`);
    }
    return this.latest.project;
  }

  /** Runs are stored by root, and the one that `details` is asked for may be from before the root changed. */
  private ofRun(given: unknown, current: Project): Project | undefined {
    const { run, wait } = parseArguments(details.input, given);
    if (!run && !wait) return undefined;
    const holdsRun = (root: string): boolean =>
      new RunStore({ root, cache: current.cache }).list().some(({ id }) => id === run);
    const root = this.longCalls?.find(run)?.root ?? [current.root, ...this.used].find(holdsRun);
    return root && root !== current.root ? this.started.movedTo(root) : undefined;
  }
}
