import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { expandId, isWithin, joinId, splitId } from "../model/ids.ts";
import { Refusal } from "../model/refusal.ts";
import type { Workspace } from "../project/workspace.ts";
import type { Limits } from "../system/capture.ts";
import { isFolder, isInside } from "../system/files.ts";
import { FailedTests } from "./failed-tests.ts";
import { RUNNERS } from "./registry.ts";
import type { Suite, Target } from "./runner.ts";
import { findSuites, targetOfId, withoutOverlap } from "./suites.ts";

export interface Selection {
  path?: string;
  nodeIds?: string[];
  lastFailed?: boolean;
  framework?: string;
}

/** The suites that a call's path, ids and `last_failed` come to. Each narrows the others. */
export async function selectSuites(selection: Selection, workspace: Workspace, limits: Limits): Promise<Suite[]> {
  const { path, nodeIds = [], framework } = selection;
  const scope = path ? await targetOf(path, "path", workspace, limits) : { path: workspace.root };
  const failed = new FailedTests(workspace);
  const known = nodeIds.some((id) => id.endsWith("…")) ? (failed.read() ?? []).flatMap(({ ids }) => ids) : [];

  const named: Target[] = [];
  for (const id of nodeIds.flatMap((each) => expandId(each, known))) {
    const target = await targetOf(path ? fromScope(id, scope.path, workspace) : id, "node_ids", workspace, limits);
    if (path && !isInside(target.path, scope.path)) {
      throw new Refusal(`node_ids: "${id}" is not inside path "${path}". Leave path out.`);
    }
    named.push(target);
  }
  const targets = named.length > 0 ? named : [scope];
  return selection.lastFailed
    ? failedSuites(failed, targets, selection, workspace)
    : findSuites(targets, { framework, scope: scope.path }, workspace);
}

async function targetOf(id: string, argument: string, workspace: Workspace, limits: Limits): Promise<Target> {
  const { file, name } = splitId(id);
  if (!file.trim()) throw new Refusal(`${argument}: "${id}" names no file. An id is file::name.`);
  const path = await workspace.resolve(file, argument, limits);
  if (name && isFolder(path)) throw new Refusal(`${argument}: "${file}" is a folder, so it has no test "${name}".`);
  return { path, names: name ? [name] : undefined };
}

/** Ids start from the root; one that is not there may start from `path`. */
function fromScope(id: string, scope: string, workspace: Workspace): string {
  const { file, name } = splitId(id);
  const fromRoot = resolve(workspace.root, file);
  const nearer = resolve(isFolder(scope) ? scope : dirname(scope), file);
  return (existsSync(fromRoot) && isInside(fromRoot, scope)) || !existsSync(nearer) ? id : joinId(nearer, name);
}

function failedSuites(failed: FailedTests, targets: Target[], selection: Selection, workspace: Workspace): Suite[] {
  failed.refuseIfOutdated();
  const scopes = targets.map(({ path, names }) => joinId(workspace.relative(path), names?.[0]));
  const inScope = (id: string): string[] =>
    scopes.some((scope) => scope === "." || isWithin(id, scope)) ? [id] : scopes.filter((scope) => isWithin(scope, id));
  return (failed.read() ?? []).flatMap(({ framework, home, step, way, seedFlag, ids }) => {
    const runner = RUNNERS.find(({ name }) => name === framework);
    const remaining = ids
      .flatMap(inScope)
      .map((id) => targetOfId(id, workspace.root))
      .filter(({ path }) => existsSync(path));
    if (!runner || remaining.length === 0 || (selection.framework ?? framework) !== framework) return [];
    return [{ runner, home, step, way: { ...way, seedFlag }, targets: withoutOverlap(remaining, home) }];
  });
}
