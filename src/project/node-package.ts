import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { parse as parseLeniently } from "jsonc-parser";
import { globSync } from "tinyglobby";
import { attempt, isFile, readText, realPath, upwards } from "../system/files.ts";
import { lookUp, pnpFileOf } from "./plug-n-play.ts";

export interface Manifest {
  name?: string;
  version?: string;
  bin?: string | Record<string, string>;
  scripts?: Record<string, string>;
  dependencies?: Record<string, string>;
  devDependencies?: Record<string, string>;
  packageManager?: string;
  [setting: string]: unknown;
}

export interface InstalledPackage {
  folder: string;
  version: string;
  /** The script behind one of its commands. */
  bin(command: string): string;
  /** One of its modules, as its own code would find it. */
  resolve(specifier: string): string;
}

export const isNodePackage = (folder: string): boolean => isFile(join(folder, "package.json"));

/** As much as can be made out, so that a package with a broken one is not passed over. */
export function readManifest(folder: string): Manifest | undefined {
  const text = readText(join(folder, "package.json"));
  return text
    ? (attempt(() => JSON.parse(text) ?? undefined) ?? parseLeniently(text.slice(text.indexOf("{"))))
    : undefined;
}

export const dependsOn = (manifest: Manifest | undefined, name: string): boolean =>
  Boolean(manifest?.devDependencies?.[name] ?? manifest?.dependencies?.[name]);

/** The packages that npm, Yarn or pnpm takes for a folder's workspaces. */
export function workspacePackages(folder: string): string[] {
  const { workspaces } = readManifest(folder) ?? {};
  const forPnpm =
    /^packages:.*\n((?:\s*[-#].*\n?)*)/m.exec(
      readText(join(folder, "pnpm-workspace.yaml"))?.replaceAll("\r", "") ?? "",
    )?.[1] ?? "";
  const declared = [
    Object(workspaces).packages ?? workspaces ?? [],
    [...forPnpm.matchAll(/^\s*- *["']?([^"'\s#]+)/gm)].map(([, each]) => each),
  ].flat();
  const patterns = declared
    .filter((each) => typeof each === "string")
    .map((each) => `${each.replace(/\/$/, "")}/package.json`);
  if (patterns.length === 0) return [];
  const manifests = globSync(patterns, { cwd: folder, ignore: ["**/node_modules/**"], followSymbolicLinks: false });
  return manifests
    .sort()
    .map((file) => join(folder, dirname(file)))
    .filter((each) => each !== folder);
}

/** The copy that code in `from` would load. */
export function findPackage(name: string, from: string): InstalledPackage | undefined {
  const found = upwards(from)
    .map((each) => join(each, "node_modules", name, "package.json"))
    .find(isFile);
  if (!found) return findInArchives(name, from);
  const folder = realPath(dirname(found));
  return installedAt(folder, readManifest(folder), createRequire(join(folder, "package.json")).resolve);
}

function findInArchives(name: string, from: string): InstalledPackage | undefined {
  const pnpFile = pnpFileOf(from);
  const found = pnpFile && lookUp(pnpFile, "package", name, from);
  if (!found) return undefined;
  const find = (specifier: string): string => lookUp(pnpFile, "module", specifier, found.path)?.path ?? specifier;
  return installedAt(found.path, found.manifest as Manifest, find);
}

function installedAt(folder: string, manifest: Manifest | undefined, resolve: InstalledPackage["resolve"]) {
  const { version = "0", bin } = manifest ?? {};
  const scriptOf = (command: string): string => join(folder, (typeof bin === "string" ? bin : bin?.[command]) ?? "");
  return { folder, version, bin: scriptOf, resolve } satisfies InstalledPackage;
}

export function isAtLeast(version: string, least: string): boolean {
  const parts = version.split(".").map((part) => Number.parseInt(part, 10));
  return (
    (least
      .split(".")
      .map((part, index) => (parts[index] ?? 0) - Number(part))
      .find(Boolean) ?? 0) >= 0
  );
}

const MANAGERS = [
  { name: "pnpm", lock: "pnpm-lock.yaml", add: "pnpm add -D" },
  { name: "yarn", lock: "yarn.lock", add: "yarn add -D" },
  { name: "bun", lock: "bun.lock", add: "bun add -d" },
  { name: "npm", lock: "package-lock.json", add: "npm install -D" },
];

const managerOf = (folder: string): (typeof MANAGERS)[number] | undefined =>
  upwards(folder)
    .map((each) =>
      MANAGERS.find(
        ({ name, lock }) => isFile(join(each, lock)) || readManifest(each)?.packageManager?.startsWith(`${name}@`),
      ),
    )
    .find(Boolean);

/** The package manager that this project uses. */
export const managerName = (folder: string): string => managerOf(folder)?.name ?? "npm";

/** Says that a package is missing, and how this project would install it. */
export function notInstalled(name: string, folder: string): string {
  const declared = upwards(folder).some((each) => dependsOn(readManifest(each), name));
  const add = `${managerOf(folder)?.add ?? "npm install -D"} ${name}`;
  return `${name} is not installed. Install it with: ${declared ? `${managerName(folder)} install (or ${add})` : add}`;
}
