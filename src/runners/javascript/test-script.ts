import { basename, join } from "node:path";
import { parse } from "shell-quote";
import type { Manifest } from "../../project/node-package.ts";
import { attempt } from "../../system/files.ts";

/** How a package's script starts a runner. */
export interface Invocation {
  env: Record<string, string>;
  /** A command that the runner is started through, such as `c8` or `dotenv -e .env --`. */
  wrapper: string[];
  nodeFlags: string[];
  /** What follows the runner's name. Globs are not expanded. */
  args: string[];
  /** Where a `cd` has led, from the package. */
  folder: string;
  /** The script's commands that start no runner. */
  others: string[];
}

/** Where a runner's name stands in a command, or -1. */
export type FindRunner = (words: readonly string[]) => number;

export const DIRECT: Invocation = { env: {}, wrapper: [], nodeFlags: [], args: [], folder: ".", others: [] };

const ASSIGNMENT = /^([A-Za-z_]\w*)=(.*)$/s;
const PASS_THROUGH = /^(cross-env(-shell)?|env|export|npx|pnpx|pnpm|yarn|npm|exec|run|--|--no-install|-y)$/;
/** Commands that start their arguments. To any other, such as `eslint jest`, a runner's name is just a word. */
const WRAPPER = /^(node|tsx|ts-node|c8|nyc|dotenvx?|env-cmd|xvfb-run|xvfb-maybe)$/;
const SCRIPT_RUNNER = /^(run-[sp]|npm-run-all2?)$/;

export const commandName = (word = ""): string => basename(word).replace(/\.([cm]?js|cmd|exe)$/, "");

/** Finds a command by the name of its executable or entry script. */
export const named =
  (pattern: RegExp): FindRunner =>
  (words) =>
    words.findIndex(
      (word, index) => pattern.test(commandName(word)) && !/^-(-config|-c|c|-project)$/.test(words[index - 1] ?? ""),
    );

/** The commands of a script, and of those that it calls, which start the runner. Scripts are read, never run. */
export function findInvocations(manifest: Manifest | undefined, findRunner: FindRunner, script = "test"): Invocation[] {
  const commands = [...commandsOf(manifest?.scripts ?? {}, script, { env: {}, folder: "." }, [], new Set())];
  const starts = (find: FindRunner, words: string[]): number => {
    const at = find(words);
    return at > 0 && !WRAPPER.test(commandName(words[0])) ? -1 : at;
  };
  const others = commands
    .filter(({ words }) => starts(findRunner, words) < 0 && starts(UNIT_RUNNER, words) < 0 && !words.includes("--test"))
    .map(({ words }) => words.join(" "));
  return commands.flatMap(({ words, env, folder }) => {
    const at = starts(findRunner, words);
    if (at < 0) return [];
    const lead = words.slice(0, at);
    const node = lead.findIndex((word) => commandName(word) === "node");
    const [wrapper, nodeFlags] = node < 0 ? [lead, []] : [lead.slice(0, node), lead.slice(node + 1)];
    return { env, folder, wrapper, nodeFlags, args: words.slice(at + 1), others };
  });
}

export const findInvocation = (...args: Parameters<typeof findInvocations>): Invocation | undefined =>
  findInvocations(...args)[0];

const UNIT_RUNNER = named(/^(vitest|jest|_?mocha)$/);

interface ScriptCommand {
  words: string[];
  env: Record<string, string>;
  folder: string;
}

function* commandsOf(
  scripts: Record<string, string>,
  name: string,
  inherited: Omit<ScriptCommand, "words">,
  extra: string[],
  seen: Set<string>,
): Generator<ScriptCommand> {
  const script = scripts[name];
  if (typeof script !== "string" || seen.has(name)) return;
  seen.add(name);
  yield* commandsOf(scripts, `pre${name}`, inherited, [], seen);
  const exported = { ...inherited.env };
  let { folder } = inherited;
  const commands = split(script, inherited.env);
  commands.at(-1)?.push(...extra);
  for (const command of commands) {
    const env = { ...exported };
    const words = [...command];
    let viaManager = false;
    for (let word = words[0]; word !== undefined; word = words[0]) {
      const [, variable, value = ""] = ASSIGNMENT.exec(word) ?? [];
      if (variable) env[variable] = value;
      else if (!PASS_THROUGH.test(word) && !(viaManager && /^(-s|--silent|run-script)$/.test(word))) break;
      viaManager ||= /^(npm|pnpm|yarn)$/.test(word);
      words.shift();
    }
    const [first = "", ...rest] = words;
    if (words.length === 0) Object.assign(exported, env);
    else if (first === "cd") folder = join(folder, rest[0] ?? ".");
    else if (viaManager && folder === "." && Object.hasOwn(scripts, first) && !seen.has(first)) {
      yield* commandsOf(
        scripts,
        first,
        { env, folder },
        rest.filter((word, index) => word !== "--" || index > 0),
        seen,
      );
    } else if (SCRIPT_RUNNER.test(first)) {
      for (const called of rest.flatMap((each) => scriptsMatching(scripts, each)))
        yield* commandsOf(scripts, called, { env, folder }, [], seen);
    } else if (!(viaManager && (first.startsWith("-") || /^(workspaces?|test)$/.test(first))))
      yield { words, env, folder };
  }
}

const scriptsMatching = (scripts: Record<string, string>, pattern: string): string[] =>
  pattern.endsWith("*")
    ? Object.keys(scripts).filter((name) => name.startsWith(pattern.replace(/\*+$/, "")))
    : [pattern];

/** A script's simple commands, without their redirections. */
function split(script: string, env: Record<string, string>): string[][] {
  const commands: string[][] = [[]];
  let redirected = false;
  const expand = (expression: string): string => {
    const [, name = "", fallback = ""] = /^(\w*)(?::?[-=](.*))?/.exec(expression) ?? [];
    return env[name] || process.env[name] || fallback;
  };
  const tokens = attempt(() => parse(script.replace(/\s\d?>&\d/g, ""), expand)) ?? [];
  for (const token of tokens) {
    const word = typeof token === "string" ? token : "pattern" in token ? token.pattern : undefined;
    if (word !== undefined && !redirected) commands.at(-1)?.push(word);
    const operator = typeof token === "object" && "op" in token && word === undefined ? token.op : "";
    redirected = /^[<>]/.test(operator);
    if (operator && !redirected) commands.push([]);
  }
  return commands.filter((words) => words.length > 0);
}
