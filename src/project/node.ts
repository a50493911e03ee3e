// The Node that a package's tests and checkers run on.
import { basename, resolve } from "node:path";
import rcompare from "semver/functions/rcompare.js";
import satisfies from "semver/functions/satisfies.js";
import minVersion from "semver/ranges/min-version.js";
import { Refusal } from "../model/refusal.ts";
import { findOnPath, isFile, moved, realPath, statOf } from "../system/files.ts";
import { runToEnd } from "../system/run-to-end.ts";
import { languagesOf, nodeIn } from "./interpreter.ts";
import { installedNodes, type WantedNode, wantedNode } from "./node-versions.ts";
import { settingsFor } from "./settings.ts";
import type { Workspace } from "./workspace.ts";

export interface Node {
  path: string;
  version: string;
  /** Why this one. */
  reason: string;
  /** What to say if the project asks for another version. */
  mismatch?: string;
}

/** The oldest that the reporters run on. */
const OLDEST = 18;

export const OWN_NODE: Node = {
  path: process.execPath,
  version: process.versions.node,
  reason: "the one that runs Assay",
};

export function findNode(folder: string, workspace: Workspace, given?: string): Node {
  const { original } = workspace;
  if (original) return findNode(moved(folder, original.copy, original.top), original.workspace, given);
  const wanted = wantedNode(folder, workspace.topOf(folder));
  const node = chosenNode(folder, workspace, given ?? workspace.interpreter) ?? (wanted && bestFor(wanted)) ?? OWN_NODE;
  if (!wanted || fits(node, wanted.range)) return node;
  const isTooOld = !satisfies(`${OLDEST}.0.0`, wanted.range) && (minVersion(wanted.range)?.major ?? 0) < OLDEST;
  const remedy = isTooOld
    ? `Assay needs ${OLDEST} or later.`
    : "Install that version with a version manager, or give its path as interpreter.";
  return { ...node, mismatch: `${wanted.place} asks for Node ${wanted.text}, but this is ${node.version}. ${remedy}` };
}

const fits = ({ version }: Node, range: string): boolean => satisfies(version, range, { includePrerelease: true });

const isNode = (interpreter: string | undefined, from: string): interpreter is string =>
  interpreter !== undefined && languagesOf(interpreter, from).includes("javascript");

function chosenNode(folder: string, workspace: Workspace, given: string | undefined): Node | undefined {
  if (isNode(given, workspace.root)) return namedNode(given, workspace.root, "the interpreter argument");
  const set = settingsFor(folder, workspace).find((each) => isNode(each.interpreter, each.folder));
  return set?.interpreter ? namedNode(set.interpreter, set.folder, set.place, `${set.place}: `) : undefined;
}

function namedNode(given: string, from: string, reason: string, place = ""): Node {
  const local = resolve(from, given);
  const path = nodeIn(local) ?? (isFile(local) ? local : basename(given) === given ? findOnPath(given) : undefined);
  const refusal = (why: string): Refusal => new Refusal(`${place}interpreter: "${given}" ${why}`);
  if (!path) throw refusal("was not found. Give a Node executable or its installation's folder.");
  const version = versionOf(path);
  if (!version) throw refusal("does not start as Node.");
  if (!satisfies(version, `>=${OLDEST}`, { includePrerelease: true }))
    throw refusal(`is Node ${version}. Assay needs ${OLDEST} or later.`);
  return { path, version, reason };
}

/** Assay's own if it fits, else the newest that does. Failing that, one of the same major version is closest. */
function bestFor({ place, range }: WantedNode): Node | undefined {
  if (fits(OWN_NODE, range)) return OWN_NODE;
  const managed = installedNodes()
    .sort((a, b) => rcompare(a.version, b.version))
    .map(({ path, version, manager }) => ({ path, version, reason: `${place} asks for it; from ${manager}` }));
  const usable = [OWN_NODE, ...managed, ...onPath(place)].filter((node) => fits(node, `>=${OLDEST}`));
  const major = String(minVersion(range)?.major);
  return usable.find((node) => fits(node, range)) ?? usable.find((node) => fits(node, major));
}

/** Not a version manager's shim, which may download a Node when it is started. */
function onPath(place: string): Node[] {
  const found = findOnPath("node");
  const path = found && realPath(found);
  const isReal = path && path !== OWN_NODE.path && /^node(js)?(\.exe)?$/.test(basename(path)) && !/shims/.test(path);
  const version = isReal ? versionOf(path) : undefined;
  return isReal && version ? [{ path, version, reason: `${place} asks for it; from PATH` }] : [];
}

const versions = new Map<string, string | undefined>();

function versionOf(path: string): string | undefined {
  const key = `${realPath(path)} ${statOf(path)?.ctimeMs}`;
  if (!versions.has(key)) versions.set(key, /^v(\d+\.\d+\.\d+\S*)/.exec(runToEnd(path, ["--version"], "").stdout)?.[1]);
  return versions.get(key);
}
