import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { parse as parseLeniently } from "jsonc-parser";
import coerce from "semver/functions/coerce.js";
import satisfies from "semver/functions/satisfies.js";
import { Refusal } from "../model/refusal.ts";
import { attempt, isFile, readText, realPath, upwards } from "../system/files.ts";
import type { Folder } from "./folder.ts";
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

/** As much as can be made out, so that a package with a broken one is not passed over. */
export const parseManifest = (text: string | undefined): Manifest | undefined =>
  text ? (attempt(() => JSON.parse(text) ?? undefined) ?? parseLeniently(text.slice(text.indexOf("{")))) : undefined;

export const dependsOn = (manifest: Manifest | undefined, name: string): boolean =>
  Boolean(manifest?.devDependencies?.[name] ?? manifest?.dependencies?.[name]);

/** The copy that code in `from` would load. */
export function findPackage(name: string, { path: from, project: { env } }: Folder): InstalledPackage | undefined {
  const found = upwards(from)
    .map((each) => join(each, "node_modules", name, "package.json"))
    .find(isFile);
  if (found) {
    const folder = realPath(dirname(found));
    return installedAt(folder, parseManifest(readText(found)), createRequire(join(folder, "package.json")).resolve);
  }
  const pnpFile = pnpFileOf(from);
  const archived = pnpFile && lookUp(pnpFile, ["package", name, from], env);
  if (!archived) return undefined;
  const find = (specifier: string): string =>
    lookUp(pnpFile, ["module", specifier, archived.path], env)?.path ?? specifier;
  return installedAt(archived.path, archived.manifest as Manifest, find);
}

function installedAt(folder: string, manifest: Manifest | undefined, resolve: InstalledPackage["resolve"]) {
  const { version = "0", bin } = manifest ?? {};
  const scriptOf = (command: string): string => join(folder, (typeof bin === "string" ? bin : bin?.[command]) ?? "");
  return { folder, version, bin: scriptOf, resolve } satisfies InstalledPackage;
}

/** A prerelease counts as the version that it leads to. */
export const isAtLeast = (version: string, least: string): boolean => satisfies(coerce(version) ?? "", `>=${least}`);

const MANAGERS = [
  { name: "pnpm", lock: "pnpm-lock.yaml", add: "pnpm add -D" },
  { name: "yarn", lock: "yarn.lock", add: "yarn add -D" },
  { name: "bun", lock: "bun.lock", add: "bun add -d" },
  { name: "npm", lock: "package-lock.json", add: "npm install -D" },
];

const managerIn = (folder: Folder): (typeof MANAGERS)[number] | undefined =>
  MANAGERS.find(({ name, lock }) => folder.has(lock) || folder.manifest?.packageManager?.startsWith(`${name}@`));

/** The package manager that this project uses. */
export const managerName = (folder: Folder): string => folder.nearest(managerIn, "")?.name ?? "npm";

/** Like `findPackage`, but refuses with the command that this project would install it with. */
export function requirePackage(name: string, folder: Folder): InstalledPackage {
  const found = findPackage(name, folder);
  if (found) return found;
  throw new Refusal(notInstalled(name, folder));
}

export function notInstalled(name: string, folder: Folder): string {
  const declared = folder.upwards("").some(({ manifest }) => dependsOn(manifest, name));
  const add = `${folder.nearest(managerIn, "")?.add ?? "npm install -D"} ${name}`;
  const command = declared ? `${managerName(folder)} install (or ${add})` : add;
  return `${name} is not installed. Install it with: ${command}`;
}

/** What package managers rewrite on every install. */
export const installMarkersIn = (folder: string): string[] =>
  [".package-lock.json", ".modules.yaml", ".yarn-state.yml", ".yarn-integrity"].map((name) =>
    join(folder, "node_modules", name),
  );
