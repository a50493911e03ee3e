import { basename } from "node:path";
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
  /** The commands that the script runs first. */
  before: string[];
}

/** Where a runner's name stands in a command, or -1. */
export type FindRunner = (words: readonly string[]) => number;

export const DIRECT: Invocation = { env: {}, wrapper: [], nodeFlags: [], args: [], before: [] };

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

/** The first command of a script, or of those that it calls, which starts the runner. Scripts are read, never run. */
export function findInvocation(
  manifest: Manifest | undefined,
  findRunner: FindRunner,
  script = "test",
): Invocation | undefined {
  const before: string[] = [];
  for (const { words, env } of commandsOf(manifest?.scripts ?? {}, script, {}, [], new Set())) {
    const at = findRunner(words);
    if (at < 0 || (at > 0 && !WRAPPER.test(commandName(words[0])))) {
      before.push(words.join(" "));
      continue;
    }
    const lead = words.slice(0, at);
    const node = lead.findIndex((word) => commandName(word) === "node");
    const [wrapper, nodeFlags] = node < 0 ? [lead, []] : [lead.slice(0, node), lead.slice(node + 1)];
    return { env, wrapper, nodeFlags, args: words.slice(at + 1), before };
  }
  return undefined;
}

interface ScriptCommand {
  words: string[];
  env: Record<string, string>;
}

function* commandsOf(
  scripts: Record<string, string>,
  name: string,
  inherited: Record<string, string>,
  extra: string[],
  seen: Set<string>,
): Generator<ScriptCommand> {
  const script = scripts[name];
  if (typeof script !== "string" || seen.has(name)) return;
  seen.add(name);
  yield* commandsOf(scripts, `pre${name}`, inherited, [], seen);
  const exported = { ...inherited };
  const commands = split(script, inherited);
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
    else if (viaManager && Object.hasOwn(scripts, first) && !seen.has(first)) {
      yield* commandsOf(
        scripts,
        first,
        env,
        rest.filter((word, index) => word !== "--" || index > 0),
        seen,
      );
    } else if (SCRIPT_RUNNER.test(first)) {
      for (const called of rest.flatMap((each) => scriptsMatching(scripts, each)))
        yield* commandsOf(scripts, called, env, [], seen);
    } else if (!(viaManager && (first.startsWith("-") || /^(workspaces?|test)$/.test(first)))) yield { words, env };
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
  const tokens =
    attempt(() => parse(script.replace(/\s\d?>&\d/g, ""), (name) => env[name] ?? process.env[name] ?? "")) ?? [];
  for (const token of tokens) {
    const word = typeof token === "string" ? token : "pattern" in token ? token.pattern : undefined;
    if (word !== undefined && !redirected) commands.at(-1)?.push(word);
    const operator = typeof token === "object" && "op" in token && word === undefined ? token.op : "";
    redirected = /^[<>]/.test(operator);
    if (operator && !redirected) commands.push([]);
  }
  return commands.filter((words) => words.length > 0);
}
