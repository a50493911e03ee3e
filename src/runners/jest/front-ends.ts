// Programs that build a config and then start Jest, as `react-scripts test` does.
import type { Folder } from "../../project/folder.ts";
import { type InstalledPackage, requirePackage } from "../../project/node-package.ts";
import { commandName } from "../../project/scripts/commands.ts";
import { installed } from "../javascript/launch.ts";
import { type FindRunner, type Invocation, named } from "../javascript/scripts/test-script.ts";

/** Jest 27 is the one in react-scripts 5. */
const OLDEST = "27";

/** By their commands. All of them run the Jest of react-scripts. */
const PACKAGES = new Map([
  ["react-scripts", "react-scripts"],
  ["craco", "@craco/craco"],
  ["react-app-rewired", "react-app-rewired"],
]);

export const findRunner: FindRunner = (words) => {
  const front = words.findIndex((word, at) => PACKAGES.has(commandName(word)) && words.includes("test", at));
  return front >= 0 ? front : named(/^jest$/)(words);
};

export function jestOf({ command }: Invocation, folder: Folder): InstalledPackage {
  const from = PACKAGES.has(commandName(command)) ? requirePackage("react-scripts", folder).folder : ".";
  return installed("jest", OLDEST, folder.at(from));
}

/** What follows `node`. A front end starts another Node, and hands it the flags that stand before `test`. */
export function startWith(nodeFlags: string[], script: Invocation, folder: Folder): string[] {
  const command = commandName(script.command);
  const front = PACKAGES.get(command);
  if (!front) return [...nodeFlags, jestOf(script, folder).bin("jest"), ...script.args];
  return [requirePackage(front, folder).bin(command), ...nodeFlags, ...script.args, "--watchAll=false"];
}
