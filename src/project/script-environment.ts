import { existsSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { upwards } from "../system/files.ts";
import { withPath } from "./environment.ts";
import { type Node, OWN_NODE } from "./node.ts";
import { pnpFileOf, pnpOptions } from "./plug-n-play.ts";
import { variablesFor } from "./settings.ts";
import type { Workspace } from "./workspace.ts";

/** The environment of a package script in `folder`: the project's commands come first, then its Node. */
export function scriptEnvironment(folder: string, workspace: Workspace, node: Node): NodeJS.ProcessEnv {
  const commands = upwards(folder).map((each) => join(each, "node_modules", ".bin"));
  const folders = [...commands.filter(existsSync), ...(node.path === OWN_NODE.path ? [] : [dirname(node.path)])];
  return withPackages({ ...withPath(folders.join(delimiter)), ...variablesFor(folder, workspace) }, folder);
}

/** Lets Node find the packages of a Plug'n'Play project, also after a script has set its own NODE_OPTIONS. */
export function withPackages(env: NodeJS.ProcessEnv, folder: string): NodeJS.ProcessEnv {
  const pnpFile = pnpFileOf(folder);
  if (!pnpFile || env.NODE_OPTIONS?.includes(".pnp.cjs")) return env;
  return { ...env, NODE_OPTIONS: `${pnpOptions(pnpFile)} ${env.NODE_OPTIONS ?? ""}`.trim() };
}
