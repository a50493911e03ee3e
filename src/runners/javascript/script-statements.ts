// A package script as a flat list of statements, with the scripts that it calls put in their place.
import { basename, join } from "node:path";
import picomatch from "picomatch";
import { quote } from "shell-quote";
import type { Manifest } from "../../project/node-package.ts";
import { attempt } from "../../system/files.ts";
import { commandsIn, type ShellStatement, statementsOf } from "./shell-script.ts";

export interface ScriptCommand {
  /** From the program's name on. */
  words: string[];
  env: Record<string, string>;
  /** Where a `cd` has led, from the package. */
  folder: string;
  /** It came after `npm`, `pnpm` or `yarn`. */
  viaManager: boolean;
}

export interface Statement {
  /** The name of its script. */
  script: string;
  text: string;
  /** The earlier statements of its script that it depends on, such as `cd` and `export`. */
  context: string[];
  /** The variables that its script was called with. */
  env: Record<string, string>;
  commands: ScriptCommand[];
  /** The script goes on after it fails. */
  mayFail: boolean;
  /** Statements that run at the same time share this. What follows them does not wait for one in the `background`. */
  parallel?: symbol | "background";
}

const ASSIGNMENT = /^([A-Za-z_]\w*)=(.*)$/s;
const PASS_THROUGH = /^(cross-env(-shell)?|env|export|npx|pnpx|pnpm|yarn|npm|exec|run|--|--no-install|-y)$/;
const SCRIPT_RUNNER = /^(run-[sp]|npm-run-all2?)$/;
const SETS_CONTEXT = /^(cd|set|unset|\.|source)$/;
const OTHER_PACKAGE = /^(-ws?|--workspaces?|--prefix)(=|$)/;

export const commandName = (word = ""): string => basename(word).replace(/\.([cm]?js|cmd|exe)$/, "");

interface Call {
  name: string;
  args: string[];
  env: Record<string, string>;
  parallel?: symbol;
}

