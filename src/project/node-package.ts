import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { delimiter, dirname, join } from "node:path";
import { parse as parseLeniently } from "jsonc-parser";
import { globSync } from "tinyglobby";
import { attempt, isFile, readText, realPath, upwards } from "../system/files.ts";
import { withPath } from "./environment.ts";
import { variablesFor } from "./settings.ts";
import type { Workspace } from "./workspace.ts";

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
  if (!found) return undefined;
  const folder = realPath(dirname(found));
  const { version = "0", bin } = readManifest(folder) ?? {};
  return {
    folder,
    version,
    bin: (command) => join(folder, (typeof bin === "string" ? bin : bin?.[command]) ?? ""),
    resolve: createRequire(join(folder, "package.json")).resolve,
  };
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

/** The environment of an npm script in `folder`: the project's commands come first. */
export function scriptEnvironment(folder: string, workspace: Workspace): NodeJS.ProcessEnv {
  const commands = upwards(folder).map((each) => join(each, "node_modules", ".bin"));
  return { ...withPath(commands.filter(existsSync).join(delimiter)), ...variablesFor(folder, workspace) };
}

const MANAGERS = [
  { name: "pnpm", lock: "pnpm-lock.yaml", add: "pnpm add -D" },
  { name: "yarn", lock: "yarn.lock", add: "yarn add -D" },
  { name: "bun", lock: "bun.lock", add: "bun add -d" },
  { name: "npm", lock: "package-lock.json", add: "npm install -D" },
];

/** Says that a package is missing, and how this project would install it. */
export function notInstalled(name: string, folder: string): string {
  const folders = upwards(folder);
  if (folders.some((each) => isFile(join(each, ".pnp.cjs")))) {
    return `${name} is not in node_modules, and Yarn Plug'n'Play is not supported. Set nodeLinker: node-modules in .yarnrc.yml.`;
  }
  const manager = folders
    .map((each) =>
      MANAGERS.find(
        ({ name, lock }) => isFile(join(each, lock)) || readManifest(each)?.packageManager?.startsWith(`${name}@`),
      ),
    )
    .find(Boolean);
  const declared = folders.some((each) => dependsOn(readManifest(each), name));
  const add = `${manager?.add ?? "npm install -D"} ${name}`;
  return `${name} is not installed. Install it with: ${declared ? `${manager?.name ?? "npm"} install (or ${add})` : add}`;
}
