import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Env, withPath } from "../system/environment.ts";
import { upwards } from "../system/files.ts";
import type { Folder } from "./folder.ts";
import type { Interpreter } from "./interpreter.ts";
import { foldersFor } from "./node.ts";
import { pnpFileOf, pnpOptions } from "./plug-n-play.ts";
import { variablesFor } from "./settings.ts";

/** The environment of a package script in `folder`: the project's commands come first, then its Node. */
export function scriptEnvironment(folder: Folder, node: Interpreter | undefined, inherited = folder.project.env): Env {
  const commands = upwards(folder.path).map((each) => join(each, "node_modules", ".bin"));
  const folders = [...commands.filter(existsSync), ...foldersFor(node)];
  return withPackages({ ...withPath(inherited, folders), ...variablesFor(folder) }, folder.path);
}

/** Lets Node find the packages of a Plug'n'Play project, also after a script has set its own NODE_OPTIONS. */
export function withPackages(env: Env, folder: string): Env {
  const pnpFile = pnpFileOf(folder);
  if (!pnpFile || env.NODE_OPTIONS?.includes(".pnp.cjs")) return env;
  return { ...env, NODE_OPTIONS: `${pnpOptions(pnpFile)} ${env.NODE_OPTIONS ?? ""}`.trim() };
}
