// Which Node a project asks for, and which ones this machine has.

import { homedir } from "node:os";
import { join } from "node:path";
import validRange from "semver/ranges/valid.js";
import type { Env } from "../system/environment.ts";
import { attempt, entriesOf } from "../system/files.ts";
import type { Folder } from "./folder.ts";
import { nodeIn } from "./interpreter.ts";

export interface WantedNode {
  /** Where it is written, such as `.nvmrc`. */
  place: string;
  /** As it is written there, and as a semver range. */
  text: string;
  range: string;
}

export interface InstalledNode {
  path: string;
  version: string;
  manager: string;
}

const LTS_NAMES = "argon boron carbon dubnium erbium fermium gallium hydrogen iron jod krypton".split(" ");

/** An alias that moves, such as `lts/*` or `node`, asks for no particular version. */
function rangeOf(text: string): string | undefined {
  const lts = LTS_NAMES.indexOf(text.toLowerCase().replace(/^lts[/-]/, ""));
  return validRange(lts >= 0 ? String(4 + 2 * lts) : text) ?? undefined;
}

function versionsWrittenIn(folder: Folder): [place: string, text: unknown][] {
  const lines = (name: string): string[] =>
    folder
      .text(name)
      .split(/\r\n?|\n/)
      .map((line) => line.replace(/#.*/, "").trim());
  const { volta, engines } = folder.manifest ?? {};
  return [
    [".nvmrc", lines(".nvmrc").find(Boolean)],
    [".node-version", lines(".node-version").find(Boolean)],
    [".tool-versions", lines(".tool-versions").flatMap((line) => /^node(?:js)?\s+(\S+)/.exec(line)?.[1] ?? [])[0]],
    ["volta in package.json", Object(volta).node],
    ["engines in package.json", Object(engines).node],
  ];
}

/** The nearest version that is pinned, or else the nearest `engines`. */
export function wantedNode(folder: Folder): WantedNode | undefined {
  const all = folder
    .upwards()
    .flatMap(versionsWrittenIn)
    .flatMap(([place, text]) => {
      const range = typeof text === "string" && text ? rangeOf(text) : undefined;
      return range ? { place, text: String(text), range } : [];
    });
  return all.find(({ place }) => !place.startsWith("engines")) ?? all[0];
}

/** Each manager's folders of versions. Its variable names one, and the others are its defaults on each system. */
function versionFolders(env: Env): [manager: string, folders: string[], inner?: string][] {
  const home = attempt(homedir) ?? "";
  const data = env.XDG_DATA_HOME || join(home, ".local/share");
  const below = (name: string, ...roots: (string | undefined)[]): string[] =>
    roots.flatMap((root) => (root ? join(root, name) : []));
  const fnmHomes = [...below("fnm", data, join(home, "Library/Application Support"), env.APPDATA), join(home, ".fnm")];
  return [
    ["nvm", below("versions/node", env.NVM_DIR, join(home, ".nvm"), join(home, ".config/nvm"))],
    ["nvm", below(".", env.NVM_HOME)],
    ["fnm", below("node-versions", env.FNM_DIR, ...fnmHomes), "installation"],
    ["Volta", below("tools/image/node", env.VOLTA_HOME, join(home, ".volta"), ...below("Volta", env.LOCALAPPDATA))],
    ["asdf", below("installs/nodejs", env.ASDF_DATA_DIR, join(home, ".asdf"))],
    ["mise", below("installs/node", env.MISE_DATA_DIR, ...below("mise", data, env.LOCALAPPDATA))],
    ["nodenv", below("versions", env.NODENV_ROOT, join(home, ".nodenv"))],
    ["n", below("n/versions/node", env.N_PREFIX, "/usr/local")],
  ];
}

export function installedNodes(env: Env): InstalledNode[] {
  return versionFolders(env).flatMap(([manager, folders, inner = "."]) =>
    folders.flatMap((folder) =>
      entriesOf(folder).flatMap(({ name }) => {
        const version = /^v?(\d+\.\d+\.\d+)$/.exec(name)?.[1];
        const path = version && nodeIn(join(folder, name, inner));
        return path ? { path, version, manager } : [];
      }),
    ),
  );
}