export function statementsIn(manifest: Manifest | undefined, name: string): Statement[] {
  const scripts = manifest?.scripts ?? {};
  // Yarn dropped the pre and post scripts in version 2.
  const hasHooks = !/^yarn@(?!1\.)/.test(manifest?.packageManager ?? "");

  function called({ name, args, env }: Call, callers: string[]): Statement[] {
    if (typeof scripts[name] !== "string" || callers.includes(name)) return [];
    const hook = (prefix: string): Statement[] =>
      hasHooks ? called({ name: prefix + name, args: [], env }, [...callers, name]) : [];
    const text = `${scripts[name]} ${quote(args)}`;
    return [...hook("pre"), ...own(name, statementsOf(text), env, [...callers, name]), ...hook("post")];
  }

  function own(script: string, list: ShellStatement[], env: Record<string, string>, callers: string[]): Statement[] {
    const shell = { env: { ...packageVariables(manifest, script), ...env }, folder: "." };
    const context: string[] = [];
    return list.flatMap(({ text }, index) => {
      const simple = commandsIn(text, shell.env);
      const commands = follow(simple, text.startsWith("(") ? structuredClone(shell) : shell);
      // The operator that ends its chain of `&&`.
      const ending = list.slice(index).find((each, at, rest) => each.operator !== "&&" && at < rest.length - 1);
      const mayFail = ending !== undefined;
      const parallel = ending?.operator === "&" ? "background" : undefined;
      const statement: Statement = { script, text, context: [...context], env, commands, mayFail, parallel };
      if (commands.every(({ words }) => SETS_CONTEXT.test(words[0] ?? ""))) context.push(text);

      const expanded = commands.map((command) => {
        const calls = callsIn(command, scripts).filter((call) => !callers.includes(call.name));
        const inner = calls.flatMap((call) =>
          called(call, callers).map((each) => ({ ...each, parallel: each.parallel ?? call.parallel })),
        );
        return { command, inner: calls.length > 0 ? inner : undefined };
      });
      const sole = simple.length === 1 && !/[<>]|\$\(|`/.test(text) ? expanded[0]?.inner : undefined;
      if (sole)
        return sole.map((each) => ({ ...each, mayFail: mayFail || each.mayFail, parallel: parallel ?? each.parallel }));
      const all = expanded.flatMap(({ command, inner }) => inner?.flatMap((each) => each.commands) ?? command);
      return commands.length > 0 ? { ...statement, commands: all } : [];
    });
  }

  return called({ name, args: [], env: {} }, []);
}

/** The variables that npm gives a script. */
export function packageVariables(manifest: Manifest | undefined, script: string): Record<string, string> {
  const { name, version, config } = manifest ?? {};
  const settings = Object.entries(Object(config)).map(([key, value]) => [`config_${key}`, value]);
  const given = [["name", name], ["version", version], ...settings].filter(([, value]) => Object(value) !== value);
  const variables = given.flatMap(([key, value]) => (value === undefined ? [] : [[`npm_package_${key}`, `${value}`]]));
  return { ...Object.fromEntries(variables), npm_lifecycle_event: script };
}

/** Applies `cd` and `export` to `shell`, and gives the commands that start a program. */
function follow(simple: string[][], shell: { env: Record<string, string>; folder: string }): ScriptCommand[] {
  return simple.flatMap((command) => {
    const env = { ...shell.env };
    const words = [...command];
    let viaManager = false;
    for (let word = words[0]; word !== undefined; word = words[0]) {
      const [, variable, value = ""] = ASSIGNMENT.exec(word) ?? [];
      if (variable) env[variable] = value;
      else if (!PASS_THROUGH.test(word) && !(viaManager && /^(-s|--silent|--if-present|run-script)$/.test(word))) break;
      viaManager ||= /^(npm|pnpm|yarn)$/.test(word);
      words.shift();
    }
    if (words.length === 0) Object.assign(shell.env, env);
    else if (words[0] === "cd") shell.folder = join(shell.folder, words[1] ?? ".");
    else return { words, env, folder: shell.folder, viaManager };
    return [];
  });
}

/** The scripts of this package that a command calls. */
function callsIn({ words, env: all, folder, viaManager }: ScriptCommand, scripts: Record<string, string>): Call[] {
  const [first = "", ...rest] = words;
  const { npm_lifecycle_event, ...env } = all;
  const names = Object.keys(scripts);
  if (folder !== ".") return [];
  if (SCRIPT_RUNNER.test(first)) {
    let parallel = first === "run-p" ? Symbol() : undefined;
    return rest.flatMap((word) => {
      if (/^(-p|--parallel)$/.test(word)) parallel = Symbol();
      if (/^(-s|--sequential|--serial)$/.test(word) && first !== "run-p") parallel = undefined;
      const [pattern = "", ...args] = word.split(" ").filter((each) => each !== "--");
      const asPath = (name: string): string => name.replaceAll(":", "/");
      const matching = names.filter((name) => pattern && picomatch.isMatch(asPath(name), asPath(pattern)));
      return matching.map((name) => ({ name, args, env, parallel }));
    });
  }
  const dashes = rest.includes("--") ? rest.indexOf("--") : rest.length;
  if (!viaManager || rest.slice(0, dashes).some((word) => OTHER_PACKAGE.test(word))) return [];
  const args = rest.filter((word, at) => at > dashes || (at < dashes && !/^(-s|--silent|--if-present)$/.test(word)));
  if (Object.hasOwn(scripts, first)) return [{ name: first, args, env }];
  // pnpm runs all that match a /pattern/, at the same time.
  const pattern = attempt(() => new RegExp(/^\/(.+)\/$/.exec(first)?.[1] ?? "(?!)"));
  const parallel = Symbol();
  return names.filter((name) => pattern?.test(name)).map((name) => ({ name, args, env, parallel }));
}
