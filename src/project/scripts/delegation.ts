// Reads a command that calls the scripts of other packages, such as `pnpm -r test` or `cd client && npm test`.

import { join, relative, resolve, sep } from "node:path";
import picomatch from "picomatch";
import { isInside } from "../../system/files.ts";
import type { Folder } from "../folder.ts";
import { nodeWorkspaces } from "../workspaces.ts";
import { commandName } from "./commands.ts";
import { type PackageScript, type ScriptCommand, variablesSetFor } from "./statements.ts";

export interface Delegation {
  /** The scripts that it calls, and their arguments. */
  names: string[];
  args: string[];
  /** Where it calls them, from the package. */
  folder: string;
  /** It calls them in that folder's workspaces, and not in the folder. */
  inWorkspaces: boolean;
  /** Names, paths or globs of the workspaces to take and to leave. */
  included: string[];
  excluded: string[];
  /** Only a `cd` tells it from a call of the package's own script. */
  isByCd: boolean;
}

const TASK_RUNNER = /^(turbo|nx|lerna)$/;
const IN_WORKSPACES = /^(-[rwF]|-ws|(--)?(recursive|workspaces?)|--filter)(=|$)/;
const FOLDER_OPTION = /^(-C|--(prefix|dir|cwd))$/;
const INCLUDE_OPTION = /^(-[wF]|--(filter|workspace|scope|include|projects)|workspace)$/;
const EXCLUDE_OPTION = /^--(exclude|ignore)$/;
const VALUE_OPTIONS = [
  FOLDER_OPTION,
  INCLUDE_OPTION,
  EXCLUDE_OPTION,
  /^(-j|--(jobs|from|reporter|loglevel|resume-from))$/,
];
const LEADS_TO_SCRIPT = /^(-.*|\d+%?|run|run-script|workspaces?|foreach|recursive|run-many|affected)$/;
/** A filter that follows dependencies or git history, which only the package manager can work out. */
const OPEN_FILTER = /\.\.\.|\[/;

export const isTestScript = (name: string): boolean => /^test(:|$)/.test(name);

function valuesOf(option: RegExp, words: readonly string[]): string[] {
  return words.flatMap((word, at) => {
    const [name = "", ...value] = word.split("=");
    return option.test(name) ? (value.length > 0 ? value.join("=") : (words[at + 1] ?? [])) : [];
  });
}

export function delegationOf({ words, manager, folder }: ScriptCommand): Delegation | undefined {
  const dashes = words.includes("--") ? words.indexOf("--") : words.length;
  const [own, args] = [words.slice(0, dashes), words.slice(dashes + 1)];
  const isName = (word: string, at: number): boolean =>
    !LEADS_TO_SCRIPT.test(word) && !VALUE_OPTIONS.some((option) => option.test(own[at - 1] ?? ""));
  const listOf = (option: RegExp): string[] => valuesOf(option, own).flatMap((each) => each.split(/,(?![^{]*})/));
  const filters = listOf(INCLUDE_OPTION);
  const [prefix] = valuesOf(FOLDER_OPTION, own);
  const where = {
    folder: join(folder, prefix ?? "."),
    included: filters.filter((each) => !each.startsWith("!")),
    excluded: [...listOf(EXCLUDE_OPTION), ...filters.flatMap((each) => /^!(.+)/.exec(each)?.[1] ?? [])],
  };

  if (TASK_RUNNER.test(commandName(own[0]))) {
    const [, ...tasks] = own.filter(isName).flatMap((word) => word.split(","));
    const names = [...new Set([...tasks, ...listOf(/^--targets?$/)])];
    // A second `--` is for the package manager that it starts.
    const passed = args.slice(args[0] === "--" ? 1 : 0);
    return names.length > 0 ? { ...where, names, args: passed, inWorkspaces: true, isByCd: false } : undefined;
  }
  const at = own.findIndex(isName);
  const name = own[at] ?? "";
  const isWorkspaceOption = (word: string): boolean => IN_WORKSPACES.test(word);
  const inWorkspaces = own.some(isWorkspaceOption);
  if (!manager || !name || (!inWorkspaces && where.folder === ".")) return undefined;
  // npm keeps the flags before `--` for itself. The others pass them on, unless their own come after the name too.
  const following = own.slice(at + 1);
  const passesOn = manager !== "npm" && !following.some(isWorkspaceOption) && !valuesOf(FOLDER_OPTION, following)[0];
  const isByCd = !inWorkspaces && !prefix;
  return { ...where, names: [name], args: passesOn ? [...following, ...args] : args, inWorkspaces, isByCd };
}

/** The scripts that a command calls in packages inside its own; by default only test scripts. */
export function scriptsCalledBy(command: ScriptCommand, isWanted = isTestScript): PackageScript[] {
  const { owner } = command;
  const delegation = delegationOf(command);
  const names = delegation?.names.filter(isWanted) ?? [];
  if (!delegation || names.length === 0) return [];
  const { args, inWorkspaces } = delegation;
  const start = owner.at(delegation.folder);
  return (inWorkspaces ? chosenWorkspaces(delegation, start) : [start])
    .filter((folder) => folder !== owner && isInside(folder.path, owner.path))
    .flatMap((folder) =>
      names
        .filter((name) => folder.manifest?.scripts?.[name])
        .map((name) => ({ folder: folder.path, name, args, env: variablesSetFor(command) })),
    );
}

/** Whether a command calls a test script at the top of the workspace, or in a package beside its own. */
export function callsTestsOutside(command: ScriptCommand): boolean {
  const { manager, words, owner } = command;
  if (manager === "pnpm" && words.some((word) => /^(-w|--workspace-root)$/.test(word))) return words.some(isTestScript);
  const { folder = ".", names = [] } = delegationOf(command) ?? {};
  return names.some(isTestScript) && !isInside(resolve(owner.path, folder), owner.path);
}

/** In doubt, all of them. */
function chosenWorkspaces({ included, excluded }: Delegation, root: Folder): Folder[] {
  const declared = nodeWorkspaces(root);
  // Lerna and Nx have lists of their own.
  const all = declared.length > 0 ? declared : root.innerPackages((each) => each.isNodePackage);
  const matching = (filters: string[]): Folder[] => {
    const isMatch = picomatch(filters.filter(Boolean));
    return all.filter((folder) => {
      const name = String(folder.manifest?.name ?? "");
      return [name, name.replace(/^@.*\//, ""), relative(root.path, folder.path).replaceAll(sep, "/")].some((each) =>
        isMatch(each),
      );
    });
  };
  const isUnderstood = (filter: string): boolean => !OPEN_FILTER.test(filter) && matching([filter]).length > 0;
  const left = matching(excluded);
  return (included.length > 0 && included.every(isUnderstood) ? matching(included) : all).filter(
    (folder) => !left.includes(folder),
  );
}
