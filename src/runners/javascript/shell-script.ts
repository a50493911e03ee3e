// Reads the shell text of a package script.
import { type Command, forEachChild, parse, type SyntaxNode, type Word, type WordPart } from "unbash";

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
  /** The text before its name. */
  prefix: string;
  /** It holds a `$(…)`, which `words` leave out. */
  isComputed: boolean;
  isRedirected: boolean;
}

/** Calls `take` in order for each pipeline of simple commands, and each such command that stands alone. */
export function walkScript(
  text: string,
  outermost: Shell,
  take: (commands: ShellCommand[], span: Span, shell: Shell) => void,
): void {
  const visit = (node: SyntaxNode, shell: Shell): void => {
    const members = node.type === "Pipeline" ? node.commands : [node];
    if (members.length > 0 && members.every((each) => each.type === "Command")) {
      const span = { pos: members[0]?.pos ?? 0, end: node.end };
      const commands = members.map((each) => readCommand(each, text, shell));
      take(commands, span, shell);
    } else if (node.type !== "Word") {
      const inner = node.type === "Subshell" ? structuredClone(shell) : shell;
      forEachChild(node, (child) => visit(child, inner));
    }
  };
  visit(parse(text), outermost);
}

function readCommand({ pos, end, prefix, name, args, redirects }: Command, text: string, shell: Shell): ShellCommand {
  let isComputed = false;
  const variable = (key: string): string => shell.env[key] ?? (key === "npm_execpath" ? "npm" : process.env[key]) ?? "";
  const expand = (part: Word | WordPart): string => {
    if (part.type === "Word" || part.type === "DoubleQuoted")
      return part.parts?.map(expand).join("") ?? (part.type === "Word" ? part.value : "");
    if (part.type === "SimpleExpansion") return variable(part.text.slice(1));
    if (part.type === "ParameterExpansion" && !part.operation) return variable(part.parameter);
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
  const words = [...prefix, name, ...args].flatMap((each) => {
    if (each?.type === "Assignment") return `${each.name}=${each.value.type === "Word" ? expand(each.value) : ""}`;
    if (each?.type !== "Word") return [];
    // A variable without quotes is as many words as it holds.
    const splits = each.parts?.every(({ type }) => !type.endsWith("Quoted")) && /[$`]/.test(each.text);
    return splits ? (expand(each).match(/\S+/g) ?? []) : expand(each);
  });
  const span = { pos: name?.pos ?? end, end: (args.at(-1) ?? name)?.end ?? end };
  return { ...span, words, prefix: text.slice(pos, span.pos), isComputed, isRedirected: redirects.length > 0 };
}
