// What keeps a copy of the base from proving that a problem is old: it uses today's installed packages.

import { basename, dirname, join, resolve } from "node:path";
import { globSync } from "tinyglobby";
import type { TestRun } from "../model/results.ts";
import type { Folder } from "../project/folder.ts";
import { installRecords, snapshotInstalls } from "../project/installed-python.ts";
import { installMarkersIn } from "../project/node-package.ts";
import { findEnvironment } from "../project/python.ts";
import { RUNNERS } from "../runners/registry.ts";
import { entriesOf, isInside, statOf } from "../system/files.ts";
import type { Base } from "./base.ts";
import { writtenAt } from "./change-times.ts";

/** A suite or a checker, and whose packages it uses. It may use both. */
export interface User {
  folder: Folder;
  language?: string;
}

const FILES = {
  python: {
    lock: /^((uv|poetry|pdm|Pipfile|pixi|conda)[.-]lock.*|pylock.*\.toml|(requirements|constraints).*\.(txt|lock))$/,
    manifest: /^(pyproject\.toml|setup\.(py|cfg)|Pipfile|environment\.ya?ml|requirements.*\.(in|txt))$/,
  },
  javascript: {
    lock: /^((package|pnpm)-lock\.(json|yaml)|(yarn|bun)\.lockb?|npm-shrinkwrap\.json)$/,
    manifest: /^(package\.json|pnpm-workspace\.yaml|.*\.patch)$/,
  },
};

/** The hidden folders of node_modules that package managers and bundlers keep. Generators such as Prisma's write the others. */
const NOT_GENERATED = /^\.(bin|pnpm|store|bun|deno|tmp|cache|vite.*|ignored.*)$/;

export const usersIn = ({ suites }: TestRun, { project }: Base): User[] =>
  suites.map(({ folder, framework }) => ({
    folder: project.folder(resolve(project.root, folder)),
    language: RUNNERS.find(({ name }) => name === framework)?.language.name,
  }));

export async function doubtAboutCopy(users: readonly User[], base: Base): Promise<string | undefined> {
  const [hidden] = await base.hiddenEdits();
  if (hidden)
    return `git hides the edit to ${base.project.relative(hidden)}, so the base lacks whatever it held before`;
  for (const { folder, language } of users) {
    const doubt =
      (language !== "javascript" && (await aboutPython(folder, base))) ||
      (language !== "python" && (await aboutNode(folder, base)));
    if (doubt) return doubt;
  }
  return undefined;
}

async function aboutPython(folder: Folder, base: Base): Promise<string | undefined> {
  const python = await findEnvironment(folder, base.limits);
  const sources = python ? snapshotInstalls(python.path) : [];
  const stale = sources.find((source) => base.changed.some((path) => isInside(path, source)));
  if (stale) return `${base.project.relative(stale)} is installed, but not as editable`;
  return aboutInstall(FILES.python, python ? installRecords(python.path) : [], folder, base);
}

async function aboutNode(folder: Folder, base: Base): Promise<string | undefined> {
  const above = folder.upwards().map(({ path }) => path);
  const { start } = await base.times();
  const newer = above
    .flatMap((path) => generatedIn(join(path, "node_modules")))
    .find((file) => writtenAt(file) >= start);
  if (newer) return `${base.project.relative(newer)} is newer than the change, and the base shares it`;
  return aboutInstall(FILES.javascript, above.flatMap(installMarkersIn), folder, base);
}

function generatedIn(packages: string): string[] {
  const store = join(packages, ".pnpm");
  const inStore = entriesOf(store).flatMap(({ name }) =>
    name.startsWith("@prisma+client") ? join(store, name, "node_modules") : [],
  );
  return [packages, ...inStore].flatMap((folder) =>
    entriesOf(folder)
      .filter((entry) => entry.isDirectory() && entry.name.startsWith(".") && !NOT_GENERATED.test(entry.name))
      .flatMap(({ name }) => globSync("**", { cwd: join(folder, name), absolute: true, followSymbolicLinks: false })),
  );
}

/** `marks` are written by each install. */
async function aboutInstall(
  { lock, manifest }: typeof FILES.python,
  marks: string[],
  folder: Folder,
  base: Base,
): Promise<string | undefined> {
  const { project } = base;
  const isNear = (path: string): boolean => isInside(folder.path, dirname(path)) || isInside(path, folder.path);
  const near = base.changed.filter((path) => isNear(path) && !path.includes("node_modules"));
  const patches = await base.patches();
  const locked = near.find((path) => lock.test(basename(path)) && patches.has(path));
  if (locked) return `${project.relative(locked)} has changed, and the base's packages are not installed`;
  const manifests = near.filter((path) => manifest.test(basename(path)) || basename(dirname(path)) === "requirements");
  const installedAt = manifests.length > 0 ? Math.max(0, ...marks.map((path) => statOf(path)?.mtimeMs ?? 0)) : 0;
  const cause = manifests.find((path) => installedAt >= Math.min(writtenAt(path), base.seen?.cleanAt ?? Infinity));
  return cause && `${project.relative(cause)} has changed, and packages have been installed since`;
}
