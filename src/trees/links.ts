// Gives a copy of a repository the user's installed packages, as links.

import { mkdirSync, symlinkSync } from "node:fs";
import { basename, join, sep } from "node:path";
import { isEnvironment } from "../project/ignore.ts";
import { attempt, entriesOf, isFolder, isInside, moved, realPath } from "../system/files.ts";

export const isInstallation = (path: string): boolean =>
  basename(path) === "node_modules" || isEnvironment(entriesOf(path));

export function link(to: string, from: string, like = to): void {
  attempt(() => symlinkSync(to, from, isFolder(like) ? "junction" : "file"));
}

/** One by one, since a workspace's own packages and commands have to lead into the copy. */
export function linkPackages(folder: string, top: string, copy: string): void {
  attempt(() => mkdirSync(moved(folder, top, copy), { recursive: true }));
  for (const { name } of entriesOf(folder)) {
    const path = join(folder, name);
    const real = realPath(path);
    const isOwn = isInside(real, top) && !real.slice(top.length).includes(`${sep}node_modules${sep}`);
    if (name.startsWith("@") || name === ".bin") linkPackages(path, top, copy);
    else if (!/^\.(cache|vite.*|tmp)$/.test(name))
      link(isOwn ? moved(real, top, copy) : real, moved(path, top, copy), path);
  }
}
