// The settings in .npmrc that change how package scripts run.

import { homedir } from "node:os";
import { parse } from "ini";
import { attempt } from "../system/files.ts";
import type { Folder } from "./folder.ts";
import { managerName } from "./node-package.ts";

export interface ScriptConfig {
  shell?: string;
  /** Whether pre and post scripts run. */
  hasHooks: boolean;
}

export function scriptConfig(folder: Folder): ScriptConfig {
  const files = [...folder.upwards(), folder.at(attempt(homedir) ?? ".")].map((each) => parse(each.text(".npmrc")));
  const setting = (name: string): unknown =>
    folder.project.env[`npm_config_${name.replace("-", "_")}`] ?? files.find((each) => name in each)?.[name];
  const shell = setting("script-shell");
  return {
    shell: typeof shell === "string" && shell ? shell : undefined,
    hasHooks: managerName(folder) !== "npm" || String(setting("ignore-scripts")) !== "true",
  };
}
