// The settings in .npmrc that change how package scripts run.
import { homedir } from "node:os";
import { join } from "node:path";
import { parse } from "ini";
import { attempt, readText, upwards } from "../system/files.ts";
import { managerName } from "./node-package.ts";

export interface ScriptConfig {
  shell?: string;
  /** Whether pre and post scripts run. */
  hasHooks: boolean;
}

export function scriptConfig(folder: string, top: string): ScriptConfig {
  const files = [...upwards(folder, top), attempt(homedir) ?? top].map((each) =>
    parse(readText(join(each, ".npmrc")) ?? ""),
  );
  const setting = (name: string): unknown =>
    process.env[`npm_config_${name.replace("-", "_")}`] ?? files.find((each) => name in each)?.[name];
  const shell = setting("script-shell");
  return {
    shell: typeof shell === "string" && shell ? shell : undefined,
    hasHooks: managerName(folder) !== "npm" || String(setting("ignore-scripts")) !== "true",
  };
}
