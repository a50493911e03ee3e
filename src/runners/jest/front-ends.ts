// Programs that build a config and then start Jest, as `react-scripts test` does.
import { Refusal } from "../../model/refusal.ts";
import { findPackage, type InstalledPackage, notInstalled } from "../../project/node-package.ts";
import { installed } from "../javascript/launch.ts";
import { commandName } from "../javascript/script-commands.ts";
import { type FindRunner, type Invocation, named } from "../javascript/test-script.ts";
import type { Place } from "../runner.ts";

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

function required(name: string, { home }: Place): InstalledPackage {
  const found = findPackage(name, home);
  if (!found) throw new Refusal(notInstalled(name, home));
  return found;
}

export function jestOf({ command }: Invocation, place: Place): InstalledPackage {
  const from = PACKAGES.has(commandName(command)) ? required("react-scripts", place).folder : place.home;
  return installed("jest", OLDEST, place, from);
}

/** What follows `node`. A front end starts another Node, and hands it the flags that stand before `test`. */
export function startWith(nodeFlags: string[], script: Invocation, place: Place): string[] {
  const command = commandName(script.command);
  const front = PACKAGES.get(command);
  if (!front) return [...nodeFlags, jestOf(script, place).bin("jest"), ...script.args];
  return [required(front, place).bin(command), ...nodeFlags, ...script.args, "--watchAll=false"];
}
