// Reads one command of a package script: the program that it starts, and the scripts that it calls.
import { basename } from "node:path";
import picomatch from "picomatch";
import { attempt } from "../../system/files.ts";

export interface Program {
  /** From the program's name on. */
  words: string[];
  /** The variables that are set for it alone. */
  given: Record<string, string>;
  /** The package manager that it came after. */
  manager?: string;
}

export interface NamedScript {
  name: string;
  args: string[];
  /** Scripts that run at the same time share this. */
  group?: number;
}

/** A command's call of its package's scripts. */
export interface Calling {
  scripts: NamedScript[];
  /** A command that they are started through, such as `c8` or `dotenv --`. */
  wrapper: string[];
  /** Which words make the call, as in `npm run build --`. The words after them are the script's arguments. */
  first: number;
  last: number;
}

const ASSIGNMENT = /^([A-Za-z_]\w*)=(.*)$/s;
const MANAGER = /^(npm|pnpm|yarn)$/;
const LAUNCHER = /^(npm|pnpm|yarn|npx|pnpx)$/;
const PASS_THROUGH = /^(cross-env(-shell)?|env|export|exec|run|--|--no-install|-y)$/;
const MANAGERS_OWN = /^(-[sq]|--(silent|quiet|if-present|loglevel=\w+)|run-script)$/;
const SCRIPT_RUNNER = /^(run-[sp]|npm-run-all2?)$/;
const OTHER_PACKAGE = /^(-ws?|--workspaces?|--prefix)(=|$)/;
/** Commands that start their arguments. To any other, such as `eslint jest`, a runner's name is just a word. */
const WRAPPER = /^(node|tsx|ts-node|c8|nyc|dotenvx?|env-cmd|xvfb-run|xvfb-maybe)$/;

export const commandName = (word = ""): string => basename(word).replace(/\.([cm]?js|cmd|exe)$/, "");

export const flagName = ([flag = ""]: readonly string[]): string => flag.replace(/=.*/s, "");

export const commandText = ([first, ...rest]: readonly string[]): string => [commandName(first), ...rest].join(" ");

export const isWrapper = (word: string | undefined): boolean => WRAPPER.test(commandName(word));

export const isCoverageEngine = (word: string | undefined): boolean => /^(c8|nyc)$/.test(commandName(word));

/** A command without its assignments, and without the words that only start the rest. */
export function programOf(all: readonly string[]): Program {
  const program: Program = { words: [...all], given: {} };
  for (const word of all) {
    const [, variable, value = ""] = ASSIGNMENT.exec(word) ?? [];
    if (variable) program.given[variable] = value;
    else if (MANAGER.test(word)) program.manager = word;
    else if (!LAUNCHER.test(word) && !PASS_THROUGH.test(word) && !(program.manager && MANAGERS_OWN.test(word))) break;
    program.words.shift();
  }
  return program;
}

/** Nothing if the command calls none of the scripts that have these `names`. */
export function callingOf(all: readonly string[], names: readonly string[]): Calling | undefined {
  const outer = programOf(all).words;
  const start = all.length - outer.length;
  const inner = isWrapper(outer[0]) ? outer.findIndex((word) => MANAGER.test(word) || SCRIPT_RUNNER.test(word)) : -1;
  const { words, manager } = programOf(inner > 0 ? outer.slice(inner) : all);
  const isRunner = SCRIPT_RUNNER.test(words[0] ?? "");
  const scripts = isRunner ? namedToRunner(words, names) : manager ? namedToManager(manager, words, names) : [];
  if (scripts.length === 0) return undefined;

  const name = all.length - words.length;
  const launcher = all.findLastIndex((word, at) => at < name && (LAUNCHER.test(word) || ASSIGNMENT.test(word)));
  const isByNode = inner > 0 && commandName(outer[0]) === "node";
  // Assay starts the runner under the coverage engine itself.
  const isInside = isByNode || (inner > 0 && isCoverageEngine(outer[0]));
  return {
    scripts,
    wrapper: inner > 0 && !isByNode ? outer.slice(0, inner) : [],
    first: isInside ? start : LAUNCHER.test(all[launcher] ?? "") ? launcher : name,
    last: all.length - 1 - (isRunner ? 0 : (scripts[0]?.args.length ?? 0)),
  };
}

function namedToRunner([runner, ...rest]: string[], names: readonly string[]): NamedScript[] {
  let group = runner === "run-p" ? -1 : undefined;
  return rest.flatMap((word, at) => {
    if (/^(-p|--parallel)$/.test(word)) group = at;
    if (/^(-s|--sequential|--serial)$/.test(word) && runner !== "run-p") group = undefined;
    const [pattern = "", ...args] = word.split(" ").filter((each) => each !== "--");
    const asPath = (name: string): string => name.replaceAll(":", "/");
    const matching = names.filter((name) => pattern && picomatch.isMatch(asPath(name), asPath(pattern)));
    return matching.map((name) => ({ name, args, group }));
  });
}

function namedToManager(manager: string, [first = "", ...rest]: string[], names: readonly string[]): NamedScript[] {
  const dashes = rest.includes("--") ? rest.indexOf("--") : rest.length;
  if (rest.slice(0, dashes).some((word) => OTHER_PACKAGE.test(word))) return [];
  // npm keeps every flag before `--` for itself.
  const isOwn = (word: string): boolean => MANAGERS_OWN.test(word) || (manager === "npm" && word.startsWith("-"));
  const firstArgument = rest.findIndex((word, at) => at > dashes || (at < dashes && !isOwn(word)));
  const args = firstArgument < 0 ? [] : rest.slice(firstArgument);
  if (names.includes(first)) return [{ name: first, args }];
  // pnpm runs all that match a /pattern/, at the same time.
  const pattern = attempt(() => new RegExp(/^\/(.+)\/$/.exec(first)?.[1] ?? "(?!)"));
  return names.filter((name) => pattern?.test(name)).map((name) => ({ name, args, group: 0 }));
}
