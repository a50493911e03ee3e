// The Node that a package's tests and checkers run on.

import { basename, dirname, resolve } from "node:path";
import rcompare from "semver/functions/rcompare.js";
import satisfies from "semver/functions/satisfies.js";
import minVersion from "semver/ranges/min-version.js";
import { Refusal } from "../model/refusal.ts";
import { type Env, findOnPath } from "../system/environment.ts";
import { isFile, realPath, statOf } from "../system/files.ts";
import { bundledNode } from "../system/installation.ts";
import { runToEnd } from "../system/run-to-end.ts";
import type { Folder } from "./folder.ts";
import { BUNDLED_NODE, type Interpreter, namedInterpreter, nodeIn } from "./interpreter.ts";
import { installedNodes, type WantedNode, wantedNode } from "./node-versions.ts";

export type Node = Interpreter & { version: string };

/** The oldest that the reporters run on. */
const OLDEST = 18;

export const OWN_NODE: Node = {
  path: process.execPath,
  version: process.versions.node,
  reason: "the one that runs Assay",
};

/** The Node that came with the wheel is not the project's, so it runs the project's code only if that is asked for. */
const IS_OWN_BUNDLED = OWN_NODE.path === bundledNode();

export const findNode = (folder: Folder, given?: string): Node => nodeIfAny(folder, given) ?? refuseNoNode(folder);

function refuseNoNode(folder: Folder): never {
  const found = findOnPath("node", folder.project.env);
  const version = firstOnPath(folder)?.version;
  const state = !found ? "there is none on PATH" : `${found} ${version ? `is ${version}` : "does not start"}`;
  throw new Refusal(
    `The project's JavaScript needs Node ${OLDEST} or later, and ${state}. Install Node. ` +
      `Or, to use the one that came with Assay (${OWN_NODE.version}), give "${BUNDLED_NODE}" as the interpreter argument or setting.`,
  );
}

/** Nothing if the machine has only the bundled Node. */
export function nodeIfAny(folder: Folder, given?: string): Node | undefined {
  const wanted = wantedNode(folder);
  const node = namedNode(folder, given) ?? (wanted && bestFor(wanted, folder)) ?? defaultNode(folder);
  if (!node || !wanted || fits(node, wanted.range)) return node;
  const isTooOld = !satisfies(`${OLDEST}.0.0`, wanted.range) && (minVersion(wanted.range)?.major ?? 0) < OLDEST;
  const remedy = isTooOld
    ? `Assay needs ${OLDEST} or later.`
    : "Install that version with a version manager, or give its path as interpreter.";
  return { ...node, mismatch: `${wanted.place} asks for Node ${wanted.text}, but this is ${node.version}. ${remedy}` };
}

const fits = ({ version }: Node, range: string): boolean => satisfies(version, range, { includePrerelease: true });

/** The folders to put first on PATH, so that a test or a script that starts `node` gets this one. */
export function foldersFor(node: Interpreter | undefined): string[] {
  const isImplied = node === OWN_NODE || node?.isOnPath || (node?.path === OWN_NODE.path && !IS_OWN_BUNDLED);
  return !node || isImplied ? [] : [dirname(node.path)];
}

/** For a project that asks for no version. A desktop client may lack the PATH that a version manager sets. */
function defaultNode(folder: Folder): Node | undefined {
  if (!IS_OWN_BUNDLED) return OWN_NODE;
  const { env } = folder.project;
  const node = findOnPath("node", env) ? firstOnPath(folder) : managedNodes("the newest installed", env)[0];
  return node && fits(node, `>=${OLDEST}`) ? node : undefined;
}

/** What `node` starts in this folder. It may be a shim, whose version can change between calls. */
function firstOnPath(folder: Folder): Node | undefined {
  const { env } = folder.project;
  return folder.memo(firstOnPath, () => {
    const path = findOnPath("node", env);
    const version = path && askVersion(path, env, folder.path);
    return path && version ? { path, version, reason: "first on PATH", isOnPath: true } : undefined;
  });
}

const managedNodes = (why: string, env: Env): Node[] =>
  installedNodes(env)
    .sort((a, b) => rcompare(a.version, b.version))
    .map(({ path, version, manager }) => ({ path, version, reason: `${why}; from ${manager}` }));

function namedNode(folder: Folder, given: string | undefined): Node | undefined {
  const named = namedInterpreter("javascript", folder, given);
  if (!named) return undefined;
  const { name, from, reason, refusal } = named;
  const { env } = folder.project;
  const local = resolve(from, name);
  const onDisk = nodeIn(local) ?? (isFile(local) ? local : basename(name) === name ? findOnPath(name, env) : undefined);
  const path = name === BUNDLED_NODE ? bundledNode() : onDisk;
  if (!path && name === BUNDLED_NODE) throw refusal("comes only with Assay's wheel and its extra, assay-mcp[node].");
  if (!path) throw refusal("was not found. Give a Node executable or its installation's folder.");
  const version = versionOf(path, env);
  if (!version) throw refusal("does not start as Node.");
  if (!satisfies(version, `>=${OLDEST}`, { includePrerelease: true }))
    throw refusal(`is Node ${version}. Assay needs ${OLDEST} or later.`);
  return { path, version, reason };
}

/** The default if it fits, else the newest that does. Failing that, one of the same major version is closest. */
function bestFor({ place, range }: WantedNode, folder: Folder): Node | undefined {
  const { env } = folder.project;
  const first = IS_OWN_BUNDLED ? firstOnPath(folder) : OWN_NODE;
  const isUsable = (node: Node | undefined): node is Node => node !== undefined && fits(node, `>=${OLDEST}`);
  if (isUsable(first) && fits(first, range)) return first;
  const usable = [first, ...managedNodes(`${place} asks for it`, env), ...onPath(place, env)].filter(isUsable);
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
  if (!versions.has(key)) versions.set(key, askVersion(path, env));
  return versions.get(key);
}

const askVersion = (program: string, env: Env, cwd?: string): string | undefined =>
  /^v(\d+\.\d+\.\d+\S*)/.exec(runToEnd({ program, args: ["--version"], env, cwd }).stdout)?.[1];
