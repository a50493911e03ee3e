// Reads the shell text of a package script or a task.

import { type Assignment, type Command, forEachChild, parse, type SyntaxNode, type Word, type WordPart } from "unbash";
import type { Env } from "../../system/environment.ts";

/** What the commands so far have made of a shell, as far as its text tells. */
export interface Shell {
  env: Record<string, string>;
  /** Where a `cd` has led, from the package. */
  folder: string;
}

export interface Span {
  pos: number;
  end: number;
}

/** A simple command. Its span runs from its name to its last argument. */
export interface ShellCommand extends Span {
  /** Its assignments, its name and its arguments, with variables expanded. Globs are not. */
  words: string[];
  /** The words that the shell would expand as globs, since they have no quotes. */
  globs: string[];
  /** Where each word is written. */
  spans: Span[];
  /** Where the assignments before its name start. */
  start: number;
  /** It holds a `$(…)`, which `words` leave out. */
  isComputed: boolean;
  /** It uses a variable that has no value, as far as the text tells. */
  hasUnset: boolean;
  /** It writes a file through the shell. */
  isRedirected: boolean;
  /** `|| true` or the like follows it. */
  mayFail: boolean;
}

const NPM_PATHS = new Map([
  ["npm_execpath", "npm"],
  ["npm_node_execpath", "node"],
]);

/** Whether the script is one chain of `&&`, so that all which is written before a command has happened before it. */
export function isPlainChain(text: string): boolean {
  const isPlain = (node: SyntaxNode): boolean => {
    if (node.type === "Script" || node.type === "CompoundList")
      return (
        node.commands.length < 2 && node.commands.every(({ command, background }) => !background && isPlain(command))
      );
    if (node.type === "AndOr") return !node.operators.includes("||") && node.commands.every(isPlain);
    if (node.type === "Pipeline") return node.commands.every(isPlain);
    return node.type === "Subshell" ? isPlain(node.body) : node.type === "Command";
  };
  return isPlain(parse(text));
}

/** Calls `take` in order for each pipeline of simple commands, and each such command that stands alone. */
export function walkScript(
  text: string,
  outermost: Shell,
  inherited: Env,
  take: (commands: ShellCommand[], span: Span, shell: Shell) => void,
): void {
  const visit = (node: SyntaxNode, shell: Shell, mayFail = false): void => {
    const members = node.type === "Pipeline" ? node.commands : [node];
    if (members.length > 0 && members.every((each) => each.type === "Command")) {
      const span = { pos: members[0]?.pos ?? 0, end: node.end };
      const commands = members.map((each) => ({ ...readCommand(each, text, shell, inherited), mayFail }));
      take(commands, span, shell);
    } else if (node.type !== "Word") {
      const inner = node.type === "Subshell" ? structuredClone(shell) : shell;
      const last = node.type === "AndOr" && node.operators.at(-1) === "||" && node.commands.at(-1);
      const isExcused = Boolean(last && /^(true|:|exit 0|echo\b.*)$/.test(text.slice(last.pos, last.end)));
      forEachChild(node, (child) => visit(child, inner, mayFail || isExcused));
    }
  };
  visit(parse(text), outermost);
}

function readCommand(
  { pos, end, prefix, name, args, redirects }: Command,
  text: string,
  shell: Shell,
  inherited: Env,
): Omit<ShellCommand, "mayFail"> {
  let isComputed = false;
  const variable = (key: string): string => shell.env[key] ?? NPM_PATHS.get(key) ?? inherited[key] ?? "";
  let hasUnset = false;
  const needed = (key: string): string => {
    hasUnset ||= /^[A-Za-z_]/.test(key) && !(key in shell.env) && variable(key) === "";
    return variable(key);
  };
  const expand = (part: Word | WordPart): string => {
    if (part.type === "Word" || part.type === "DoubleQuoted")
      return part.parts?.map(expand).join("") ?? (part.type === "Word" ? part.value : "");
    if (part.type === "SimpleExpansion") return needed(part.text.slice(1));
    if (part.type === "ParameterExpansion" && !part.operation) return needed(part.parameter);
    if (
      part.type === "ParameterExpansion" &&
      part.operation?.type === "Default" &&
      /[-=]/.test(part.operation.operator)
    )
      return variable(part.parameter) || expand(part.operation.operand);
    if (!/^(Command|Arithmetic|Parameter)Expansion$/.test(part.type)) return "value" in part ? part.value : part.text;
    isComputed = true;
    return "";
  };
  const wordsOf = (each: Assignment | Word): string[] => {
    if (each.type === "Assignment") return [`${each.name}=${each.value.type === "Word" ? expand(each.value) : ""}`];
    // A variable without quotes is as many words as it holds.
    const splits = each.parts?.every(({ type }) => !type.endsWith("Quoted")) && /[$`]/.test(each.text);
    return splits ? (expand(each).match(/\S+/g) ?? []) : [expand(each)];
  };
  const all = [...prefix, name, ...args].flatMap((each) =>
    each?.type === "Assignment" || each?.type === "Word" ? wordsOf(each).map((word) => ({ word, each })) : [],
  );
  return {
    ...{ start: pos, pos: name?.pos ?? end, end: (args.at(-1) ?? name)?.end ?? end, isComputed, hasUnset },
    words: all.map(({ word }) => word),
    globs: all.flatMap(({ word, each }) =>
      /[*?[]/.test(word) && !/['"\\]/.test(text.slice(each.pos, each.end)) ? word : [],
    ),
    spans: all.map(({ each }) => ({ pos: each.pos, end: each.end })),
    isRedirected: redirects.some(
      (each) => each.type === "Redirect" && />[>|]?$/.test(each.operator) && each.target?.value !== "/dev/null",
    ),
  };
}
