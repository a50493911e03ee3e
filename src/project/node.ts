// The Node that a package's tests and checkers run on.

import { basename, resolve } from "node:path";
import rcompare from "semver/functions/rcompare.js";
import satisfies from "semver/functions/satisfies.js";
import minVersion from "semver/ranges/min-version.js";
import { type Env, findOnPath } from "../system/environment.ts";
import { isFile, realPath, statOf } from "../system/files.ts";
import { runToEnd } from "../system/run-to-end.ts";
import type { Folder } from "./folder.ts";
import { type Interpreter, namedInterpreter, nodeIn } from "./interpreter.ts";
import { installedNodes, type WantedNode, wantedNode } from "./node-versions.ts";

export type Node = Interpreter & { version: string };

/** The oldest that the reporters run on. */
const OLDEST = 18;

export const OWN_NODE: Node = {
  path: process.execPath,
  version: process.versions.node,
  reason: "the one that runs Assay",
};

export function findNode(folder: Folder, given?: string): Node {
  const wanted = wantedNode(folder);
  const node = namedNode(folder, given) ?? (wanted && bestFor(wanted, folder.project.env)) ?? OWN_NODE;
  if (!wanted || fits(node, wanted.range)) return node;
  const isTooOld = !satisfies(`${OLDEST}.0.0`, wanted.range) && (minVersion(wanted.range)?.major ?? 0) < OLDEST;
  const remedy = isTooOld
    ? `Assay needs ${OLDEST} or later.`
    : "Install that version with a version manager, or give its path as interpreter.";
  return { ...node, mismatch: `${wanted.place} asks for Node ${wanted.text}, but this is ${node.version}. ${remedy}` };
}

const fits = ({ version }: Node, range: string): boolean => satisfies(version, range, { includePrerelease: true });

function namedNode(folder: Folder, given: string | undefined): Node | undefined {
  const named = namedInterpreter("javascript", folder, given);
  if (!named) return undefined;
  const { name, from, reason, refusal } = named;
  const { env } = folder.project;
  const local = resolve(from, name);
  const path = nodeIn(local) ?? (isFile(local) ? local : basename(name) === name ? findOnPath(name, env) : undefined);
  if (!path) throw refusal("was not found. Give a Node executable or its installation's folder.");
  const version = versionOf(path, env);
  if (!version) throw refusal("does not start as Node.");
  if (!satisfies(version, `>=${OLDEST}`, { includePrerelease: true }))
    throw refusal(`is Node ${version}. Assay needs ${OLDEST} or later.`);
  return { path, version, reason };
}

/** Assay's own if it fits, else the newest that does. Failing that, one of the same major version is closest. */
function bestFor({ place, range }: WantedNode, env: Env): Node | undefined {
  if (fits(OWN_NODE, range)) return OWN_NODE;
  const managed = installedNodes(env)
    .sort((a, b) => rcompare(a.version, b.version))
    .map(({ path, version, manager }) => ({ path, version, reason: `${place} asks for it; from ${manager}` }));
  const usable = [OWN_NODE, ...managed, ...onPath(place, env)].filter((node) => fits(node, `>=${OLDEST}`));
  const major = String(minVersion(range)?.major);
  return usable.find((node) => fits(node, range)) ?? usable.find((node) => fits(node, major));
}

/** Not a version manager's shim, which may download a Node when it is started. */
function onPath(place: string, env: Env): Node[] {
  const found = findOnPath("node", env);
  const path = found && realPath(found);
  const isReal = path && path !== OWN_NODE.path && /^node(js)?(\.exe)?$/.test(basename(path)) && !/shims/.test(path);
  const version = isReal ? versionOf(path, env) : undefined;
  return isReal && version ? [{ path, version, reason: `${place} asks for it; from PATH` }] : [];
}

const versions = new Map<string, string | undefined>();

function versionOf(path: string, env: Env): string | undefined {
  const key = `${realPath(path)} ${statOf(path)?.ctimeMs}`;
  if (!versions.has(key))
    versions.set(key, /^v(\d+\.\d+\.\d+\S*)/.exec(runToEnd({ program: path, args: ["--version"], env }).stdout)?.[1]);
  return versions.get(key);
}
