import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { expandId, isWithin, joinId, splitId } from "../model/ids.ts";
import { Refusal } from "../model/refusal.ts";
import type { Project } from "../project/project.ts";
import type { Target } from "../runners/job.ts";
import { RUNNERS } from "../runners/registry.ts";
import type { Limits } from "../system/capture.ts";
import { isFolder, isInside } from "../system/files.ts";
import { FailedTests } from "./last-failed.ts";
import type { Suite } from "./suite.ts";
import { findSuites, type SuiteSearch } from "./suites.ts";
import { targetOfId, withoutOverlap } from "./targets.ts";

export interface Selection {
  path?: string;
  nodeIds?: string[];
  lastFailed?: boolean;
  framework?: string;
}

/** The suites that a call's path, ids and `last_failed` come to. Each narrows the others. */
export async function planSuites(selection: Selection, search: SuiteSearch): Promise<Suite[]> {
  const {
    limits,
    tree: { project },
  } = search;
  const { path, nodeIds = [], framework } = selection;
  const scope = path ? await targetOf(path, "path", project, limits) : { path: project.root };
  const failed = new FailedTests(project);
  const known = nodeIds.some((id) => id.endsWith("…")) ? (failed.read() ?? []).flatMap(({ ids }) => ids) : [];

  const named: Target[] = [];
  for (const id of nodeIds.flatMap((each) => expandId(each, known))) {
    const target = await targetOf(path ? fromScope(id, scope.path, project) : id, "node_ids", project, limits);
    if (path && !isInside(target.path, scope.path)) {
      throw new Refusal(`node_ids: "${id}" is not inside path "${path}". Leave path out.`);
    }
    named.push(target);
  }
  const targets = named.length > 0 ? named : [scope];
  return selection.lastFailed
    ? failedSuites(failed, targets, selection, project)
    : findSuites(targets, { ...search, framework, scope: scope.path });
}

async function targetOf(id: string, argument: string, project: Project, limits: Limits): Promise<Target> {
  const { file, name } = splitId(id);
  if (!file.trim()) throw new Refusal(`${argument}: "${id}" names no file. An id is file::name.`);
  const path = await project.resolve(file, argument, limits);
  if (name && isFolder(path)) throw new Refusal(`${argument}: "${file}" is a folder, so it has no test "${name}".`);
  return { path, names: name ? [name] : undefined };
}

/** Ids start from the root; one that is not there may start from `path`. */
function fromScope(id: string, scope: string, project: Project): string {
  const { file, name } = splitId(id);
  const fromRoot = resolve(project.root, file);
  const nearer = resolve(isFolder(scope) ? scope : dirname(scope), file);
  return (existsSync(fromRoot) && isInside(fromRoot, scope)) || !existsSync(nearer) ? id : joinId(nearer, name);
}

function failedSuites(failed: FailedTests, targets: Target[], selection: Selection, project: Project): Suite[] {
  failed.refuseIfOutdated();
  const scopes = targets.map(({ path, names }) => joinId(project.relative(path), names?.[0]));
  const inScope = (id: string): string[] =>
    scopes.some((scope) => scope === "." || isWithin(id, scope)) ? [id] : scopes.filter((scope) => isWithin(scope, id));
  return (failed.read() ?? []).flatMap(({ framework, folder, step, options, seedFlag, ids }) => {
    const runner = RUNNERS.find(({ name }) => name === framework);
    const remaining = ids
      .flatMap(inScope)
      .map((id) => targetOfId(id, project.root))
      .filter(({ path }) => existsSync(path));
    if (!runner || remaining.length === 0 || (selection.framework ?? framework) !== framework) return [];
    const scope = { folder: project.folder(folder), targets: withoutOverlap(remaining, folder), step };
    return [{ ...scope, runner, options: { ...options, seedFlag } }];
  });
}
